//! Folders and child processes.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io, thread};

use anyhow::{Context, Result, bail, ensure};

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// Where a chore keeps what it makes, under Cargo's target folder.
pub fn work_folder(name: &str) -> PathBuf {
    root()
        .join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
        .join("xtask")
        .join(name)
}

/// A work folder with nothing in it.
pub fn empty_work_folder(name: &str) -> Result<PathBuf> {
    let folder = work_folder(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Runs Cargo in the repository.
pub fn cargo(arguments: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(arguments.split(' '));
    cargo
}

/// Builds an unoptimized `nd`, and gives its path.
pub fn build_nd() -> Result<PathBuf> {
    run(&mut cargo("build --quiet --workspace --bin nd"))?;
    Ok(work_folder("").with_file_name("debug").join("nd"))
}

/// Builds xtask with its peers, and `nd` beside it, and gives the path of the first.
pub fn build_xtask(is_optimized: bool) -> Result<PathBuf> {
    let mut build = cargo("build --quiet --package xtask --package nd-tool --features finalfusion");
    if is_optimized {
        build.arg("--release");
    }
    run(&mut build)?;

    let profile = if is_optimized { "release" } else { "debug" };
    Ok(work_folder("").with_file_name(profile).join("xtask"))
}

/// Runs a command and returns what it printed, which is shown only if it fails.
pub fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = match command.output() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("{program} is not installed; {}", how_to_install(&program))
        }
        outcome => outcome.with_context(|| format!("cannot start {program}"))?,
    };

    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        bail!("{program} failed ({}):\n{stdout}{stderr}", output.status);
    }
    Ok(stdout.into_owned())
}

pub struct Run {
    pub warnings: String,
    /// The most bytes that were resident.
    pub peak: u64,
}

/// Runs a command that prints little, and watches its memory.
pub fn watch(command: &mut Command) -> Result<Run> {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        if let Ok(bytes) = peak_bytes(child.id()) {
            peak = Some(bytes);
        }
        thread::sleep(Duration::from_millis(1));
    }

    let done = child.wait_with_output()?;
    let warnings = String::from_utf8(done.stderr)?;
    ensure!(done.status.success(), "{command:?}: {warnings}");
    Ok(Run { warnings, peak: peak.context("no peak was seen")? })
}

/// The most memory that a running process has had resident.
pub fn peak_bytes(process: u32) -> Result<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    Ok(peak.context("Linux reports no peak of memory")?.parse::<u64>()? * 1024)
}

fn how_to_install(program: &str) -> &'static str {
    match program {
        "java" | "javac" | "mvn" => {
            "this chore needs a JDK (17 or later) and Maven; on Debian: apt-get install default-jdk-headless maven"
        }
        "python3" => {
            "this chore needs Python 3.11 or later; on Debian: apt-get install python3-venv"
        }
        _ => "put it on the PATH",
    }
}
