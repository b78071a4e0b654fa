//! The commands, the output and the Rust in the manual and in `--help` are true.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use crate::Sandbox;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn files_in(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(root().join(folder)).into_iter().flatten().map(|entry| entry.unwrap().path())
}

fn texts(paths: impl Iterator<Item = PathBuf>) -> String {
    paths.map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn manual() -> String {
    let pages =
        files_in("docs").filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    texts(pages.chain(["README.md", "nd-tool/README.md"].map(|name| root().join(name))))
}

/// The contents of the manual's blocks of code in one language.
fn blocks(language: &str) -> Vec<String> {
    let manual = manual();
    let start = format!("```{language}\n");
    let blocks: Vec<_> = manual
        .split(&start)
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0.to_owned())
        .collect();
    assert!(!blocks.is_empty(), "there is no {language}");
    blocks
}

/// Runs a script that finds `nd` on its path, and the repository in `$1`.
pub fn shell(folder: &Path, script: &str) -> Output {
    let programs = Path::new(env!("CARGO_BIN_EXE_nd")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.current_dir(folder).env("PATH", path).env("HOME", folder).env_remove("COLUMNS");
    // `nd view` opens no browser, and leaves no page behind.
    shell.env("BROWSER", "true").env("TMPDIR", folder);
    shell.args(["-c", script, "sh"]).arg(root()).output().unwrap()
}

pub fn with_manual_files() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    let made = shell(&sandbox.path(""), include_str!("manual-files.sh"));
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    sandbox
}

/// Each command, such as `model edit`, and its `--help`.
pub fn helps(command: &str) -> Vec<(String, String)> {
    // Wide enough to leave each example on one line.
    let done = shell(root(), &format!("COLUMNS=1000 nd {command} --help"));
    assert!(done.status.success(), "nd {command} --help");
    let help = String::from_utf8(done.stdout).unwrap();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names =
        listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let below: Vec<_> = names.flat_map(|name| helps(format!("{command} {name}").trim())).collect();
    [vec![(command.to_owned(), help)], below].concat()
}

fn assert_runs(block: &str, files: &Sandbox) {
    let sandbox = Sandbox::with(&[]);
    shell(&files.path(""), &format!("cp -R . '{}'", sandbox.path("").display()));
    for line in block.lines().filter_map(|line| line.trim().strip_prefix("nd ")) {
        let line = line.split('#').next().unwrap();
        let command = line.split(' ').next().unwrap();
        if ["predict", "evaluate"].contains(&command) && !cfg!(feature = "predict") {
            continue;
        }
        // One line's output may have the name of another line's input.
        let writes = ["convert", "dataset", "model", "normalizer", "predict"].contains(&command);
        let done =
            shell(&sandbox.path(""), &format!("nd {line} {}", if writes { "--force" } else { "" }));
        let errors = String::from_utf8_lossy(&done.stderr);
        let differs =
            command == "diff" && done.status.code() == Some(1) && !errors.contains("error:");
        assert!(done.status.success() || differs, "nd {line}: {done:?}");
    }
}

#[test]
fn the_commands_of_the_manual_run_and_predict() {
    let files = with_manual_files();
    for block in blocks("sh") {
        assert_runs(&block, &files);
    }
}

#[test]
fn every_help_has_examples_that_run_and_predict() {
    let files = with_manual_files();
    for (command, help) in helps("") {
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("  nd {command}")), "nd {command} has no example");
        assert_runs(examples, &files);
    }
}

/// `cargo xtask package` runs the blocks that start `cargo`.
#[test]
fn the_output_in_the_manual_is_real() {
    for block in blocks("console").iter().filter(|block| block.starts_with("$ nd ")) {
        for (command, expected) in block.split("$ ").filter_map(|run| run.split_once('\n')) {
            let done = shell(root(), &format!("{command} 2>&1"));
            assert_eq!(String::from_utf8_lossy(&done.stdout), expected, "{command}");
        }
    }
}

#[test]
fn the_rust_in_the_manual_is_from_the_examples() {
    let examples = texts(files_in("").flat_map(|folder| files_in(folder.join("examples"))));
    let examples = examples.replace("\n    ", "\n");
    for block in blocks("rust") {
        assert!(examples.contains(&block), "{block}");
    }
}

#[test]
fn the_items_that_the_manual_names_are_public() {
    let manual = manual();
    let api = texts(files_in("api").filter(|path| path.is_file()));
    let api = api.replace("<'a>", "");
    let is_in_path = |symbol: char| symbol.is_alphanumeric() || "_:".contains(symbol);
    let paths =
        manual.split('`').filter(|code| code.starts_with("nd_") && code.chars().all(is_in_path));
    let public: Vec<_> = api.split(|symbol| !is_in_path(symbol)).collect();
    let absent: Vec<_> = paths.filter(|path| !public.contains(path)).collect();
    assert_eq!(absent, [""; 0]);
}

#[test]
fn every_command_has_a_man_page() {
    let sandbox = Sandbox::with(&[]);
    sandbox.ok("man-pages .");
    for (command, _) in helps("") {
        let page = sandbox.read(&format!("{}.1", format!("nd {command}").trim().replace(' ', "-")));
        assert!(String::from_utf8(page).unwrap().contains("Example"), "nd {command}");
    }
}
