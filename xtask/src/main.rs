//! The project's chores. Run `cargo xtask --help`.

mod api;
mod bench;
mod big;
mod conformance;
mod dl4j;
mod docs;
mod fuzz;
mod golden;
mod hostile;
mod interop;
mod onnx;
#[cfg(unix)]
mod package;
mod pages;
mod python;
mod shell;
mod spark;
mod verdicts;
mod wheel;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use nd_core::Release;

/// The project's chores. Those that run DL4J need a JDK (17 or later) and Maven.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Has real releases of DL4J write `fixtures/`.
    Golden {
        /// Changes nothing, and fails if a fixture is stale.
        #[arg(long)]
        check: bool,
        /// Only these releases.
        #[arg(long, value_delimiter = ',')]
        release: Vec<Release>,
    },
    /// Has DL4J and Python's libraries load what we write, and compares what they see. Needs Python too.
    Interop {
        /// Also converts every model below this folder, and has the newest DL4J load it.
        #[arg(long, value_name = "FOLDER")]
        models: Option<PathBuf>,
    },
    /// Runs the part of `interop` in which DL4J trains models on before and after their conversion.
    Training,
    /// Runs the part of `interop` in which DL4J scores models on labelled data.
    Scores,
    /// Runs the part of `interop` that is about ONNX, and writes its table in `docs/`.
    Onnx {
        /// Also exports and runs every model below this folder.
        #[arg(long, value_name = "FOLDER")]
        models: Option<PathBuf>,
    },
    /// Runs the part of `interop` in which DL4J composes networks at random, and judges us on them.
    Compose {
        /// The seed of the first network.
        #[arg(long, default_value_t = 0)]
        seed: u32,
    },
    /// Runs the part of `interop` in which DataVec judges our pictures and sequence tables.
    Pictures,
    /// Runs the part of `interop` in which DL4J judges masks, inner layers and going step by step.
    Masks {
        /// The seed of the first network that is composed at random.
        #[arg(long, default_value_t = 0)]
        seed: u32,
    },
    /// Runs the part of `interop` in which PyTorch runs and trains models, and DL4J gets them back.
    Torch {
        /// Also does that with every model below this folder.
        #[arg(long, value_name = "FOLDER")]
        models: Option<PathBuf>,
    },
    /// Runs the part of `interop` in which DL4J builds a SameDiff graph for each operation, and judges us on it.
    Samediff {
        /// Also runs every SameDiff file below this folder.
        #[arg(long, value_name = "FOLDER")]
        models: Option<PathBuf>,
    },
    /// Runs the part of `interop` in which DL4J runs the models that we make of PyTorch's exports.
    Import(interop::imported::Import),
    /// Runs the product over a folder of real files, and prints a table by kind.
    Conformance { folder: PathBuf },
    /// Drives the pages of `nd view` in headless Chromium. Needs Python, Chromium and its driver.
    Pages {
        /// Also opens the page of every file below this folder.
        #[arg(long, value_name = "FOLDER")]
        files: Option<PathBuf>,
    },
    /// Runs our validator and DL4J's on good and damaged files, and writes the table in `docs/`.
    Verdicts {
        /// Changes nothing, and fails if the table is stale.
        #[arg(long)]
        check: bool,
    },
    /// Runs the command on damaged copies of the fixtures, in 1 GiB and 5 seconds each.
    Hostile {
        /// How many copies of each family of formats.
        #[arg(long, default_value_t = 100)]
        copies: usize,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Fuzzes the parsers with libFuzzer. Needs a C++ compiler.
    Fuzz {
        /// Only these families of formats.
        targets: Vec<String>,
        /// How long to fuzz each.
        #[arg(long, default_value_t = 600)]
        seconds: u64,
    },
    /// Tries files beyond 32-bit sizes, and bounds the memory for large ones. Needs 16 GB of memory and of disk.
    Big,
    /// Times us and our peers on the same files.
    Bench(bench::Bench),
    #[command(hide = true)]
    BenchWorker(bench::Worker),
    #[command(hide = true)]
    PredictionWorker(bench::predictions::Worker),
    /// Lists the public API of each crate in `api/`.
    Api {
        /// Changes nothing, and fails if a list is stale.
        #[arg(long)]
        check: bool,
    },
    /// Packages the crates, and builds each example and installs the command from them, outside the checkout.
    #[cfg(unix)]
    Package {
        /// Also tries `cargo install` from git, and `pip install`.
        #[arg(long)]
        install: bool,
    },
    /// Builds the wheel, installs it outside the checkout, and runs pytest, ruff, mypy and stubtest. Needs PyTorch.
    Wheel,
    /// Runs ruff and mypy on the Python in xtask.
    LintPython,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Golden { check: true, release } => golden::check(&release),
        Task::Golden { check: false, release } => golden::update(&release),
        Task::Interop { models } => interop::run(models.as_deref()),
        Task::Training => interop::training::run(),
        Task::Scores => interop::scores::run(),
        Task::Onnx { models } => onnx::run(models.as_deref(), false),
        Task::Compose { seed } => interop::composed::run(seed),
        Task::Pictures => interop::pictures::run(),
        Task::Masks { seed } => interop::composed::run_with_masks(seed),
        Task::Torch { models } => interop::torch::run(models.as_deref()),
        Task::Samediff { models } => interop::samediff::run(models.as_deref()),
        Task::Import(import) => import.run(),
        Task::Conformance { folder } => conformance::run(&folder),
        Task::Pages { files } => pages::run(files.as_deref()),
        Task::Verdicts { check } => verdicts::run(check),
        Task::Hostile { copies, seed } => hostile::run(copies, seed),
        Task::Fuzz { targets, seconds } => fuzz::run(&targets, seconds),
        Task::Big => big::run(),
        Task::Bench(bench) => bench.run(),
        Task::BenchWorker(worker) => worker.run(),
        Task::PredictionWorker(worker) => worker.run(),
        Task::Api { check } => api::run(check),
        #[cfg(unix)]
        Task::Package { install: false } => package::run(),
        #[cfg(unix)]
        Task::Package { install: true } => package::run_with_installers(),
        Task::Wheel => wheel::check(),
        Task::LintPython => python::lint(),
    }
}
