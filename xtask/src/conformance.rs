//! Runs the product over a folder of real files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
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
    let (mut passed, mut set_aside, mut failures) = (
        BTreeMap::<(Kind, Format), usize>::new(),
        BTreeMap::<&str, Vec<String>>::new(),
        Vec::new(),
    );
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.path().strip_prefix(folder)?.display().to_string());
        match entry.file_type().is_file().then(|| Document::open(path)) {
            None => {}
            Some(Ok(document)) => match check(path, &document) {
                Ok(()) => *passed.entry((document.kind(), document.format())).or_default() += 1,
                Err(error) => failures.push(format!("{name}: {error:#}")),
            },
            Some(Err(error)) => match reason_to_set_aside(&fs::read(path)?, &error) {
                Some(reason) => set_aside.entry(reason).or_default().push(name),
                None => failures.push(error.to_string()),
            },
        }
    }
    println!("{:<16}{:<16}{:>6}", "kind", "format", "files");
    passed.iter().for_each(|((kind, format), count)| println!("{kind:<16}{format:<16}{count:>6}"));
    set_aside.iter().for_each(|(reason, names)| println!("\n{reason}:\n  {}", names.join("\n  ")));
    failures.iter().for_each(|failure| println!("\nFAILED {failure}"));
    println!(
        "\nconformance: {} passed, {} failed, {} skipped",
        passed.values().sum::<usize>(),
        failures.len(),
        set_aside.values().map(Vec::len).sum::<usize>()
    );
    ensure!(failures.is_empty() && !passed.is_empty(), "some files failed, or there were none");
    Ok(())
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

    let (original, mut rewritten) = (fs::read(path)?, Vec::new());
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
    ensure!(
        model.params().map(|(_, array)| array.len()).sum::<usize>() == model.coefficients().len(),
        "parameters are left over"
    );
    model.normalizer()?;
    if model.entry("updaterState.bin")?.is_some() {
        model.updater_params()?;
    }
    let gradients = path.with_file_name("flattenedGradients.bin");
    if gradients.exists() { check_gradients(&gradients, &model) } else { Ok(()) }
}

/// DL4J's own tests keep a flat vector of gradients beside a model, and the same cut up by name.
fn check_gradients(flat: &Path, model: &Model) -> Result<()> {
    let (gradients, folder) = (
        Model::new(model.configuration().clone(), nd4j::load(flat)?)?,
        flat.with_file_name("gradients"),
    );
    ensure!(
        fs::read_dir(&folder)?.count() == gradients.params().count(),
        "{} has other names than the model",
        folder.display()
    );
    for (name, ours) in gradients.params() {
        let theirs =
            nd4j::load(folder.join(format!("{name}.bin"))).with_context(|| name.to_owned())?;
        let is_row = ours.rank() == 1 && theirs.shape() == [1, ours.len()];
        if (theirs.shape() != ours.shape() && !is_row)
            || !ours.scalars().eq(theirs.view().scalars())
        {
            bail!("the gradient {name} is cut out wrongly");
        }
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
