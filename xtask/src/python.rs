//! Running the scripts in `xtask/python`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell::{build_nd, empty_work_folder, root, run, work_folder};

fn scripts() -> PathBuf {
    root().join("xtask/python")
}

pub fn script(name: &str) -> PathBuf {
    scripts().join(name)
}

/// The interpreter of a virtual environment that has the requirements.
pub fn environment() -> Result<PathBuf> {
    let (folder, requirements) = (work_folder("python"), scripts().join("requirements.txt"));
    let (python, installed) = (folder.join("bin/python"), folder.join("installed.txt"));
    if !python.exists() || fs::read(&installed).ok() != Some(fs::read(&requirements)?) {
        run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
        run(Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "--requirement"])
            .arg(&requirements))?;
        fs::copy(requirements, installed)?;
    }
    Ok(python)
}

/// The first `python3` on the path that has PyTorch.
pub fn with_torch() -> Result<PathBuf> {
    let has_torch =
        |python: &PathBuf| run(Command::new(python).args(["-c", "import numpy, torch"])).is_ok();
    let candidates = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join("python3"))
        .collect::<Vec<_>>();
    candidates.into_iter().find(has_torch).context("no python3 on the PATH has PyTorch; on Debian: apt-get install python3-torch python3-numpy")
}

/// Runs a script in an empty folder, with the path of the `nd` command as its first argument.
pub fn run_script(python: &Path, name: &str, more: &[PathBuf]) -> Result<String> {
    let nd = build_nd()?;
    let mut python = Command::new(python);
    python.current_dir(empty_work_folder("script")?).arg("-B");
    run(python.arg(script(name)).arg(nd).args(more))
}

pub fn lint() -> Result<()> {
    let python = environment()?;
    for tool in ["ruff check", "ruff format --check", "mypy ."] {
        print!(
            "{}",
            run(Command::new(&python).current_dir(scripts()).arg("-m").args(tool.split(' ')))?
        );
    }
    Ok(())
}
