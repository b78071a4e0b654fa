//! Exit statuses, streams and JSON keys.

use std::fs::File;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::Sandbox;

#[test]
fn each_kind_of_failure_has_its_exit_status() {
    let sandbox = Sandbox::with(&["arrays/fortran.json", "models/adam.zip"]);
    sandbox.write("cut.zip", &sandbox.read("adam.zip")[..700]);
    let cases = [
        ("inspect cut.zip", 1, "cut.zip, byte 700:"),
        ("convert adam.zip out.xyz", 2, "--to"),
        ("convert adam.zip out.zip --release 2.0", 2, "1.0.0-M2.1"),
        ("inspect absent", 3, "absent:"),
        ("convert fortran.json out.csv", 3, "[2, 3, 2]"),
        ("convert adam.zip cut.zip", 3, "--force"),
        ("inspect fortran.json --max rank=2", 3, "--max rank="),
    ];
    for (arguments, status, cause) in cases {
        let (stdout, stderr) = sandbox.run(arguments, status);
        assert!(
            stdout.is_empty() && stderr.starts_with("error: ") && stderr.contains(cause),
            "{arguments}: {stderr}"
        );
    }
}

#[test]
fn json_has_one_line_for_each_input_even_one_that_failed() {
    let sandbox = Sandbox::with(&["arrays/scalar.binary-serde"]);
    sandbox.write("junk", "junk");
    let lines: Vec<Value> = sandbox
        .run("inspect junk scalar.binary-serde --json", 1)
        .0
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(lines[0]["path"] == "junk" && lines[0]["error"].is_string());
    let tensors = json!([{ "name": "array", "dtype": "float32", "shape": [] }]);
    let written_by = "1.0.0-beta4 to 1.0.0-M2.1";
    assert_eq!(
        lines[1],
        json!({ "path": "scalar.binary-serde", "kind": "array", "format": "binary-serde", "written_by": written_by, "tensors": tensors, "warnings": [] })
    );
}

#[test]
fn a_diff_exits_with_1_beyond_its_tolerance() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a", "1,2\n");
    sandbox.write("b", "1,2.5\n");
    let diff: Value = serde_json::from_str(&sandbox.run("diff a b --json", 1).0).unwrap();
    assert_eq!(
        (&diff["equal"], &diff["tensors"][0]["name"], &diff["tensors"][0]["max_abs_diff"]),
        (&json!(false), &json!("array"), &json!(0.5))
    );
    assert_eq!(sandbox.json("diff a b --tolerance 0.5")["equal"], true);
}

#[test]
fn a_dash_is_a_standard_stream() {
    let sandbox = Sandbox::with(&["arrays/int8.json"]);
    let output = sandbox
        .command("convert - - --to csv")
        .stdin(File::open(sandbox.path("int8.json")).unwrap())
        .output()
        .unwrap();
    assert_eq!(output.stdout, b"-128,-127,1\n100,126,127\n");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let sandbox = Sandbox::with(&["layers/dense.zip"]);
    for arguments in ["inspect dense.zip", "convert dense.zip - --to npz"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            sandbox.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{arguments}");
    }
}

#[test]
fn values_are_shortened_as_numpy_does() {
    let sandbox = Sandbox::with(&["arrays/fortran.json"]);
    assert!(sandbox.ok("inspect fortran.json --values").ends_with("[[[ 1.0  7.0]\n  [ 3.0  9.0]\n  [ 5.0 11.0]]\n\n [[ 2.0  8.0]\n  [ 4.0 10.0]\n  [ 6.0 12.0]]]\n"));
    sandbox.write("long", "1 2 3 4 5 6 7 8\n".repeat(200));
    let row = "[1.0 2.0 3.0 ... 6.0 7.0 8.0]";
    assert!(
        sandbox
            .ok("inspect long --values")
            .ends_with(&format!("[{row}\n {row}\n {row}\n ...\n {row}\n {row}\n {row}]\n"))
    );
}

#[test]
fn completions_name_the_commands() {
    assert!(Sandbox::with(&[]).ok("completions bash").contains("--strip-updater"));
}

#[test]
fn what_a_conversion_leaves_out_is_said() {
    let sandbox = Sandbox::with(&["models/adam.zip"]);
    assert!(sandbox.run("convert adam.zip a.json", 0).1.contains("no place for the weights"));
    assert!(
        sandbox
            .run("convert adam.zip a.npz --range 0,1", 0)
            .1
            .contains("--range has no effect on npz")
    );
    assert_eq!(
        sandbox.run("convert adam.zip b.npz", 0).1,
        "note: left out the configuration\nnote: left out the updater's state; --updater takes it too\n"
    );
}
