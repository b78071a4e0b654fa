//! The project's chores. Run `cargo xtask --help`.

mod dl4j;
mod golden;
mod shell;

use anyhow::Result;
use clap::Parser;
use nd_core::Release;

/// The project's chores. All but `conformance` need a JDK (17 or later) and Maven.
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
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Golden { check: true, release } => golden::check(&release),
        Task::Golden { check: false, release } => golden::update(&release),
    }
}
