//! The Python package as a user gets it: one wheel, installed outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{empty_work_folder, root, run};
use crate::{python, spark};

const PACKAGE: &str = "nd-python";
const MODEL: &str = "fixtures/1.0.0-M2.1/models/with-normalizer.zip";

/// Builds the wheel, installs it, and runs its tests and every check of its types and style.
pub fn check() -> Result<()> {
    let outside = tempfile::tempdir()?;
    let wheel = build_into(&outside.path().join("wheel"), false)?;
    try_with_numpy_alone(&wheel, &outside.path().join("bare"))?;

    let python = install_beside_torch(&wheel, &outside.path().join("full"))?;
    let requirements = root().join(PACKAGE).join("tests/requirements.txt");
    run(pip_install(&python).arg("--requirement").arg(requirements))?;
    install_spark(&wheel, &python, &[])?;
    let judge = spark::judge()?;

    // The sources are not on Python's path, so whatever imports the package gets the wheel's.
    for tool in [
        "pytest --quiet",
        "ruff check nd-python",
        "ruff format --check nd-python",
        "mypy --strict nd-python/python nd-python/tests",
        "mypy.stubtest --mypy-config-file pyproject.toml nd4py._native",
    ] {
        let mut command = Command::new(&python);
        command.current_dir(root()).args(["-B", "-m"]).args(tool.split(' '));
        print!("{}", run(command.env(spark::JUDGE_VARIABLE, &judge))?);
    }
    Ok(())
}

/// An interpreter that has the package, unoptimized, and PyTorch.
pub fn with_torch() -> Result<PathBuf> {
    install_beside_torch(&build(false)?, &empty_work_folder("wheel-and-torch")?)
}

/// Builds it as `pip install .` does, and gives its path.
pub fn build(is_optimized: bool) -> Result<PathBuf> {
    build_into(&empty_work_folder("wheel")?, is_optimized)
}

fn build_into(folder: &Path, is_optimized: bool) -> Result<PathBuf> {
    let profile = if is_optimized { "release" } else { "dev" };
    let mut pip = Command::new(python::environment()?);
    pip.args(["-m", "pip", "wheel", "--no-deps", "--wheel-dir"]).arg(folder).arg(root());
    run(pip.env("MATURIN_PEP517_ARGS", format!("--profile {profile}")))?;

    let wheel = fs::read_dir(folder)?.next().context("pip made no wheel")?;
    Ok(wheel?.path())
}

/// Makes an environment that has only the wheel and what that requires, and gives its interpreter.
pub fn install_alone(wheel: &Path, folder: &Path) -> Result<PathBuf> {
    run(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
    install(wheel, folder)
}

/// Adds the wheel's extra `spark` to an environment, and further packages.
pub fn install_spark(wheel: &Path, python: &Path, more: &[&str]) -> Result<()> {
    run(pip_install(python).arg(format!("{}[spark]", wheel.display())).args(more))?;
    Ok(())
}

fn install_beside_torch(wheel: &Path, folder: &Path) -> Result<PathBuf> {
    let mut base = Command::new(python::with_torch()?);
    run(base.args(["-m", "venv", "--system-site-packages"]).arg(folder))?;
    install(wheel, folder)
}

fn install(wheel: &Path, environment: &Path) -> Result<PathBuf> {
    let python = environment.join("bin/python");
    run(pip_install(&python).arg(wheel))?;
    Ok(python)
}

fn pip_install(python: &Path) -> Command {
    let mut pip = Command::new(python);
    pip.args(["-m", "pip", "install", "--quiet", "--no-compile"]);
    pip
}

fn try_with_numpy_alone(wheel: &Path, folder: &Path) -> Result<()> {
    let python = install_alone(wheel, folder)?;
    let model = root().join(MODEL);
    let script = "import sys, nd4py; nd4py.load(sys.argv[1]).predict([[5.1, 3.5, 1.4, 0.2]])";
    run(Command::new(&python).args(["-c", script]).arg(&model))?;
    run(Command::new(python.with_file_name("nd")).arg("inspect").arg(&model))?;
    println!("{} works with NumPy alone", wheel.file_name().unwrap_or_default().display());
    Ok(())
}
