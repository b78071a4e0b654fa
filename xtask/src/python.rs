//! Running the scripts in `xtask/python`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail};

use crate::shell::{build_nd, empty_work_folder, root, run, work_folder};

fn scripts() -> PathBuf {
    root().join("xtask/python")
}

pub fn script(name: &str) -> PathBuf {
    scripts().join(name)
}

/// The interpreter of a virtual environment that has the requirements.
pub fn environment() -> Result<PathBuf> {
    let folder = work_folder("python");
    let python = folder.join("bin/python");
    let requirements = scripts().join("requirements.txt");
    let installed = folder.join("installed.txt");

    let is_current = fs::read(&installed).ok() == Some(fs::read(&requirements)?);
    if !python.exists() || !is_current {
        run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
        run(Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "--requirement"])
            .arg(&requirements))?;
        fs::copy(requirements, installed)?;
    }
    Ok(python)
}

/// The first `python3` on the path that has PyTorch 2, torchvision, and what their export to ONNX needs.
pub fn with_torch() -> Result<PathBuf> {
    // Importing them takes seconds.
    const PROBE: &str = "from importlib.util import find_spec\n\
        assert all(map(find_spec, ['torch', 'torchvision', 'onnx', 'onnxscript']))";

    for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
        let python = folder.join("python3");
        if run(Command::new(&python).args(["-c", PROBE])).is_ok() {
            return Ok(python);
        }
    }
    bail!(
        "no python3 on the PATH has torch, torchvision, onnx and onnxscript; .ci/run shows how to get them from conda-forge"
    )
}

/// Runs a script in an empty folder, with the path of the `nd` command as its first argument.
pub fn run_script(python: &Path, name: &str, more: &[PathBuf]) -> Result<String> {
    let nd = build_nd()?;
    let mut python = Command::new(python);
    python.current_dir(empty_work_folder(&format!("scripts/{name}"))?).arg("-B");
    run(python.arg(script(name)).arg(nd).args(more))
}

pub fn lint() -> Result<()> {
    let python = environment()?;
    for tool in ["ruff check", "ruff format --check", "mypy ."] {
        let mut command = Command::new(&python);
        command.current_dir(scripts()).arg("-m").args(tool.split(' '));
        print!("{}", run(&mut command)?);
    }
    Ok(())
}
