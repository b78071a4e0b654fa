//! Runs the product over a folder of real files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use nd_core::{Error, Tolerance};
use nd_files::nd_model_io::Model;
use nd_files::nd_normalize::Normalizer;
use nd_files::nd_serde::nd4j::{self, Record};
use nd_files::nd_serde::{dataset, multi_dataset};
use nd_files::nd_word2vec::{Embeddings, Format as VectorFormat};
use nd_files::{ConvertOptions, Document, Format, Kind, Output, validate};
use nd_testkit::entries;
use walkdir::WalkDir;

pub fn run(folder: &Path) -> Result<()> {
    let mut tally = Tally::default();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder)?.display().to_string();
            tally.try_file(entry.path(), name)?;
        }
    }

    tally.print();
    let has_passed = tally.failures.is_empty() && !tally.passed.is_empty();
    ensure!(has_passed, "some files failed, or there were none");
    Ok(())
}

#[derive(Default)]
struct Tally {
    passed: BTreeMap<(Kind, Format), usize>,
    /// The names of files, under the reason.
    set_aside: BTreeMap<&'static str, Vec<String>>,
    failures: Vec<String>,
}

impl Tally {
    fn try_file(&mut self, path: &Path, name: String) -> Result<()> {
        match Document::open(path) {
            Ok(document) => match check(path, &document) {
                Ok(()) => {
                    *self.passed.entry((document.kind(), document.format())).or_default() += 1
                }
                Err(error) => self.failures.push(format!("{name}: {error:#}")),
            },
            Err(error) => match reason_to_set_aside(&fs::read(path)?, &error) {
                Some(reason) => self.set_aside.entry(reason).or_default().push(name),
                None => self.failures.push(error.to_string()),
            },
        }
        Ok(())
    }

    fn print(&self) {
        println!("{:<16}{:<16}{:>6}", "kind", "format", "files");
        for ((kind, format), count) in &self.passed {
            println!("{kind:<16}{format:<16}{count:>6}");
        }
        for (reason, names) in &self.set_aside {
            println!("\n{reason}:\n  {}", names.join("\n  "));
        }
        for failure in &self.failures {
            println!("\nFAILED {failure}");
        }

        let passed: usize = self.passed.values().sum();
        let failed = self.failures.len();
        let skipped: usize = self.set_aside.values().map(Vec::len).sum();
        println!("\nconformance: {passed} passed, {failed} failed, {skipped} skipped");
    }
}

/// Validates the file, exports it, and rewrites the file through the library.
fn check(path: &Path, document: &Document) -> Result<()> {
    let report = validate(path);
    ensure!(report.is_valid(), "{report}");
    if document.format() == Format::Configuration {
        return Ok(());
    }
    let npz = convert(document, Format::Npz)?;
    let diff = document.diff(&Document::read(npz.as_slice())?, Tolerance::EXACT)?;
    ensure!(diff.is_equal(), "its export to npz differs from it");

    let original = fs::read(path)?;
    let mut rewritten = Vec::new();
    match document.format() {
        Format::Model => return check_model(path, document, &original),
        Format::Dl4jWord2Vec => return check_vectors(path, VectorFormat::Dl4jWord2Vec, &original),
        Format::Dl4jParagraphVectors => {
            return check_vectors(path, VectorFormat::Dl4jParagraphVectors, &original);
        }
        Format::Dl4jSequenceVectors => {
            return check_vectors(path, VectorFormat::Dl4jSequenceVectors, &original);
        }
        Format::Nd4j if document.kind() == Kind::Array => Record::load(path)?.write(&mut rewritten),
        Format::DataSet if document.batch_count().is_none() => {
            dataset::write(&mut rewritten, &dataset::load(path)?)
        }
        Format::MultiDataSet if document.batch_count().is_none() => {
            multi_dataset::write(&mut rewritten, &multi_dataset::load(path)?)
        }
        Format::Normalizer => Normalizer::load(path)?.write(&mut rewritten),
        _ => return Ok(()),
    }?;
    ensure!(rewritten == original, "it is rewritten with other bytes");
    Ok(())
}

fn check_vectors(path: &Path, format: VectorFormat, original: &[u8]) -> Result<()> {
    let mut rewritten = Vec::new();
    Embeddings::load(path)?.write(&mut rewritten, format)?;
    ensure!(entries(&rewritten) == entries(original), "it is rewritten with other entries");
    Ok(())
}

fn convert(document: &Document, format: Format) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    document.convert(Output::stream(&mut bytes), &ConvertOptions::new().with_format(format))?;
    Ok(bytes)
}

fn check_model(path: &Path, document: &Document, original: &[u8]) -> Result<()> {
    let model = Model::load(path)?;
    for rewritten in [model.to_bytes()?, convert(document, Format::Model)?] {
        ensure!(entries(&rewritten) == entries(original), "it is rewritten with other entries");
    }

    let named_values: usize = model.params().map(|(_, array)| array.len()).sum();
    ensure!(named_values == model.coefficients().len(), "parameters are left over");
    model.normalizer()?;
    if model.entry("updaterState.bin")?.is_some() {
        model.updater_params()?;
    }

    let gradients = path.with_file_name("flattenedGradients.bin");
    if gradients.exists() { check_gradients(&gradients, &model) } else { Ok(()) }
}

/// DL4J's own tests keep a flat vector of gradients beside a model, and the same cut up by name.
fn check_gradients(flat: &Path, model: &Model) -> Result<()> {
    let gradients = Model::new(model.configuration().clone(), nd4j::load(flat)?)?;
    let folder = flat.with_file_name("gradients");
    let has_as_many = fs::read_dir(&folder)?.count() == gradients.params().count();
    ensure!(has_as_many, "{} has other names than the model", folder.display());

    for (name, ours) in gradients.params() {
        let theirs =
            nd4j::load(folder.join(format!("{name}.bin"))).with_context(|| name.to_owned())?;
        let is_row = ours.rank() == 1 && theirs.shape() == [1, ours.len()];
        let shapes_agree = is_row || theirs.shape() == ours.shape();
        let values_agree = ours.scalars().eq(theirs.view().scalars());
        ensure!(shapes_agree && values_agree, "the gradient {name} is cut out wrongly");
    }
    Ok(())
}

/// Why a file that does not open is damaged or out of scope, judged without the product's help.
/// Our error has to name the same cause.
fn reason_to_set_aside(bytes: &[u8], error: &Error) -> Option<&'static str> {
    let head = &bytes[..bytes.len().min(4096)];
    let has = |text: &str| head.windows(text.len()).any(|window| window == text.as_bytes());
    let (reason, name) = match head {
        _ if head.starts_with(b"version https://git-lfs") => {
            ("Git LFS pointers, which stand for files that are not here", "Git LFS")
        }
        _ if head.starts_with(b"{") && has("\"nIn\"") => {
            ("configurations from before DL4J wrote model zips", "2015")
        }
        _ if head.starts_with(b"{") && has(".eval") => {
            ("results of evaluations, which are out of scope", "evaluation")
        }
        [0xBA, 0x16, 0x4F, 0x2F, ..] => ("models of fastText, which are out of scope", "fastText"),
        _ if head.starts_with(b"# ") || head.starts_with(b"file\t") => {
            ("notes on the other files", "text")
        }
        _ => return None,
    };
    error.message().contains(name).then_some(reason)
}
