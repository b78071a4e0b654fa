//! Writing a folder of batches.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nd_core::{Code, Error, Place, ReadOptions, Result, WriteOptions};
use nd_io::{Findings, Meter, NewFolder, Writer};
use tempfile::TempDir;
use uuid::Uuid;

use super::Folder;
use super::batch_file::{BatchFile, FEATURES_SUFFIX, LABELS_SUFFIX};
use crate::dataset::DataSet;
use crate::examples::{Arity, Examples, Part, Role};
use crate::multi_dataset::MultiDataSet;
use crate::nd4j::record::RecordExt;

/// How the files of a new folder are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Naming {
    /// `dataset-0.bin`, `dataset-1.bin` and so on, each a whole data set.
    #[default]
    Numbered,
    /// `<uuid>.bin` and `<uuid>.labels.bin`, each a bare array. There is no room for masks, and
    /// the order of the batches is not kept.
    Pairs,
}

/// Writes batches into a folder that appears, whole, when [`finish`](Self::finish) is called.
///
/// Dropping the writer before that leaves nothing behind. A folder that exists stays the same
/// folder, with its permissions.
#[derive(Debug)]
pub struct FolderWriter {
    folder: NewFolder,
    path: PathBuf,
    naming: Naming,
    options: WriteOptions,
    batches: Vec<BatchFile>,
    findings: Findings,
    progress: Meter,
    temporary: Option<Arc<TempDir>>,
}

