//! Saves that are cut short, memory that runs out, and names that try to act.

use std::fs;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Output};

use nd_testkit::damage::{model_with, replaced};

use crate::Sandbox;

const SIGHUP: i32 = 1;
const SIGINT: i32 = 2;
const SIGQUIT: i32 = 3;
const SIGTERM: i32 = 15;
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
    assert_eq!(sandbox.names(), ["table.csv"]);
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

const PACK: &str = "dataset pack table.csv batches --label-column 1 --batch-size 1";

/// Starts packing, and sends the signal twice once the hidden folder is there, as `timeout` does.
fn signal_while_packing(sandbox: &Sandbox, launcher: &[&str], signal: i32) -> ExitStatus {
    let mut child = Command::new("sh")
        .current_dir(sandbox.path(""))
        .args(["-c", "ulimit -c 0; exec \"$@\"", "sh"])
        .args(launcher)
        .arg(env!("CARGO_BIN_EXE_nd"))
        .args(PACK.split(' '))
        .spawn()
        .unwrap();
    while sandbox.names().len() == 1 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let kill = format!("kill -{signal} {0} {0}", child.id());
    Command::new("sh").args(["-c", &kill]).status().unwrap();
    child.wait().unwrap()
}

#[test]
fn a_signal_leaves_nothing_of_a_folder() {
    let sandbox = with_table(50_000);
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        // A shell's background job, as this test may be, starts with some signals ignored.
        let status = signal_while_packing(&sandbox, &["env", "--default-signal"], signal);
        assert_eq!(status.signal(), Some(signal));
        assert_eq!(sandbox.names(), ["table.csv"]);
    }
}

#[test]
fn a_signal_that_is_to_be_ignored_stays_so() {
    let sandbox = with_table(2000);
    assert!(signal_while_packing(&sandbox, &["env", "--ignore-signal=HUP"], SIGHUP).success());
    assert_eq!(fs::read_dir(sandbox.path("batches")).unwrap().count(), 2000);
}

#[test]
fn a_limit_on_the_size_of_files_leaves_nothing_of_a_folder() {
    let sandbox = with_table(5000);
    let stopped = sandbox.run_after("ulimit -c 0; ulimit -f 2", &format!("{PACK}000"));
    assert_eq!(stopped.status.signal(), Some(SIGXFSZ));
    assert_eq!(sandbox.names(), ["table.csv"]);
}

#[test]
fn no_spelling_of_a_file_replaces_it_unasked() {
    let sandbox = with_table(3);
    sandbox.write("old.npy", "precious");
    symlink("old.npy", sandbox.path("link.npy")).unwrap();
    symlink("old.npy/", sandbox.path("slash.npy")).unwrap();

    for output in ["old.npy", "link.npy"] {
        assert!(sandbox.run(&format!("convert table.csv {output}"), 3).1.contains("--force"));
    }
    for output in ["old.npy/", "old.npy/.", "link.npy/", "slash.npy", "new.npy/", "."] {
        for force in ["", " --force"] {
            let (_, message) =
                sandbox.run(&format!("convert table.csv {output} --to npy{force}"), 3);
            assert!(message.contains("folder") && !message.contains("--force"), "{message}");
        }
    }
    for output in ["old.npy", "old.npy/", "link.npy/"] {
        sandbox.run(&format!("{} --force", PACK.replace("batches", output)), 3);
    }
    assert_eq!(sandbox.read("link.npy"), b"precious");
    assert_eq!(sandbox.names(), ["link.npy", "old.npy", "slash.npy", "table.csv"]);
}

#[test]
fn links_pipes_and_descriptors_are_written_through() {
    let sandbox = with_table(1);
    symlink("new.csv", sandbox.path("dangling.csv")).unwrap();
    sandbox.ok("convert table.csv dangling.csv");
    assert!(sandbox.path("dangling.csv").is_symlink());
    assert_eq!(sandbox.read("new.csv"), b"0.0,1.0\n");

    let piped =
        sandbox.run_after("mkfifo pipe.csv; cat pipe.csv & :", "convert table.csv pipe.csv");
    assert_eq!(piped.stdout, b"0.0,1.0\n");

    sandbox.run_after("echo first >log", "convert table.csv /dev/stdout --to csv >>log");
    assert_eq!(sandbox.read("log"), b"first\n0.0,1.0\n");
}

#[test]
fn a_folder_stays_the_same_folder_however_it_is_named() {
    let sandbox = with_table(3);
    let folder = sandbox.path("batches");
    fs::DirBuilder::new().mode(0o700).create(&folder).unwrap();
    symlink("batches", sandbox.path("link")).unwrap();
    let identity = || fs::metadata(&folder).map(|folder| (folder.ino(), folder.mode())).unwrap();
    let before = identity();

    sandbox.ok(PACK);
    assert!(sandbox.run(PACK, 3).1.contains("--force"));
    for output in [".", "../batches/", "../link", "../link/"] {
        let pack = format!("dataset pack ../table.csv {output} --label-column 1 --batch-size 2 -f");
        let packed = sandbox.run_after("cd batches", &pack);
        assert!(packed.status.success(), "{packed:?}");
        assert_eq!(identity(), before);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }

    sandbox.write("batches/notes.md", "precious");
    assert!(sandbox.run(&format!("{PACK} --force"), 3).1.contains("notes.md"));
}

#[test]
fn a_graph_and_its_data_file_are_written_together() {
    let sandbox = Sandbox::with(&["layers/dense.zip"]);
    let export = "convert dense.zip dense.onnx --external-data";
    sandbox.write("dense.onnx.data", "precious");
    assert!(sandbox.run(export, 3).1.contains("dense.onnx.data: this exists already"));

    fs::create_dir(sandbox.path("dense.onnx")).unwrap();
    sandbox.run(&format!("{export} --force"), 3);
    assert_eq!(sandbox.read("dense.onnx.data"), b"precious");

    let refused =
        sandbox.run_after("mkfifo pipe", "convert dense.zip pipe --to onnx --external-data");
    assert_eq!(refused.status.code(), Some(3));
    assert!(!sandbox.path("pipe.data").exists());
}

#[test]
fn man_pages_replace_only_older_ones_unasked() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("nd-diff.1", "precious");
    sandbox.run("man-pages .", 3);
    assert_eq!(sandbox.names(), ["nd-diff.1"]);

    sandbox.ok("man-pages . --force");
    sandbox.ok("man-pages .");
    assert_ne!(sandbox.read("nd-diff.1"), b"precious");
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
