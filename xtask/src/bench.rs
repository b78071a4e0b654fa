//! Times us and our peers on the same seeded files, in one run.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use nd_core::Release;
use nd_core::ndarray::Array2;
use nd_files::nd_serde::nd4j;
use serde_json::{Value, json};

use crate::dl4j::Dl4j;
use crate::shell::{empty_work_folder, root, run, work_folder};

const RUNS: usize = 3;
const COLUMNS: usize = 100;

#[derive(Args)]
pub struct Bench {
    /// Uses tiny inputs and an unoptimized build, only to check that the benchmark runs.
    #[arg(long)]
    tiny: bool,
    /// Runs one job in this process, so that the peak of memory is its own.
    #[arg(long, hide = true)]
    worker: Option<Job>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    MakeInputs,
    ReadArray,
    ReadBytes,
}

impl Bench {
    pub fn run(&self) -> Result<()> {
        let (folder, rows) = (work_folder("bench"), if self.tiny { 100 } else { 1_000_000 });
        if let Some(job) = self.worker {
            println!("{}", job.run(&folder, rows)?);
            return Ok(());
        }
        empty_work_folder("bench")?;
        self.spawn("make-inputs")?;
        let (ours, floor) = (self.spawn("read-array")?, self.spawn("read-bytes")?);
        Dl4j::prepare(Release::LATEST)?.run("bench", &folder, &[RUNS.to_string().as_ref()])?;
        let theirs =
            serde_json::from_slice::<Value>(&fs::read(folder.join("dl4j.json"))?)?["read-array"]
                .take();
        ensure!(
            ours["witness"] == theirs["witness"],
            "we read {}, and DL4J {}",
            ours["witness"],
            theirs["witness"]
        );

        let number = |json: &Value, key: &str| json[key].as_f64().unwrap_or(f64::NAN);
        let ([our_time, their_time, floor], peak) = (
            [&ours, &theirs, &floor].map(|json| number(json, "seconds")),
            number(&ours, "peak_bytes"),
        );
        println!(
            "| Job | nd | DL4J | Ratio | Floor | Peak memory |\n| --- | --- | --- | --- | --- | --- |"
        );
        let (ratio, share) = (their_time / our_time, peak / (4 * rows * COLUMNS) as f64);
        println!(
            "| Read a {rows} x {COLUMNS} float array | {our_time:.3} s | {their_time:.2} s | {ratio:.0}x | {floor:.3} s | {:.0} MB, {share:.2}x its size |",
            peak / 1e6
        );
        Ok(fs::remove_dir_all(folder)?)
    }

    fn spawn(&self, job: &str) -> Result<Value> {
        let mut command =
            Command::new(if self.tiny { std::env::current_exe()? } else { env!("CARGO").into() });
        command.current_dir(root()).args(
            if self.tiny {
                "bench --tiny"
            } else {
                "run --quiet --release --package xtask -- bench"
            }
            .split(' '),
        );
        Ok(serde_json::from_str(&run(command.args(["--worker", job]))?)?)
    }
}

impl Job {
    fn run(self, folder: &Path, rows: usize) -> Result<Value> {
        let path = folder.join("array.bin");
        match self {
            Self::MakeInputs => {
                let values =
                    nd_testkit::noise(1).map(|value| (value - 0.5) as f32).take(rows * COLUMNS);
                nd4j::save(path, &Array2::from_shape_vec((rows, COLUMNS), values.collect())?)?;
                Ok(Value::Null)
            }
            Self::ReadArray => {
                measure(|| Ok(nd4j::load(&path)?.typed::<f32>()?[[rows - 1, COLUMNS - 1]].into()))
            }
            // The floor: the file's bytes pass through the cache once, on one thread, and are not kept.
            Self::ReadBytes => measure(|| {
                let (mut file, mut buffer) = (File::open(&path)?, vec![0; 256 << 10]);
                while file.read(&mut buffer)? > 0 {}
                Ok(0.0)
            }),
        }
    }
}

/// The best time of several runs after a first, the job's result, and this process's peak of memory.
fn measure(job: impl Fn() -> Result<f64>) -> Result<Value> {
    let (witness, mut best) = (job()?, f64::INFINITY);
    for _ in 0..RUNS {
        let start = Instant::now();
        job()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok()
    });
    Ok(
        json!({ "seconds": best, "witness": witness, "peak_bytes": peak.context("Linux reports no peak")? * 1024 }),
    )
}
