//! DL4J scores models on labelled data, and we must agree, however the data is cut.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nd_core::Release;
use nd_files::nd_serde::dataset::{self, DataSet};
use nd_files::nd_serde::folder::Naming;
use nd_files::ndarray::Array2;
use nd_files::{
    Document, EvaluateOptions, Evaluation, Output, PackOptions, evaluate, pack_dataset,
};
use serde_json::{Map, Value};

use super::Score;
use crate::big;
use crate::dl4j::Dl4j;
use crate::shell::{build_nd, empty_work_folder};

/// How many batches each data set is also cut into.
const BATCHES: usize = 7;
/// The allocator and the threads make peaks differ a little between runs.
const MOST_GROWTH: f64 = 1.2;

pub fn run() -> Result<()> {
    let work = empty_work_folder("scores")?;
    Dl4j::prepare(Release::LATEST)?.run_small("scores", &work)?;
    let reports: Map<String, Value> = serde_json::from_slice(&fs::read(work.join("scores.json"))?)?;

    let mut score = Score::default();
    let folder = work.join("scores");
    for (name, report) in &reports {
        let Some(model) = report["model"].as_str() else { continue };
        let model = Document::open(folder.join(model))?;
        let data = folder.join(name);
        score.record(name, check(score_file(&model, &data), report));

        if report["format"] == "dataset" {
            let batches = cut(&data)?;
            score.record(
                &format!("{name} as a folder"),
                check(score_file(&model, &batches), report),
            );
            score.record(&format!("{name}, merged"), check(score_apart(&model, &batches), report));
        }
    }

    score.record("memory", check_memory(&folder));

    println!("scores: {} passed, {} failed", score.passed, score.failed);
    ensure!(score.passed > 0 && score.failed == 0, "some scores are not DL4J's");
    Ok(())
}

fn check(ours: Result<Evaluation>, report: &Value) -> Result<()> {
    if report["refused"] == true {
        ensure!(ours.is_err(), "DL4J refuses to score this");
        return Ok(());
    }
    let differences =
        nd_testkit::score_differences(&serde_json::to_value(ours?)?, &report["computed"]);
    if !differences.is_empty() {
        bail!("{}", differences.join("; "));
    }
    Ok(())
}

/// Ten times the rows, each with a score of its own, must not need more memory.
fn check_memory(folder: &Path) -> Result<()> {
    build_nd()?;
    let mut peaks = Vec::new();
    for rows in [100_000, 1_000_000] {
        let scores = Array2::from_shape_fn((rows, 1), |(row, _)| row as f32 / rows as f32);
        let labels = Array2::from_shape_fn((rows, 1), |(row, _)| (row % 2) as f32);
        let name = format!("{rows}-rows.bin");
        dataset::save(folder.join(&name), &DataSet::new(scores).with_labels(labels)?)?;
        peaks.push(big::nd(folder, &format!("evaluate many-scores.zip {name}"))?.peak);
    }
    ensure!(peaks[1] as f64 <= peaks[0] as f64 * MOST_GROWTH, "the peaks are {peaks:?} bytes");
    Ok(())
}

fn score_file(model: &Document, data: &Path) -> Result<Evaluation> {
    Ok(evaluate(model, &[Document::open(data)?], &EvaluateOptions::new())?)
}

/// Scores each batch by itself, and merges what comes back from its state.
fn score_apart(model: &Document, batches: &Path) -> Result<Evaluation> {
    let mut parts = Vec::new();
    for batch in fs::read_dir(batches)? {
        parts.push(Evaluation::from_state(score_file(model, &batch?.path())?.state())?);
    }

    let mut total = parts.pop().context("there is no batch")?;
    for part in &parts {
        total.merge(part)?;
    }
    Ok(total)
}

fn cut(file: &Path) -> Result<PathBuf> {
    let data = dataset::load(file)?;
    let options = PackOptions::new().with_batches(data.len().div_ceil(BATCHES), Naming::Numbered);
    let folder = file.with_extension("");
    pack_dataset(&data, Output::path(&folder), &options)?;
    Ok(folder)
}
