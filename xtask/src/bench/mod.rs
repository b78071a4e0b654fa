//! Times us and our peers on the same seeded files, in one run.

mod binding;
mod floors;
pub mod inputs;
mod measure;
mod ours;
#[cfg(feature = "finalfusion")]
mod peer;
pub mod predictions;
mod spark;
mod table;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use nd_core::Release;

use self::inputs::Inputs;
use self::measure::Measurement;
use self::table::Row;
use crate::dl4j::Dl4j;
use crate::shell::{build_xtask, empty_work_folder, run};
use crate::{docs, python};

#[derive(Args)]
pub struct Bench {
    /// Uses tiny inputs and an unoptimized build, only to check that the benchmark runs.
    #[arg(long)]
    tiny: bool,
    /// Runs only nd and the floors, and leaves the tables in `docs/` alone.
    #[arg(long)]
    alone: bool,
    /// Runs only one of the tables.
    #[arg(long, value_name = "TABLE")]
    only: Option<Table>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Table {
    Files,
    Predictions,
    Python,
    Spark,
}

/// One measurement, in a process of its own so that the peak of memory is its own too.
#[derive(Args)]
pub struct Worker {
    /// How many times smaller than in full the inputs are.
    divisor: usize,
    /// Without one, the inputs are made.
    #[arg(requires = "side")]
    job: Option<Job>,
    side: Option<Side>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Job {
    ReadArray,
    WriteArray,
    Fit,
    Transform,
    LoadModel,
    ValidateModel,
    RunModel,
    ExportModel,
    ViewModel,
    SaveModel,
    StripUpdater,
    AddNormalizer,
    LoadBinary,
    LoadText,
    LoadZip,
    SaveZip,
    Nearest,
    ManyQueries,
    NearestCommand,
    ManyBatches,
    ManyWords,
    ManyLayers,
    ExportTensor,
    ReadTable,
    WriteTable,
    Pictures,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Side {
    Nd,
    /// Saves atomically and waits for the disk, which no peer does.
    Synced,
    Floor,
    Finalfusion,
}

fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|spelling| spelling.get_name().to_owned()).unwrap_or_default()
}

impl Worker {
    pub fn run(&self) -> Result<()> {
        let inputs = Inputs::new(self.divisor);
        let measurement = match self.job.zip(self.side) {
            None => inputs.make().map(|()| None)?,
            Some((job, Side::Nd)) => Some(ours::run(job, &inputs, false)?),
            Some((job, Side::Synced)) => {
                job.writes().then(|| ours::run(job, &inputs, true)).transpose()?
            }
            Some((job, Side::Floor)) => Some(floors::run(job, &inputs)?),
            #[cfg(feature = "finalfusion")]
            Some((job, Side::Finalfusion)) => peer::run(job, &inputs)?,
            #[cfg(not(feature = "finalfusion"))]
            Some((_, Side::Finalfusion)) => anyhow::bail!("this needs the feature finalfusion"),
        };
        println!("{}", serde_json::to_string(&measurement)?);
        Ok(())
    }
}

impl Job {
    fn writes(self) -> bool {
        use Job::{AddNormalizer, SaveModel, SaveZip, StripUpdater, WriteArray, WriteTable};
        matches!(self, WriteArray | SaveModel | StripUpdater | AddNormalizer | SaveZip | WriteTable)
    }
}

/// Each job's measurement by each peer.
type Peers = BTreeMap<String, BTreeMap<String, Measurement>>;

impl Bench {
    pub fn run(&self) -> Result<()> {
        let program = build_xtask(!self.tiny)?;
        let folder = empty_work_folder("bench")?;

        if self.wants(Table::Files) {
            self.publish("bench --only files", &self.time_files(&program)?)?;
        }
        if self.wants(Table::Predictions) {
            let table = predictions::run_all(&program, self.tiny, self.alone)?;
            self.publish("bench --only predictions", &table)?;
        }
        if self.wants(Table::Python) {
            let table = binding::run_all(&program, self.tiny, self.divisor())?;
            self.publish("bench --only python", &table)?;
        }
        if self.wants(Table::Spark) {
            self.publish("bench --only spark", &spark::run_all(&program, self.tiny)?)?;
        }
        Ok(fs::remove_dir_all(folder)?)
    }

    fn wants(&self, table: Table) -> bool {
        self.only.is_none_or(|only| only == table)
    }

    /// How many times smaller than in full the files are.
    fn divisor(&self) -> usize {
        if self.tiny { 1000 } else { 1 }
    }

    /// `task` is how the docs name the command that writes the table.
    fn publish(&self, task: &str, table: &str) -> Result<()> {
        println!("{table}");
        if !self.tiny && !self.alone {
            docs::set_table("benchmark.md", task, table, false)?;
        }
        Ok(())
    }

    fn time_files(&self, program: &Path) -> Result<String> {
        let divisor = self.divisor();
        let work = |divisor, names: &[String]| run_worker(program, divisor, names);

        let inputs = Inputs::new(divisor);
        work(divisor, &[])?;
        work(10 * divisor, &[])?;
        inputs.make_pictures()?;
        Inputs::new(10 * divisor).make_pictures()?;
        let mut peers = if self.alone { Peers::new() } else { run_peers(&inputs.folder)? };
        let mut rows = Vec::new();
        for &job in Job::value_variants() {
            let time = |divisor, side| work(divisor, &[name(&job), name(&side)]);
            let required =
                |divisor, side| time(divisor, side)?.context("a job gave no measurement");
            let mut peers = peers.remove(&name(&job)).unwrap_or_default();
            if !self.alone {
                peers.extend(
                    time(divisor, Side::Finalfusion)?.map(|theirs| ("finalfusion".into(), theirs)),
                );
            }
            let ours = required(divisor, Side::Nd)?;
            let tenth = required(10 * divisor, Side::Nd)?;
            let synced = time(divisor, Side::Synced)?;
            let floor = required(divisor, Side::Floor)?;
            rows.push(Row { job, ours, tenth, synced, floor, peers });
        }
        table::print(&rows, &inputs)
    }
}

/// `names` are a job and a side. Without them, the inputs are made.
fn run_worker(program: &Path, divisor: usize, names: &[String]) -> Result<Option<Measurement>> {
    let mut worker = Command::new(program);
    let printed = run(worker.args(["bench-worker", &divisor.to_string()]).args(names))?;
    Ok(serde_json::from_str(&printed)?)
}

/// DL4J also replaces the two zips with its own, so that everyone loads what it compressed.
fn run_peers(folder: &Path) -> Result<Peers> {
    Dl4j::prepare(Release::LATEST)?.run("bench", folder)?;
    let mut peers: Peers = serde_json::from_slice(&fs::read(folder.join("dl4j.json"))?)?;
    let printed = run(Command::new(python::environment()?)
        .arg("-B")
        .arg(python::script("bench_peers.py"))
        .arg(folder))?;
    for (job, more) in serde_json::from_str::<Peers>(&printed)? {
        peers.entry(job).or_default().extend(more);
    }
    Ok(peers)
}
