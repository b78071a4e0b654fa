//! Our side of each case.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, hint, process, thread};

use anyhow::{Result, ensure};
use nd_files::nd_model_io::Model;
use nd_files::nd_onnx::Predictor;
use nd_files::nd_serde::npy;
use serde::{Deserialize, Serialize};

use super::cases::{Case, Job, Suite};
use crate::bench::measure::{RUNS, measure_alone};
use crate::shell::{peak_bytes, run};

#[derive(Deserialize, Serialize)]
pub struct Measurement {
    pub seconds: f64,
    pub peak_bytes: u64,
    pub weight_bytes: u64,
    /// How long the zip takes to inflate, which onnxruntime's file is spared.
    pub inflating_seconds: f64,
}

pub fn measure(suite: &Suite, case: Case) -> Result<Measurement> {
    let (seconds, peak_bytes) = match case.job {
        Job::Call => time_call(suite, case)?,
        Job::File => time_command(suite, case)?,
    };

    let zip = suite.zip(case.network);
    let weight_bytes = (Model::load(&zip)?.coefficients().len() * size_of::<f32>()) as u64;
    let inflating_seconds = measure_alone(|| Ok(Model::load(&zip)?))?.seconds;
    Ok(Measurement { seconds, peak_bytes, weight_bytes, inflating_seconds })
}

/// Gives the seconds, and the peak of memory.
fn time_call(suite: &Suite, case: Case) -> Result<(f64, u64)> {
    let predictor = Predictor::load(suite.zip(case.network))?;
    let input = npy::load(suite.file(case, "npy"))?;
    npy::save(suite.file(case, "nd.npy"), &predictor.predict([&input])?[0])?;

    let mut best = f64::INFINITY;
    for _ in 0..RUNS {
        let start = Instant::now();
        let mut calls = 0;
        while calls == 0 || start.elapsed().as_secs_f64() < suite.round_seconds() {
            hint::black_box(predictor.predict([&input])?);
            calls += 1;
        }
        best = best.min(start.elapsed().as_secs_f64() / f64::from(calls));
    }
    Ok((best, peak_bytes(process::id())?))
}

/// Gives the seconds, and the peak of memory.
fn time_command(suite: &Suite, case: Case) -> Result<(f64, u64)> {
    let mut nd = Command::new(env::current_exe()?.with_file_name("nd"));
    nd.arg("predict").arg(suite.zip(case.network)).arg(suite.file(case, "npy"));
    nd.arg("--force").arg("--output").arg(suite.file(case, "nd.npy"));
    let seconds = measure_alone(|| run(&mut nd))?.seconds;

    // Watching the memory takes time from the cores, so it has a run of its own.
    let mut child = nd.stderr(Stdio::null()).spawn()?;
    let mut peak = 0;
    while child.try_wait()?.is_none() {
        peak = peak_bytes(child.id()).unwrap_or(peak);
        thread::sleep(Duration::from_millis(1));
    }
    ensure!(child.wait()?.success(), "nd predict failed");
    Ok((seconds, peak))
}
