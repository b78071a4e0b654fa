//! Folders of batches, read one batch at a time and written for DL4J's iterators.
//!
//! | Layout | Files | Read by DL4J's |
//! | --- | --- | --- |
//! | [`Naming::Numbered`] | `dataset-0.bin`, `dataset-1.bin`, ... | `ExistingMiniBatchDataSetIterator` |
//! | [`Naming::Pairs`] | `<uuid>.bin` and `<uuid>.labels.bin`, bare arrays | `MiniBatchFileDataSetIterator` |
//! | Spark's export (read only) | `data/dataset_*.bin` or `data/mds_*.bin` | training masters |
//!
//! ```
//! use nd_serde::dataset::DataSet;
//! use nd_serde::folder::{FolderWriter, Naming};
//! use nd_serde::ndarray::Array2;
//!
//! let data = DataSet::new(Array2::<f32>::zeros((10, 4))).with_labels(Array2::<f32>::ones((10, 1)))?;
//! let mut writer = FolderWriter::temporary(Naming::Numbered)?;
//! for batch in data.batches(4)? {
//!     writer.push(&batch?)?;
//! }
//! let folder = writer.finish()?;
//! assert_eq!(folder.datasets().map(|batch| batch.unwrap().len()).collect::<Vec<_>>(), [4, 4, 2]);
//! # Ok::<(), nd_serde::Error>(())
//! ```

mod batch_file;
pub(crate) mod contents;
mod listing;
pub(crate) mod walk;
pub(crate) mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nd_core::{Code, Error, Place, ReadOptions, Result, Warning};
use nd_io::Context;
use tempfile::TempDir;

use self::batch_file::BatchFile;
pub use self::writer::{FolderWriter, Naming};
use crate::dataset::DataSet;
use crate::examples::{Arity, Examples};
use crate::multi_dataset::MultiDataSet;

/// The batches of a folder, in the order of their names with numbers sorted by value.
///
/// Subfolders are searched too. Hidden files and Hadoop's bookkeeping are passed over.
#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
    batches: Arc<[BatchFile]>,
    options: ReadOptions,
    warnings: Vec<Warning>,
    /// Removes a temporary folder along with the last clone.
    _temporary: Option<Arc<TempDir>>,
}

impl Folder {
    /// Lists a folder's batches, and loads none.
    ///
    /// # Errors
    ///
    /// If the folder cannot be listed, holds no batches, or mixes their kinds.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ReadOptions::new())
    }

    /// Like [`Folder::open`], with options for every batch. Progress counts the whole folder's bytes.
    ///
    /// # Errors
    ///
    /// As for [`Folder::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let cx = Context::reading(options).detached();
        let batches = listing::list(path, &cx).map_err(|error| error.at(&Place::file(path)))?;
        Ok(Self {
            path: path.to_owned(),
            batches: batches.into(),
            options: options.clone(),
            warnings: cx.findings().warnings(),
            _temporary: None,
        })
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of batches.
    pub fn len(&self) -> usize {
        self.batches.len()
    }

    /// Whether there are no batches, as in a folder that was just written with none.
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// Whether the batches are multi-data sets.
    pub fn is_multi(&self) -> bool {
        self.batches.iter().any(|batch| batch.arity == Arity::Multi)
    }

    /// Files that were passed over, or what was lost in writing.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Loads each batch in turn. Each is an error if the folder holds multi-data sets.
    pub fn datasets(&self) -> impl ExactSizeIterator<Item = Result<DataSet>> {
        self.examples(Arity::Single).map(|batch| batch.map(DataSet))
    }

    /// Loads each batch in turn. Each is an error unless the folder holds multi-data sets.
    pub fn multi_datasets(&self) -> impl ExactSizeIterator<Item = Result<MultiDataSet>> {
        self.examples(Arity::Multi).map(|batch| batch.map(MultiDataSet))
    }

    fn examples(&self, arity: Arity) -> impl ExactSizeIterator<Item = Result<Examples>> {
        let cx = Context::reading(&self.options);
        cx.meter().begin(self.size());

        self.batches.iter().map(move |batch| {
            if batch.arity != arity {
                return Err(wrong_method_for(batch));
            }
            cx.meter().advance(batch.size)?;
            batch.load(&cx.detached(), self.options.dtype())
        })
    }

    /// The bytes of all batches.
    fn size(&self) -> u64 {
        self.batches.iter().map(|batch| batch.size).sum()
    }
}

fn wrong_method_for(batch: &BatchFile) -> Error {
    let method = match batch.arity {
        Arity::Single => "datasets",
        Arity::Multi => "multi_datasets",
    };
    let message = format!("this is a {}; use `{method}`", batch.arity.class_name());
    Error::new(Code::Argument, message).at(&Place::file(&batch.path))
}
