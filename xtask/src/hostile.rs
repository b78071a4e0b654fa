//! The command on damaged files, with little memory and little time.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use nd_core::Release;
use nd_io::parallel;
use nd_stress::{Mutator, TARGETS, Target};
use nd_testkit::fixture;

use crate::shell::{build_nd, empty_work_folder};

const CONFINED: &str = r#"ulimit -v 1048576; exec timeout 5 "$@""#;
const COMMANDS: [&str; 4] =
    ["inspect --stats", "validate", "convert --force", "view --output /dev/null"];

pub fn run(copies: usize, seed: u64) -> Result<()> {
    let nd = build_nd()?;
    let folder = empty_work_folder("hostile")?;

    let try_copies = |target: Target| {
        let seeds = target.seeds();
        let mut mutator = Mutator::new(seed);
        let output = folder.join(format!("{}.npz", target.name));

        let mut faults = Vec::new();
        for copy in 0..copies {
            let file = folder.join(format!("{}-{copy}", target.name));
            fs::write(&file, target.file(&mutator.damage(&seeds)))?;
            let new_faults = faults_with(&nd, target, &file, &output)?;
            if new_faults.is_empty() {
                fs::remove_file(file)?;
            }
            faults.extend(new_faults);
        }
        Ok(faults)
    };
    let faults = parallel::map(TARGETS.into(), u64::MAX, try_copies)?.concat();
    ensure!(faults.is_empty(), "{}", faults.join("\n"));

    let files = copies * TARGETS.len();
    println!("{files} damaged files: every command on each ended well");
    Ok(())
}

fn faults_with(
    nd: &Path,
    target: Target,
    file: &Path,
    output: &Path,
) -> std::io::Result<Vec<String>> {
    let commands = if target.is_pictures() { &["predict"][..] } else { &COMMANDS };
    let mut faults = Vec::new();
    for &arguments in commands {
        let mut command = Command::new("sh");
        command.args(["-c", CONFINED, "sh"]).arg(nd).args(arguments.split(' '));
        if arguments == "predict" {
            command.arg(fixture(Release::LATEST, "layers/convolution-flat-input.zip").path);
        }
        command.arg(file);
        if arguments.starts_with("convert") {
            command.arg(output);
        }
        let done = command.output()?;

        let text = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
        let has_usual_status = matches!(done.status.code(), Some(0 | 1 | 3));
        let has_control_codes = text.contains(|symbol: char| symbol.is_control() && symbol != '\n');
        // Nothing in so small a file justifies running out of memory.
        let lacked_memory = text.contains(" memory");
        if !has_usual_status || has_control_codes || lacked_memory {
            let file = file.display();
            faults.push(format!("nd {arguments} {file}: {}: {text:.300?}", done.status));
        }
    }
    Ok(faults)
}
