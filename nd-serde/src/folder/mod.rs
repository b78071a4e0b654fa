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

mod listing;
pub(crate) mod outline;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nd_core::{Code, Error, Place, ReadOptions, Result, Saved, Warning};
use nd_io::{Blob, Context, Source, TensorInfo};
use tempfile::TempDir;

use self::listing::BatchFile;
pub use self::writer::{FolderWriter, Naming};
use crate::dataset::DataSet;
use crate::examples::{Examples, ExamplesSource, Joined, Role};
use crate::multi_dataset::MultiDataSet;
use crate::nd4j::Record;
use crate::nd4j::parser::Records;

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
        let (path, cx) = (path.as_ref(), Context::reading(options).detached());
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
        self.batches.iter().any(|batch| batch.is_multi)
    }

    /// Files that were passed over, or what was lost in writing.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Loads each batch in turn. Each is an error if the folder holds multi-data sets.
    pub fn datasets(&self) -> impl ExactSizeIterator<Item = Result<DataSet>> {
        self.examples(false).map(|batch| batch.map(DataSet))
    }

    /// Loads each batch in turn. Each is an error unless the folder holds multi-data sets.
    pub fn multi_datasets(&self) -> impl ExactSizeIterator<Item = Result<MultiDataSet>> {
        self.examples(true).map(|batch| batch.map(MultiDataSet))
    }

    fn examples(&self, is_multi: bool) -> impl ExactSizeIterator<Item = Result<Examples>> {
        let progress = Context::reading(&self.options);
        progress.meter().begin(self.batches.iter().map(|batch| batch.size).sum());
        self.batches.iter().map(move |batch| {
            if batch.is_multi != is_multi {
                let (found, call) = if is_multi {
                    ("DataSet", "datasets")
                } else {
                    ("MultiDataSet", "multi_datasets")
                };
                return Err(Error::new(Code::Argument, format!("this is a {found}; use `{call}`"))
                    .at(&Place::file(&batch.path)));
            }
            progress.meter().advance(batch.size)?;
            batch.load(&progress.detached(), &self.options)
        })
    }
}

#[doc(hidden)]
#[allow(clippy::missing_errors_doc)]
impl Folder {
    /// Each batch's file, relative to the folder, and whether it is the first of a pair.
    pub fn files(&self) -> impl Iterator<Item = (&Path, bool)> {
        self.batches.iter().map(|batch| {
            (batch.path.strip_prefix(&self.path).unwrap_or(&batch.path), batch.labels.is_some())
        })
    }

    pub fn all_examples(&self) -> impl ExactSizeIterator<Item = Result<Examples>> {
        self.examples(self.is_multi())
    }

    /// The label names of the first batch.
    pub fn label_names(&self, cx: &Context) -> Result<Vec<String>> {
        let Some(first) = self.batches.first().filter(|first| first.labels.is_none()) else {
            return Ok(Vec::new());
        };
        let mut source =
            ExamplesSource::open(&Blob::open(&first.path, &cx.detached())?, first.is_multi)?;
        while source.next()?.is_some() {}
        source.finish().map(|()| source.extras().label_names.clone())
    }

    /// What writing the folder did.
    pub fn saved(&self) -> Saved {
        Saved::new(
            self.batches.iter().map(|batch| batch.size).sum(),
            Vec::new(),
            self.warnings.clone(),
        )
    }

    pub fn joined(&self, cx: &Context) -> Result<Joined<'static>> {
        let (batches, cx) = (self.batches.clone(), cx.clone());
        cx.meter().begin(self.batches.iter().map(|batch| batch.size).sum());
        Joined::new(
            self.len(),
            self.is_multi(),
            Box::new(move |index| {
                Ok((batches[index].source(&cx)?, Place::file(&batches[index].path)))
            }),
        )
    }
}

impl BatchFile {
    fn load(&self, cx: &Context, options: &ReadOptions) -> Result<Examples> {
        let blob = Blob::open_one_of_many(&self.path, cx)?;
        let Some(labels) = &self.labels else {
            return Examples::read(blob.reader(), self.is_multi, options.dtype());
        };
        let mut examples = Examples::default();
        examples.features.arrays.push(Record::read_whole(blob.reader(), options.dtype())?);
        examples.labels.arrays.push(Record::read_whole(
            Blob::open_one_of_many(labels, cx)?.reader(),
            options.dtype(),
        )?);
        Ok(Examples { warnings: cx.findings().warnings(), ..examples })
    }

    fn source(&self, cx: &Context) -> Result<Box<dyn Source>> {
        let blob = Blob::open_one_of_many(&self.path, cx)?;
        Ok(match &self.labels {
            Some(labels) => Box::new(Pair {
                files: [blob, Blob::open_one_of_many(labels, cx)?]
                    .map(|blob| Records::new(blob.reader())),
                begun: 0,
            }),
            None => Box::new(ExamplesSource::open(&blob, self.is_multi)?),
        })
    }
}

/// A file of features and a file of labels, as one data set.
struct Pair {
    files: [Records<'static>; 2],
    begun: usize,
}

impl Source for Pair {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let Some(role) = Role::BOTH.get(self.begun) else { return Ok(None) };
        self.begun += 1;
        self.files[self.begun - 1].begin(role.name()).map(Some)
    }

    fn fill(&mut self, out: nd_core::internal::SliceMut<'_>) -> Result<()> {
        self.files[self.begun.saturating_sub(1)].fill(out)
    }

    fn finish(&mut self) -> Result<()> {
        self.files.iter_mut().try_for_each(Source::finish)
    }

    fn written_by(&self) -> Option<nd_core::ReleaseRange> {
        self.files[0].written_by()
    }
}
