//! Has the real DL4J, and Python's libraries, load what we write.

mod arrays;
pub mod composed;
mod data;
mod models;
pub mod training;
mod vectors;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nd_core::{Array, Order, Release, Tolerance, WriteOptions, compare};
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
    questions: Vec<(String, Check)>,
}

pub fn run(real_models: Option<&Path>) -> Result<()> {
    let (mut passed, mut failed) = (0, 0);
    let mut record = |what: &str, outcome: Result<()>| match outcome {
        Ok(()) => passed += 1,
        Err(error) => {
            failed += 1;
            println!("FAILED {what}: {error:#}");
        }
    };
    for release in RELEASES {
        let mut exam = Exam {
            release,
            folder: empty_work_folder(&format!("interop/{release}"))?,
            files: 0,
            questions: Vec::new(),
        };
        arrays::ask(&mut exam)?;
        data::ask(&mut exam)?;
        vectors::ask(&mut exam)?;
        models::ask(&mut exam, real_models)?;
        println!("DL4J {release}: {} questions", exam.questions.len());
        exam.sit()?
            .into_iter()
            .for_each(|(question, outcome)| record(&format!("{release} {question}"), outcome));
    }
    for (peers, python, script) in [
        ("NumPy, safetensors and scikit-learn", python::environment()?, "numpy_peer.py"),
        ("gensim", python::environment()?, "gensim_peer.py"),
        ("PyTorch", python::with_torch()?, "torch_peer.py"),
    ] {
        record(peers, python::run_script(&python, script, &[]).map(drop));
    }
    record("training", training::run());
    record("composed networks", composed::run(0));
    record("ONNX", crate::onnx::run(real_models, true));
    println!("interop: {passed} passed, {failed} failed");
    ensure!(failed == 0, "some of our files were not read as they should be");
    Ok(())
}

impl Exam {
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
        let names =
            files.iter().filter_map(|file| file.file_name()).map(|name| name.to_string_lossy());
        self.questions
            .push((format!("{kind}\t{}", names.collect::<Vec<_>>().join("\t")), Box::new(check)));
    }

    fn sit(self) -> Result<Vec<(String, Result<()>)>> {
        fs::write(
            self.folder.join("questions.tsv"),
            self.questions.iter().map(|(line, _)| line.clone() + "\n").collect::<String>(),
        )?;
        Dl4j::prepare(self.release)?.run("judge", &self.folder)?;
        let answers: Vec<Value> =
            serde_json::from_slice(&fs::read(self.folder.join("answers.json"))?)?;
        ensure!(answers.len() == self.questions.len(), "DL4J gave {} answers", answers.len());
        let grade =
            |(index, (question, check)): (usize, (String, Check))| match answers[index]["error"]
                .as_str()
            {
                Some(error) => (question, Err(anyhow::anyhow!("DL4J threw {error}"))),
                None => (question, check(&answers[index], &answers[index.saturating_sub(1)])),
            };
        Ok(self.questions.into_iter().enumerate().map(grade).collect())
    }
}

/// Checks that a part of an answer has these tensors and no others, within `bound`.
fn expect(answer: &Value, expected: &Named, bound: f64) -> Result<()> {
    let found = nd_testkit::tensors_in(answer);
    ensure!(
        found.len() == expected.len(),
        "DL4J saw {} tensors, not {}",
        found.len(),
        expected.len()
    );
    for (name, expected) in expected {
        let (_, found) = found
            .iter()
            .find(|(own, _)| own == name)
            .with_context(|| format!("DL4J saw no {name}"))?;
        // Releases differ in whether a vector is one row.
        let is_row = |row: &Array, vector: &Array| {
            vector.rank() < 2
                && row.len() == vector.len()
                && row.shape().first().is_none_or(|&rows| rows == 1)
        };
        let found = if is_row(found, expected) || is_row(expected, found) {
            found.clone().reshape(expected.shape(), Order::C)?
        } else {
            found.clone()
        };
        if let Some(worst) = compare(&found, expected, Tolerance::EXACT.with_absolute(bound))
            .with_context(|| name.clone())?
            .worst()
        {
            bail!("{name}: {worst}");
        }
    }
    Ok(())
}

fn owned<'a>(
    views: impl IntoIterator<Item = (impl Into<String>, nd_core::ArrayView<'a>)>,
) -> Result<Named> {
    views.into_iter().map(|(name, view)| Ok((name.into(), view.pack_any_order()?))).collect()
}
