//! Times the same calls from Rust and from Python.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::inputs::Inputs;
use super::measure::Measurement;
use super::predictions::{self, duration};
use super::{Job, Side, name, run_worker, table};
use crate::shell::{empty_work_folder, run};
use crate::{python, wheel};

/// The jobs on files for which Python has a call of its own.
const JOBS: [Job; 9] = [
    Job::ReadArray,
    Job::WriteArray,
    Job::Fit,
    Job::Transform,
    Job::LoadModel,
    Job::ValidateModel,
    Job::SaveModel,
    Job::LoadBinary,
    Job::Nearest,
];

struct Row {
    title: String,
    rust: Measurement,
    python: Measurement,
}

/// `program` is the build of xtask that does Rust's side. Gives the table.
pub(super) fn run_all(program: &Path, is_tiny: bool, divisor: usize) -> Result<String> {
    let wheel = wheel::build(!is_tiny)?;
    let interpreter = wheel::install_alone(&wheel, &empty_work_folder("bench/python")?)?;

    let inputs = Inputs::new(divisor);
    if !inputs.folder.exists() {
        run_worker(program, divisor, &[])?;
    }
    let mut rows = Vec::new();
    for job in JOBS {
        let side = if job.writes() { Side::Synced } else { Side::Nd };
        let rust = run_worker(program, divisor, &[name(&job), name(&side)])?;
        let rust = rust.context("a job gave no measurement")?;
        let python = time_python(&interpreter, &name(&job), &[inputs.folder.clone().into()])?;
        rows.push(Row { title: table::title(job, &inputs), rust, python });
    }

    for call in predictions::time_calls(program, is_tiny)? {
        let arguments =
            [call.model.into(), call.input.into(), call.round_seconds.to_string().into()];
        let python = time_python(&interpreter, "predict", &arguments)?;
        rows.push(Row { title: call.title, rust: call.measurement, python });
    }
    print(&rows)
}

fn time_python(interpreter: &Path, job: &str, arguments: &[OsString]) -> Result<Measurement> {
    let mut command = Command::new(interpreter);
    command.arg("-B").arg(python::script("bench_binding.py")).arg(job).args(arguments);
    Ok(serde_json::from_str(&run(&mut command)?)?)
}

fn print(rows: &[Row]) -> Result<String> {
    let mut table =
        String::from("| Job | Rust | Python | Difference | Peak memory, Rust | Python |\n");
    table += "| --- | --- | --- | --- | --- | --- |\n";
    for Row { title, rust, python } in rows {
        ensure!(
            rust.witness == python.witness,
            "{title}: Rust got {:?}, and Python {:?}",
            rust.witness,
            python.witness
        );

        let difference = if rust.seconds < 100e-6 {
            format!("{:+.1} µs", (python.seconds - rust.seconds) * 1e6)
        } else {
            format!("{:.2}x", python.seconds / rust.seconds)
        };
        let [rust_megabytes, python_megabytes] =
            [rust, python].map(|side| side.peak_bytes as f64 / 1e6);
        writeln!(
            table,
            "| {title} | {} | {} | **{difference}** | {rust_megabytes:.0} MB | {python_megabytes:.0} MB |",
            duration(rust.seconds),
            duration(python.seconds),
        )?;
    }
    Ok(table)
}
