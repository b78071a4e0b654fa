//! Coverage-guided fuzzing with libFuzzer, which stable Rust can instrument for.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nd_io::parallel;
use nd_stress::{TARGETS, Target};

use crate::shell::{self, cargo, empty_work_folder, work_folder};

const INSTRUMENTED: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";
const BOUNDS: [&str; 4] =
    ["-timeout=5", "-malloc_limit_mb=256", "-rss_limit_mb=1024", "-max_len=20000"];

pub fn run(names: &[String], seconds: u64) -> Result<()> {
    let mut targets = Vec::new();
    for name in names {
        targets.push(Target::named(name).with_context(|| format!("there is no target {name}"))?);
    }
    if targets.is_empty() {
        targets = TARGETS.into();
    }

    // With a target named, build scripts are not instrumented.
    let host = shell::run(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let mut build =
        cargo("build --quiet --package nd-stress --features libfuzzer --profile fuzz --target");
    shell::run(build.arg(host.trim()).env("RUSTFLAGS", INSTRUMENTED))?;
    // A copy lets builds go on meanwhile.
    let program = empty_work_folder("fuzz/program")?.join("fuzz");
    fs::copy(work_folder("").with_file_name(host.trim()).join("fuzz/fuzz"), &program)?;

    let outcomes = parallel::map(targets, u64::MAX, |target| Ok(fuzz(&program, target, seconds)?))?;
    ensure!(
        !outcomes.contains(&false),
        "the findings and their logs are in {}",
        work_folder("fuzz").display()
    );
    Ok(())
}

/// Says whether nothing was found. The inputs that it has learnt from are kept for the next run.
fn fuzz(program: &Path, target: Target, seconds: u64) -> std::io::Result<bool> {
    let folder = work_folder("fuzz").join(target.name);
    fs::create_dir_all(folder.join("inputs"))?;
    for (index, seed) in target.seeds().into_iter().enumerate() {
        fs::write(folder.join(format!("inputs/seed-{index}")), seed)?;
    }

    let mut fuzzer = Command::new(program);
    fuzzer
        .current_dir(&folder)
        .env("ND_FUZZ_TARGET", target.name)
        .stderr(File::create(folder.join("log"))?);
    fuzzer.args(BOUNDS).args([&format!("-max_total_time={seconds}"), "inputs"]);
    let status = fuzzer.status()?;

    let log = fs::read(folder.join("log"))?;
    let log = String::from_utf8_lossy(&log);
    println!("{}: {}", target.name, log.lines().last().unwrap_or_default());
    Ok(status.success())
}
