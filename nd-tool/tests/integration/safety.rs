//! Saves that are cut short, memory that runs out, and names that try to act.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};

use nd_testkit::damage::{model_with, replaced};

use crate::Sandbox;

const SIGINT: i32 = 2;
const SIGXFSZ: i32 = 25;

impl Sandbox {
    /// Runs the command after some lines of shell.
    fn run_after(&self, setup: &str, arguments: &str) -> Output {
        let script = format!("{setup}; exec \"$0\" {arguments}");
        Command::new("sh")
            .current_dir(self.path(""))
            .args(["-c", &script, env!("CARGO_BIN_EXE_nd")])
            .output()
            .unwrap()
    }

    fn names(&self) -> Vec<String> {
        let name = |entry: std::io::Result<fs::DirEntry>| {
            entry.unwrap().file_name().into_string().unwrap()
        };
        let mut names: Vec<_> = fs::read_dir(self.path("")).unwrap().map(name).collect();
        names.sort();
        names
    }
}

fn with_table(rows: usize) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(
        "table.csv",
        (0..rows).flat_map(|row| format!("{row},1\n").into_bytes()).collect::<Vec<_>>(),
    );
    sandbox
}

#[test]
fn a_save_that_is_killed_or_runs_out_of_room_leaves_the_old_file_alone() {
    let sandbox = with_table(5000);
    for name in ["old.bin", "old.npy", "old.npz", "old.safetensors", "old.txt", "old.csv.gz"] {
        sandbox.write(name, "precious");
        let arguments = format!("convert table.csv {name} --force");
        assert_eq!(
            sandbox.run_after("ulimit -c 0; ulimit -f 2", &arguments).status.signal(),
            Some(SIGXFSZ)
        );
        let refused = sandbox.run_after("trap '' XFSZ; ulimit -f 2", &arguments);
        assert!(
            refused.status.code() == Some(3)
                && String::from_utf8_lossy(&refused.stderr).contains(name),
            "{refused:?}"
        );
        assert_eq!(sandbox.read(name), b"precious");
        fs::remove_file(sandbox.path(name)).unwrap();
    }
    // Where the file system has no unnamed files, a killed save leaves a hidden one.
    assert!(sandbox.names().iter().all(|name| name == "table.csv" || name.starts_with('.')));
    assert!(
        sandbox
            .run("convert table.csv /dev/full --to npz", 3)
            .1
            .contains("/dev/full: No space left")
    );
}

#[test]
fn a_file_can_replace_itself() {
    let names =
        ["models/adam.zip", "datasets/masked.bin", "vectors/words-5.zip", "arrays/float32.npy"];
    let sandbox = Sandbox::with(&names);
    for (_, name) in names.iter().filter_map(|path| path.split_once('/')) {
        sandbox.write("copy", sandbox.read(name));
        sandbox.ok(&format!("convert {name} {name} --force --release 1.0.0-beta7"));
        sandbox.ok(&format!("diff copy {name}"));
    }
}

#[test]
fn ctrl_c_leaves_nothing_of_a_folder() {
    let sandbox = with_table(50_000);
    let mut child = sandbox
        .command("dataset pack table.csv batches --label-column 1 --batch-size 1")
        .spawn()
        .unwrap();
    while sandbox.names().len() == 1 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(SIGINT));
    assert_eq!(sandbox.names(), ["table.csv"]);
}

#[test]
fn memory_that_cannot_be_had_is_an_error() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("tree.json", format!(r#"{{"confs":[{}[]]}}"#, "[0],".repeat(500_000)));
    let header = "{'descr':'<f4','fortran_order':True,'shape':(5000,5000)}";
    sandbox.write(
        "columns.npy",
        [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes()].concat(),
    );
    let file = fs::File::options().append(true).open(sandbox.path("columns.npy")).unwrap();
    file.set_len(file.metadata().unwrap().len() + 100_000_000).unwrap();
    for (arguments, cause) in [
        ("inspect tree.json", "not enough memory"),
        ("convert columns.npy rows.npz", "cannot allocate 100000000 bytes"),
    ] {
        let refused = sandbox.run_after("ulimit -d 60000", arguments);
        assert!(
            refused.status.code() == Some(3)
                && String::from_utf8_lossy(&refused.stderr).contains(cause),
            "{refused:?}"
        );
    }
}

#[test]
fn no_name_reaches_the_terminal_raw() {
    let sandbox = Sandbox::with(&[]);
    let rename = |json: &[u8]| {
        let json = String::from_utf8_lossy(json).replace("out_a", r"a\u001b[2J\u009b\u202e\r");
        replaced(json.as_bytes(), "DenseLayer", "Dense\u{9B}")
    };
    sandbox.write("model.zip", model_with("layers/graph.zip", "configuration.json", rename));
    sandbox.write("words.txt", "day 1 0\n\u{1B}[2J\u{9B} 1 1\n");
    sandbox.write("table\u{1B}.csv", "a\u{1B}[2J,b\n1,2\n");
    let commands = [
        "inspect . --stats",
        "inspect . --json",
        "inspect model.zip --graph",
        "inspect model.zip --config",
        "validate .",
        "validate . --json",
        "diff model.zip words.txt",
        "vectors nearest words.txt day",
        "vectors nearest words.txt day --json",
        "convert model.zip model.onnx",
    ];
    for arguments in commands {
        let Output { status, stdout, stderr } = sandbox.command(arguments).output().unwrap();
        let text = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert!(status.code() != Some(2), "{arguments}: {text}");
        assert!(!text.contains(['\u{1B}', '\u{9B}', '\u{202E}', '\r']), "{arguments}: {text:?}");
    }
}