impl FolderWriter {
    /// Starts a folder at `path`.
    ///
    /// # Errors
    ///
    /// If something other than an empty folder is there, or its parent cannot be written.
    pub fn create(path: impl AsRef<Path>, naming: Naming) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::start(NewFolder::create(path)?, path, naming))
    }

    /// Starts a folder that takes the place of the batches at `path`, if there are any.
    ///
    /// # Errors
    ///
    /// If anything but batches is there, since that would be lost.
    pub fn replace(path: impl AsRef<Path>, naming: Naming) -> Result<Self> {
        let path = path.as_ref();
        let mut old_files = Vec::new();
        if let Ok(folder) = Folder::open(path) {
            for batch in folder.batches.iter() {
                old_files.push(batch.path.clone());
                old_files.extend(batch.labels.clone());
            }
        }

        let folder =
            NewFolder::replacing(path, &old_files).map_err(|error| match error.code() {
                Code::Exists => {
                    error.about("only a folder that holds nothing but batches is replaced")
                }
                _ => error,
            })?;
        Ok(Self::start(folder, path, naming))
    }

    /// Starts a folder in the system's temporary folder, which is removed with the last [`Folder`] for it.
    ///
    /// # Errors
    ///
    /// If the temporary folder cannot be written.
    pub fn temporary(naming: Naming) -> Result<Self> {
        let parent = tempfile::tempdir()?;
        let writer = Self::create(parent.path().join("batches"), naming)?;
        Ok(Self { temporary: Some(Arc::new(parent)), ..writer })
    }

    fn start(folder: NewFolder, path: &Path, naming: Naming) -> Self {
        Self {
            folder,
            path: path.to_owned(),
            naming,
            options: WriteOptions::new(),
            batches: Vec::new(),
            findings: Findings::default(),
            progress: Meter::default(),
            temporary: None,
        }
    }

    /// Sets the options for every batch from now on. Progress is reported after each file.
    #[must_use]
    pub fn with_write_options(self, options: WriteOptions) -> Self {
        let progress = Meter::new(options.progress());
        Self { options: options.with_progress(None), progress, ..self }
    }

    /// Adds a batch, under the next number or a random id.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or the layout or the release cannot hold the batch.
    pub fn push(&mut self, batch: &DataSet) -> Result<()> {
        self.push_examples(&batch.0)
    }

    /// Adds a multi-data set, under the next number.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn push_multi(&mut self, batch: &MultiDataSet) -> Result<()> {
        self.push_examples(&batch.0)
    }

    /// Adds a batch as a pair of files with this id, such as `Uuid::as_u128` gives.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push), and if the id is taken or the folder is numbered.
    pub fn push_with_id(&mut self, batch: &DataSet, id: u128) -> Result<()> {
        if self.naming != Naming::Pairs {
            return Err(Error::new(Code::Argument, "the batches of a numbered folder have no ids"));
        }
        self.push_named(&batch.0, &format!("{}{FEATURES_SUFFIX}", Uuid::from_u128(id)))
    }

    fn push_examples(&mut self, batch: &Examples) -> Result<()> {
        let stem = match self.naming {
            Naming::Numbered => format!("dataset-{}", self.batches.len()),
            Naming::Pairs => Uuid::new_v4().to_string(),
        };
        self.push_named(batch, &format!("{stem}{FEATURES_SUFFIX}"))
    }

    fn add_whole(&self, batch: &Examples, name: &str) -> Result<BatchFile> {
        let size = self.add_file(name, |out| batch.encode(out))?;
        Ok(BatchFile {
            path: self.path.join(name),
            labels: None,
            arity: batch.arity,
            size,
            known_outline: None,
        })
    }

    fn add_pair(&self, batch: &Examples, name: &str) -> Result<BatchFile> {
        let plain_parts = Role::BOTH.map(|role| Part::array(role, 0));
        let is_plain = batch.parts().iter().map(|(part, _)| *part).eq(plain_parts);
        if batch.arity == Arity::Multi || !is_plain {
            let message = "a pair of files holds features and labels, and no masks; numbered files hold anything";
            return Err(Error::new(Code::Unsupported, message).at(&Place::file(&self.path)));
        }
        if !batch.extras.label_names.is_empty() || batch.extras.metadata.is_some() {
            let message = "pairs of files have no room for label names or metadata";
            self.findings.caution(Code::Lossy, message);
        }

        let features = &batch.features.arrays[0];
        let labels = batch.labels.arrays.first().unwrap_or(features);
        let labels_name = format!("{}{LABELS_SUFFIX}", name.trim_end_matches(FEATURES_SUFFIX));
        let features_size = self.add_file(name, |out| features.encode(out, "features"))?;
        let labels_size = self.add_file(&labels_name, |out| labels.encode(out, "labels"))?;
        Ok(BatchFile {
            path: self.path.join(name),
            labels: Some(self.path.join(labels_name)),
            arity: Arity::Single,
            size: features_size + labels_size,
            known_outline: None,
        })
    }

    /// Returns the file's size.
    fn add_file(
        &self,
        name: &str,
        body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<u64> {
        let saved = self.folder.add(name, &self.options, body)?;
        for warning in saved.warnings() {
            self.findings.warn(warning.clone());
        }
        self.progress.advance(saved.bytes())?;
        Ok(saved.bytes())
    }

    /// Puts the batches in place. The result lists them in the order in which they were added.
    ///
    /// # Errors
    ///
    /// If the files cannot be synced or renamed, or something else has appeared at the path.
    pub fn finish(self) -> Result<Folder> {
        self.folder.commit()?;
        Ok(Folder {
            path: self.path,
            batches: self.batches.into(),
            options: ReadOptions::new(),
            warnings: self.findings.warnings(),
            _temporary: self.temporary,
        })
    }
}

/// Writing a folder whose batches keep the names that they had in another.
#[doc(hidden)]
pub trait FolderWriterExt {
    /// Adds a batch of either kind. `name` is a file's name, with no folder in it.
    ///
    /// # Errors
    ///
    /// As for [`FolderWriter::push`].
    fn push_named(&mut self, batch: &Examples, name: &str) -> Result<()>;
}

impl FolderWriterExt for FolderWriter {
    fn push_named(&mut self, batch: &Examples, name: &str) -> Result<()> {
        let file = match self.naming {
            Naming::Numbered => self.add_whole(batch, name)?,
            Naming::Pairs => self.add_pair(batch, name)?,
        };
        self.batches.push(file);
        Ok(())
    }
}
