//! Writing training data.

use nd_core::{Code, Error, Result, Saved, WriteOptions};
use nd_serde::dataset::DataSet;
use nd_serde::folder::Naming;
use nd_serde::internal::{Arity, FolderExt, HoldsExamples};

use crate::{ConvertOptions, Document, Format, Output};

/// Options for writing training data.
#[derive(Clone, Debug, Default)]
pub struct PackOptions {
    write: WriteOptions,
    seed: Option<u64>,
    batches: Option<(usize, Naming)>,
}

impl PackOptions {
    /// The defaults: one file, with the examples in their order.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the release to write for, and the progress callback.
    #[must_use]
    pub fn with_write_options(self, write: WriteOptions) -> Self {
        Self { write, ..self }
    }

    /// Shuffles the examples first.
    #[must_use]
    pub fn with_shuffle(self, seed: impl Into<Option<u64>>) -> Self {
        Self { seed: seed.into(), ..self }
    }

    /// Writes a folder of batches of this size. The last one may be short.
    #[must_use]
    pub fn with_batches(self, size: usize, naming: Naming) -> Self {
        Self { batches: Some((size, naming)), ..self }
    }
}

/// Writes a data set as one file or as a folder of batches.
///
/// # Errors
///
/// If the output cannot be written, or cannot hold the data.
pub fn pack_dataset(data: &DataSet, output: Output<'_>, options: &PackOptions) -> Result<Saved> {
    let shuffled = options.seed.map(|seed| data.shuffled(seed)).transpose()?;
    let data = shuffled.as_ref().unwrap_or(data);
    let Some((size, naming)) = options.batches else {
        return output.save(&options.write, |out| data.examples().encode(out));
    };
    write_batches(data.batches(size)?, &output, naming, &options.write)
}

/// Like [`pack_dataset`], for a data set in a document. [Labelled](Document::open_labelled) pictures
/// and sequences are read as they are written, so that few are in memory at a time.
///
/// # Errors
///
/// As for [`pack_dataset`], or if the document is no data set or cannot be read.
pub fn pack_document(data: &Document, output: Output<'_>, options: &PackOptions) -> Result<Saved> {
    let Some(examples) = data.file_examples() else {
        return pack_dataset(&load_dataset(data)?, output, options);
    };
    let examples = examples.in_order_of(options.seed);
    let Some((size, naming)) = options.batches else {
        let options = ConvertOptions::new()
            .with_format(Format::DataSet)
            .with_write_options(options.write.clone());
        return data.derived(examples)?.convert(output, &options);
    };

    let batches = examples.batches(size)?.map(|batch| batch.map(DataSet::from_examples));
    write_batches(batches, &output, naming, &options.write)
}

fn load_dataset(document: &Document) -> Result<DataSet> {
    let Some(examples) = document.examples()?.filter(|examples| examples.arity == Arity::Single)
    else {
        let message = format!("expected a data set, but this is of the kind {}", document.kind());
        return Err(Error::new(Code::Unsupported, message).at(&document.place));
    };
    Ok(DataSet::from_examples(examples))
}

fn write_batches(
    batches: impl Iterator<Item = Result<DataSet>>,
    output: &Output<'_>,
    naming: Naming,
    options: &WriteOptions,
) -> Result<Saved> {
    let mut writer = output.folder(naming, options)?;
    for batch in batches {
        writer.push(&batch?)?;
    }
    writer.finish().map(|folder| folder.saved())
}
