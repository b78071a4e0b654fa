//! Has the real DL4J, and Python's libraries, load what we write.

mod arrays;
pub mod composed;
mod data;
pub mod imported;
mod models;
pub mod pictures;
pub mod samediff;
pub mod scores;
pub mod torch;
pub mod training;
mod vectors;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use nd_core::{Array, ArrayView, Order, Release, Tolerance, WriteOptions, compare};
use serde_json::Value;

use crate::dl4j::{Dl4j, RELEASES};
use crate::python;
use crate::shell::empty_work_folder;

type Named = Vec<(String, Array)>;
/// Takes the answer to its own question, and the one before.
type Check = Box<dyn FnOnce(&Value, &Value) -> Result<()>>;

/// The files for one release of DL4J, the questions about them, and the right answers.
struct Exam {
    release: Release,
    folder: PathBuf,
    files: usize,
    questions: Vec<Question>,
}

struct Question {
    /// The kind and the names of the files, as a line of `questions.tsv`.
    line: String,
    check: Check,
}

#[derive(Default)]
struct Score {
    passed: usize,
    failed: usize,
}

impl Score {
    fn record(&mut self, what: &str, outcome: Result<()>) {
        match outcome {
            Ok(()) => self.passed += 1,
            Err(error) => {
                self.failed += 1;
                println!("FAILED {what}: {error:#}");
            }
        }
    }
}

pub fn run(real_models: Option<&Path>) -> Result<()> {
    let mut score = Score::default();
    for release in RELEASES {
        let mut exam = Exam::new(release)?;
        arrays::ask(&mut exam)?;
        data::ask(&mut exam)?;
        vectors::ask(&mut exam)?;
        models::ask(&mut exam, real_models)?;
        println!("DL4J {release}: {} questions", exam.questions.len());
        exam.sit(&mut score)?;
    }

    let peers = [
        ("NumPy, safetensors and scikit-learn", python::environment()?, "numpy_peer.py"),
        ("gensim", python::environment()?, "gensim_peer.py"),
    ];
    for (name, python, script) in peers {
        score.record(name, python::run_script(&python, script, &[]).map(drop));
    }
    score.record("training", training::run());
    score.record("pictures", pictures::run());
    score.record("scores", scores::run());
    score.record("composed networks", composed::run(0));
    score.record("masks, inner layers and steps", composed::run_with_masks(0));
    score.record("PyTorch", torch::run(real_models));
    score.record("SameDiff", samediff::run(real_models));
    score.record("imported models", imported::Import::default().run());
    score.record("ONNX", crate::onnx::run(real_models, true));

    println!("interop: {} passed, {} failed", score.passed, score.failed);
    ensure!(score.failed == 0, "some of our files were not read as they should be");
    Ok(())
}

impl Exam {
    fn new(release: Release) -> Result<Self> {
        let folder = empty_work_folder(&format!("interop/{release}"))?;
        Ok(Self { release, folder, files: 0, questions: Vec::new() })
    }

    fn options(&self) -> WriteOptions {
        WriteOptions::new().with_release(self.release)
    }

    /// A new path, whose name says what the file is for.
    fn file(&mut self, purpose: impl std::fmt::Display) -> PathBuf {
        self.files += 1;
        self.folder.join(format!("{}-{}", self.files, purpose.to_string().replace('/', "-")))
    }

    /// `kind` is one of those in `Judge.java`.
    fn ask(
        &mut self,
        kind: &str,
        files: &[&Path],
        check: impl FnOnce(&Value, &Value) -> Result<()> + 'static,
    ) {
        let names: Vec<_> = files
            .iter()
            .filter_map(|file| file.file_name())
            .map(|name| name.to_string_lossy())
            .collect();
        let line = format!("{kind}\t{}", names.join("\t"));
        self.questions.push(Question { line, check: Box::new(check) });
    }

    /// Has DL4J answer the questions, and checks each answer.
    fn sit(self, score: &mut Score) -> Result<()> {
        let lines: String =
            self.questions.iter().map(|question| question.line.clone() + "\n").collect();
        fs::write(self.folder.join("questions.tsv"), lines)?;
        Dl4j::prepare(self.release)?.run("judge", &self.folder)?;

        let answers = fs::read(self.folder.join("answers.json"))?;
        let answers: Vec<Value> = serde_json::from_slice(&answers)?;
        ensure!(answers.len() == self.questions.len(), "DL4J gave {} answers", answers.len());

        for (index, Question { line, check }) in self.questions.into_iter().enumerate() {
            let answer = &answers[index];
            let outcome = match answer["error"].as_str() {
                Some(error) => Err(anyhow!("DL4J threw {error}")),
                None => check(answer, &answers[index.saturating_sub(1)]),
            };
            score.record(&format!("{} {line}", self.release), outcome);
        }
        Ok(())
    }
}

/// Checks that a part of an answer has these tensors and no others, within `bound`.
fn expect(answer: &Value, expected: &Named, bound: f64) -> Result<()> {
    let seen = nd_testkit::tensors_in(answer);
    ensure!(
        seen.len() == expected.len(),
        "DL4J saw {} tensors, not {}",
        seen.len(),
        expected.len()
    );

    let tolerance = Tolerance::EXACT.with_absolute(bound);
    for (name, ours) in expected {
        let Some((_, theirs)) = seen.iter().find(|(seen_name, _)| seen_name == name) else {
            bail!("DL4J saw no {name}");
        };
        let mut theirs = theirs.clone();
        if is_row_of(&theirs, ours) || is_row_of(ours, &theirs) {
            theirs = theirs.reshape(ours.shape(), Order::C)?;
        }

        let comparison = compare(&theirs, ours, tolerance).with_context(|| name.clone())?;
        if let Some(worst) = comparison.worst() {
            bail!("{name}: {worst}");
        }
    }
    Ok(())
}

/// Releases differ in whether a vector is one row.
fn is_row_of(row: &Array, vector: &Array) -> bool {
    let has_one_row = row.shape().first().is_none_or(|&rows| rows == 1);
    has_one_row && vector.rank() < 2 && row.len() == vector.len()
}

fn owned<'a>(views: impl IntoIterator<Item = (impl Into<String>, ArrayView<'a>)>) -> Result<Named> {
    views.into_iter().map(|(name, view)| Ok((name.into(), view.pack_any_order()?))).collect()
}
