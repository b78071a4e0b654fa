//! Times predictions by us, DL4J and onnxruntime, on the same seeded models and inputs.

mod cases;
pub mod configurations;
mod ours;
mod table;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use nd_core::{Release, Tolerance, compare};
use nd_files::nd_serde::{nd4j, npy};

use self::cases::{Case, Job, Network, Suite};
use self::table::Row;
pub(super) use self::table::duration;
use super::measure::Measurement;
use crate::dl4j::Dl4j;
use crate::python;
use crate::shell::run;

/// How far any value that a peer predicts may lie from ours.
const TOLERANCE: f64 = 1e-5;

/// A peer's seconds, by the name of the case.
type Times = BTreeMap<String, f64>;

/// One measurement, in a process of its own so that the peak of memory is its own too.
#[derive(Args)]
pub struct Worker {
    #[arg(long)]
    tiny: bool,
    /// Without one, the models and inputs are made.
    case: Option<String>,
}

impl Worker {
    pub fn run(&self) -> Result<()> {
        let suite = Suite::new(self.tiny);
        let Some(name) = &self.case else { return suite.make() };

        let case = suite.cases().into_iter().find(|case| case.name() == *name);
        let measurement = ours::measure(&suite, case.context("there is no such case")?)?;
        println!("{}", serde_json::to_string(&measurement)?);
        Ok(())
    }
}

/// `program` is the build of xtask that does the work. Gives the table.
pub(super) fn run_all(program: &Path, is_tiny: bool, is_alone: bool) -> Result<String> {
    let suite = Suite::new(is_tiny);
    let work = |case| run_worker(program, is_tiny, case);
    work(None)?;

    let dl4j = if is_alone { Times::new() } else { time_dl4j(&suite)? };
    let onnxruntime = if is_alone { Times::new() } else { time_onnxruntime(&suite)? };
    let mut rows = Vec::new();
    for case in suite.cases() {
        let ours = serde_json::from_str(&work(Some(case.name()))?)?;
        if !is_alone {
            compare_outputs(&suite, case)?;
        }
        rows.push(Row {
            case,
            ours,
            dl4j: dl4j.get(&case.name()).copied(),
            onnxruntime: onnxruntime.get(&case.name()).copied(),
        });
    }
    table::print(&rows)
}

/// A call that has been timed in Rust, and what it takes to repeat it.
pub(super) struct TimedCall {
    pub title: String,
    pub model: PathBuf,
    pub input: PathBuf,
    pub round_seconds: f64,
    /// Its witness is the last value of the output.
    pub measurement: Measurement,
}

/// Times our side of each call of a model that is ready.
pub(super) fn time_calls(program: &Path, is_tiny: bool) -> Result<Vec<TimedCall>> {
    let suite = made_suite(program, is_tiny)?;
    let mut calls = Vec::new();
    for case in suite.cases().into_iter().filter(|case| case.job == Job::Call) {
        let printed = run_worker(program, is_tiny, Some(case.name()))?;
        let output = npy::load(suite.file(case, "nd.npy"))?.into_typed::<f32>()?;
        let witness = output.last().map(|&value| value.into()).into_iter().collect();
        calls.push(TimedCall {
            title: format!("{}, a call with {}", table::title(case.network), case.examples),
            model: suite.zip(case.network),
            input: suite.file(case, "npy"),
            round_seconds: suite.round_seconds(),
            measurement: Measurement { witness, ..serde_json::from_str(&printed)? },
        });
    }
    Ok(calls)
}

/// The zip of the dense model, which takes rows of 20 numbers.
pub(super) fn dense_model(program: &Path, is_tiny: bool) -> Result<PathBuf> {
    Ok(made_suite(program, is_tiny)?.zip(Network::Dense))
}

fn made_suite(program: &Path, is_tiny: bool) -> Result<Suite> {
    let suite = Suite::new(is_tiny);
    if !suite.folder.exists() {
        run_worker(program, is_tiny, None)?;
    }
    Ok(suite)
}

fn run_worker(program: &Path, is_tiny: bool, case: Option<String>) -> Result<String> {
    let mut worker = Command::new(program);
    run(worker.arg("prediction-worker").args(is_tiny.then_some("--tiny")).args(case))
}

fn time_dl4j(suite: &Suite) -> Result<Times> {
    Dl4j::prepare(Release::LATEST)?.run("bench-predictions", &suite.folder)?;
    Ok(serde_json::from_slice(&fs::read(suite.folder.join("dl4j.json"))?)?)
}

fn time_onnxruntime(suite: &Suite) -> Result<Times> {
    let mut script = Command::new(python::environment()?);
    script.arg("-B").arg(python::script("bench_predictions.py")).arg(&suite.folder);
    Ok(serde_json::from_str(&run(&mut script)?)?)
}

fn compare_outputs(suite: &Suite, case: Case) -> Result<()> {
    let ours = npy::load(suite.file(case, "nd.npy"))?;
    let mut peers = vec![("onnxruntime", npy::load(suite.file(case, "onnxruntime.npy"))?)];
    if case.job == Job::Call {
        peers.push(("DL4J", nd4j::load(suite.file(case, "dl4j.bin"))?));
    }

    for (peer, theirs) in peers {
        let comparison = compare(&ours, &theirs, Tolerance::EXACT.with_absolute(TOLERANCE))?;
        let name = case.name();
        ensure!(comparison.is_equal(), "{name}: {peer} differs: {:?}", comparison.worst());
    }
    Ok(())
}
