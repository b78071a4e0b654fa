//! What programs rely on: the flags, the exit statuses and the JSON keys. `UPDATE_EXPECT=1` records them.

use std::collections::BTreeSet;
use std::fmt::Write;

use expect_test::expect_file;
use serde_json::Value;

use crate::manual::{helps, root, shell, with_manual_files};

const INTRODUCTION: &str = "# Commands

This is what each command's `-h` prints; `--help` says more. [Compatibility](compatibility.md#the-command) has the exit statuses and the JSON.
";
const SHARED: [&str; 3] = ["For any command:", "For delimited text:", "For word vectors:"];

/// `new` is the newest release's fixtures.
const RUNS: &[&str] = &[
    "inspect model.zip after.zip graph.zip --stats --json",
    "inspect batch.bin batches iris.csv --columns 0-3 --values --json",
    "inspect normalizer.bin new/normalizers/min-max-float-rank2.bin new/normalizers/image-float-rank2.bin --json",
    "inspect vectors.zip weights.npz new/datasets/multi.bin --json",
    "inspect new/samediff/adam.fb --json",
    "inspect new/streams/string-entry.zip --json",
    "inspect checkpoints --json",
    "inspect cut.zip --json",
    "inspect absent --json",
    "inspect x.npy --max rank=1",
    "inspect --no-such-flag",
    "validate model.zip --json",
    "validate model.zip --deny warnings",
    "validate cut.zip --json",
    "validate absent --json",
    "diff x.npy x.bin --json",
    "diff before.zip after.zip --updater --json",
    "diff data.csv right.npy --json",
    "diff x.npy absent --json",
    "vectors nearest vectors.bin day --json",
    "vectors nearest vectors.bin absent --json",
    "vectors get vectors.bin day --json",
    "vectors similarity vectors.bin man woman --json",
    "predict model.zip data.csv --json",
    "predict model.zip data.csv --top 1 --json",
    "predict new/scores/steps.zip new/scores/steps.bin --top 1 --json",
    "evaluate new/scores/two-outputs.zip new/scores/two-outputs.bin --json",
    "evaluate new/scores/two-classes.zip new/scores/two-classes.bin --json",
    "evaluate model.zip data.csv --json",
    "convert model.zip new.npz",
    "convert cut.zip new.zip",
    "convert model.zip new.unknown",
    "convert model.zip weights.npz",
    "convert model.zip new.csv",
];

#[test]
fn the_reference_is_the_help() {
    let mut page = INTRODUCTION.to_owned();
    let mut shown_titles = BTreeSet::new();
    for (command, _) in helps("") {
        let help = String::from_utf8(shell(root(), &format!("nd {command} -h")).stdout).unwrap();
        let mut paragraphs = Vec::new();
        for text in help.trim_end().split("\n\n") {
            match SHARED.into_iter().find(|title| text.starts_with(title)) {
                Some(title) if !shown_titles.insert(title) => {
                    paragraphs.push(format!("{title} as above"))
                }
                _ => paragraphs.push(text.to_owned()),
            }
        }

        let title = format!("nd {command}");
        let text = paragraphs.join("\n\n");
        let lines: Vec<_> = text.lines().map(str::trim_end).collect();
        write!(page, "\n## {}\n\n```text\n{}\n```\n", title.trim(), lines.join("\n")).unwrap();
    }
    expect_file![root().join("docs/commands.md")].assert_eq(&page);
}

#[test]
#[cfg_attr(not(feature = "predict"), ignore = "some of the commands run models")]
fn exit_statuses_and_json_keys_are_as_recorded() {
    let files = with_manual_files();
    let setup = "ln -s \"$1/fixtures/1.0.0-M2.1\" new && mkdir checkpoints && cd checkpoints &&
        cp ../after.zip checkpoint_0_MultiLayerNetwork.zip &&
        printf 'checkpointNum,timestamp,iteration,epoch,modelType,filename\\n0,1,3,0,MultiLayerNetwork,checkpoint_0_MultiLayerNetwork.zip\\n' >checkpointInfo.txt";
    assert!(shell(&files.path(""), setup).status.success());

    let mut record = String::new();
    for run in RUNS {
        let done = files.command(run).output().unwrap();
        let mut keys = BTreeSet::new();
        if run.ends_with("--json") {
            for line in String::from_utf8(done.stdout).unwrap().lines() {
                collect_keys("", &serde_json::from_str(line).unwrap(), &mut keys);
            }
        }
        writeln!(record, "nd {run}: exit {}", done.status.code().unwrap()).unwrap();
        for key in keys {
            writeln!(record, "  {key}").unwrap();
        }
    }
    expect_file![root().join("api/nd-tool.txt")].assert_eq(&record);
}

fn collect_keys(path: &str, value: &Value, keys: &mut BTreeSet<String>) {
    let kind = match value {
        // The training configuration is DL4J's, so its keys are not ours to promise.
        Value::Object(_) if path == ".training" => "object",
        // These keys are the names of entries.
        Value::Object(_) if path == ".strings" => "object",
        Value::Object(members) => {
            for (key, member) in members {
                collect_keys(&format!("{path}.{key}"), member, keys);
            }
            return;
        }
        Value::Array(items) if items.is_empty() => "list",
        Value::Array(items) => {
            for item in items {
                collect_keys(&format!("{path}[]"), item, keys);
            }
            return;
        }
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    keys.insert(format!("{path}: {kind}"));
}
