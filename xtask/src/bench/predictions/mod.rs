//! Times predictions by us, DL4J and onnxruntime, on the same seeded models and inputs.

mod cases;
mod configurations;
mod ours;
mod table;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use nd_core::{Release, Tolerance, compare};
use nd_files::nd_serde::{nd4j, npy};

use self::cases::{Case, Job, Suite};
use self::table::Row;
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
    let work = |case: Option<String>| {
        let mut worker = Command::new(program);
        run(worker.arg("prediction-worker").args(is_tiny.then_some("--tiny")).args(case))
    };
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
