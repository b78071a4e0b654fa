//! Writing training data.

use nd_core::{Result, Saved, WriteOptions};
use nd_serde::dataset::DataSet;
use nd_serde::folder::Naming;
use nd_serde::internal::{FolderExt, HoldsExamples};

use crate::Output;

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

    let mut writer = output.folder(naming, &options.write)?;
    for batch in data.batches(size)? {
        writer.push(&batch?)?;
    }
    writer.finish().map(|folder| folder.saved())
}
