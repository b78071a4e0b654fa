//! Everything that the command and the libraries do with a file.

use std::{fs, io};

use nd_core::Hint;
use nd_core::ndarray::Array2;
use nd_files::internal::digest::{Digest, DigestOptions, Subject};
use nd_files::nd_model_io::checkpoint::Checkpoints;
use nd_files::nd_model_io::internal::CheckpointsExt;
use nd_files::nd_model_io::samediff::SameDiff;
use nd_files::nd_model_io::{Configuration, Model};
use nd_files::nd_normalize::{Fitter, Normalizer, Scheme};
use nd_files::nd_serde::csv::{self, Labels};
use nd_files::nd_serde::nd4j::Record;
use nd_files::nd_serde::picture::{self, PictureOptions};
use nd_files::nd_serde::{dataset, multi_dataset};
use nd_files::{
    ApplyOptions, ConvertOptions, DType, Document, Format, Kind, Limit, Limits, OpenOptions,
    Output, ReadOptions, Release, Result, Tolerance, ValidateOptions, WriteOptions,
    apply_normalizer, fit_normalizer, validate_stream_with,
};

/// Low enough that what is legitimate stays quick too.
fn reading() -> ReadOptions {
    let limits = Limits::default()
        .with(Limit::Sparse, 64 << 10)
        .with(Limit::Expanded, 256 << 10)
        .with(Limit::Activations, 1 << 20);
    ReadOptions::new().with_limits(limits)
}

fn opening() -> OpenOptions {
    OpenOptions::new().with_read_options(reading())
}

pub fn any_file(file: &[u8], format: Option<Format>) {
    let options = opening().with_format(format).with_updater();
    let _ = validate_stream_with(file, &ValidateOptions::new().with_open_options(options.clone()));
    digest(file, &options);
    let Ok(document) = Document::read_with(file, &options) else { return };
    // The detected format has been through the rest already.
    if format.is_some() && format == detected_format(file) {
        return;
    }

    let _ = document.statistics();
    let _ = document.diff(&document, Tolerance::EXACT);
    exhaust(document.arrays());
    convert(&document);
    let _ = use_as_its_kind(file, &document);
}

/// All that a page shows. It is made of a file that does not open, too.
fn digest(file: &[u8], open: &OpenOptions) {
    let options = DigestOptions { open: open.clone(), word: Hint::to_string };
    let _ = Subject::read(file, open).and_then(|subject| Digest::of(&subject, &options));
}

fn detected_format(file: &[u8]) -> Option<Format> {
    Some(Document::read_with(file, &opening()).ok()?.format())
}

/// Has every item made, and keeps none.
fn exhaust(items: impl Iterator) {
    for item in items {
        drop(item);
    }
}

pub fn container(file: &[u8]) {
    if let Ok(document) = Document::read_with(file, &opening().with_salvage()) {
        convert(&document);
    }
    if file.starts_with(b"checkpointNum") {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("checkpointInfo.txt"), file).unwrap();
        let named = Checkpoints::open(folder.path())
            .map(|checkpoints| checkpoints.files())
            .unwrap_or_default();
        assert!(named.iter().all(|path| path.parent() == Some(folder.path())), "{named:?}");
    }
}

pub fn picture(file: &[u8]) {
    let limits = Limits::default().with(Limit::Pixels, 1 << 16);
    let options = PictureOptions::new().with_read_options(ReadOptions::new().with_limits(limits));
    if picture::read_with(file, &options).is_ok() {
        let _ = picture::read_with(file, &options.clone().with_size(3, 20).with_channels(1));
        let _ = picture::read_with(file, &options.with_size(9, 2).with_channels(4));
    }
}

fn convert(document: &Document) {
    let targets: &[_] = match document.kind() {
        Kind::Array => &[
            Format::Nd4j,
            Format::Nd4jText,
            Format::Json,
            Format::Csv,
            Format::BinarySerde,
            Format::Npy,
        ],
        Kind::Model | Kind::SameDiff => &[Format::Onnx],
        Kind::Onnx => &[Format::Model],
        Kind::WordVectors => &[
            Format::Word2VecBinary,
            Format::Dl4jWord2Vec,
            Format::Dl4jSequenceVectors,
            Format::Npz,
        ],
        Kind::Arrays => &[Format::DataSet, Format::Normalizer, Format::Word2VecText],
        _ => &[],
    };
    let to = |format| ConvertOptions::new().with_format(format);
    let for_release = |release| WriteOptions::new().with_release(release);
    let anew = [
        to(document.format()).with_write_options(for_release(Release::LATEST)),
        to(document.format())
            .with_write_options(for_release(Release::Beta7))
            .with_dtype(DType::F16),
    ];
    for options in targets.iter().copied().chain([Format::Safetensors]).map(to).chain(anew) {
        let _ = document.convert(Output::stream(&mut io::sink()), &options);
    }
}

fn use_as_its_kind(file: &[u8], document: &Document) -> Result<()> {
    if let Some(configuration) = document.configuration() {
        describe(configuration);
    }

    match (document.kind(), document.format()) {
        (Kind::Model, _) => {
            let model = Model::read_with(file, &reading())?;
            exhaust(model.params());
            let _ = model.updater_params();
        }
        (Kind::Normalizer, _) => {
            let normalizer = Normalizer::read_with(file, &reading())?;
            let width = normalizer.input(0).and_then(|scaler| scaler.width()).unwrap_or(3);
            let mut rows = Array2::<f32>::ones((2, width));
            let _ = normalizer.transform_features(&mut rows);
            let _ = normalizer.revert_labels(&mut rows);
        }
        (Kind::SameDiff, _) => drop(SameDiff::read_with(file, &reading())?),
        (Kind::WordVectors, _) => {
            let words = document.embeddings()?;
            if let Some(word) = words.words().first() {
                let _ = words.nearest(word.text(), 3);
            }
        }
        (_, Format::Nd4j) => drop(Record::read_with(file, &reading())?.write(io::sink())),
        (_, Format::Csv) => drop(csv::read_dataset(file, &Labels::one_hot("-1"))),
        (_, Format::DataSet) => {
            let data = dataset::read_with(file, &reading())?;
            let _ = dataset::DataSet::join([&data, &data]);
            exhaust(data.shuffled(1)?.batches(2)?.take(3));
        }
        (_, Format::MultiDataSet) => drop(multi_dataset::read_with(file, &reading())?.shuffled(1)),
        _ => {}
    }

    let mut fitter = Fitter::new(Scheme::standardize());
    fit_normalizer(&mut fitter, document)?;
    let normalizer = fitter.finish()?;
    apply_normalizer(&normalizer, document, Output::stream(&mut io::sink()), &ApplyOptions::new())?;
    Ok(())
}

fn describe(configuration: &Configuration) {
    let _ = configuration.user_classes();
    exhaust(configuration.inputs().map(|input| format!("{input:?}")));
    exhaust(configuration.layers().map(|layer| format!("{layer:?}")));
}
