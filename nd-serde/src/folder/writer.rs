use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nd_core::{Code, Error, Place, ReadOptions, Result, Saved, WriteOptions};
use nd_io::{Context, NewFolder, Writer};
use tempfile::TempDir;
use uuid::Uuid;

use super::Folder;
use super::listing::{BatchFile, FEATURES_SUFFIX, LABELS_SUFFIX};
use crate::dataset::DataSet;
use crate::examples::{Examples, Part, Role};
use crate::multi_dataset::MultiDataSet;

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
/// Dropping the writer before that leaves nothing behind.
#[derive(Debug)]
pub struct FolderWriter {
    folder: NewFolder,
    path: PathBuf,
    naming: Naming,
    options: WriteOptions,
    batches: Vec<BatchFile>,
    findings: Context,
    progress: Context,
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
        if path.exists() && !fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(Error::new(Code::Exists, "this exists, and is not an empty folder")
                .at(&Place::file(path)));
        }
        Self::start(path, naming)
    }

    /// Starts a folder that takes the place of the batches at `path`, if there are any.
    ///
    /// # Errors
    ///
    /// If anything but batches is there, since that would be lost.
    pub fn replace(path: impl AsRef<Path>, naming: Naming) -> Result<Self> {
        let path = path.as_ref();
        let holds_only = |folder: Folder| {
            let files = folder
                .batches
                .iter()
                .map(|batch| 1 + usize::from(batch.labels.is_some()))
                .sum::<usize>();
            fs::read_dir(path).is_ok_and(|entries| entries.count() == files)
                && folder.batches.iter().all(|batch| batch.path.parent() == Some(path))
        };
        if path.is_dir() && Folder::open(path).is_ok_and(holds_only) {
            return Self::start(path, naming);
        }
        Self::create(path, naming).map_err(|error| match error.code() {
            Code::Exists => {
                Error::new(Code::Exists, "only a folder that holds nothing but batches is replaced")
                    .at(error.place())
            }
            _ => error,
        })
    }

    /// Starts a folder in the system's temporary folder, which is removed with the last [`Folder`] for it.
    ///
    /// # Errors
    ///
    /// If the temporary folder cannot be written.
    pub fn temporary(naming: Naming) -> Result<Self> {
        let parent = tempfile::tempdir()?;
        let writer = Self::start(&parent.path().join("batches"), naming)?;
        Ok(Self { temporary: Some(Arc::new(parent)), ..writer })
    }

    fn start(path: &Path, naming: Naming) -> Result<Self> {
        let (folder, options, findings) =
            (NewFolder::create(path)?, WriteOptions::new(), Context::default());
        Ok(Self {
            folder,
            path: path.to_owned(),
            naming,
            options,
            batches: Vec::new(),
            findings,
            progress: Context::default(),
            temporary: None,
        })
    }

    /// Sets the options for every batch from now on. Progress is reported after each file.
    #[must_use]
    pub fn with_write_options(self, options: WriteOptions) -> Self {
        let progress = Context::writing(&options);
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

    #[doc(hidden)]
    pub fn push_examples(&mut self, batch: &Examples) -> Result<()> {
        let stem = match self.naming {
            Naming::Numbered => format!("dataset-{}", self.batches.len()),
            Naming::Pairs => Uuid::new_v4().to_string(),
        };
        self.push_named(batch, &format!("{stem}{FEATURES_SUFFIX}"))
    }

    /// `name` is a file's name, with no folder in it.
    #[doc(hidden)]
    pub fn push_named(&mut self, batch: &Examples, name: &str) -> Result<()> {
        let mut file = BatchFile {
            path: self.path.join(name),
            labels: None,
            is_multi: batch.is_multi,
            size: 0,
        };
        if self.naming == Naming::Numbered {
            file.size = self.add(name, |out| batch.encode(out))?.bytes();
        } else {
            let parts = batch.parts();
            if batch.is_multi
                || !parts
                    .iter()
                    .map(|(part, _)| *part)
                    .eq(Role::BOTH.map(|role| Part::array(role, 0)))
            {
                let message = "a pair of files holds features and labels, and no masks; numbered files hold anything";
                return Err(Error::new(Code::Unsupported, message).at(&Place::file(&self.path)));
            }
            if !batch.extras.label_names.is_empty() || batch.extras.metadata.is_some() {
                self.findings.caution(
                    Code::Lossy,
                    "pairs of files have no room for label names or metadata",
                );
            }
            let (features, labels_name) = (
                &batch.features.arrays[0],
                format!("{}{LABELS_SUFFIX}", name.trim_end_matches(FEATURES_SUFFIX)),
            );
            file.size = self.add(name, |out| features.encode(out, "features"))?.bytes();
            file.size += self
                .add(&labels_name, |out| {
                    batch.labels.arrays.first().unwrap_or(features).encode(out, "labels")
                })?
                .bytes();
            file.labels = Some(self.path.join(labels_name));
        }
        self.batches.push(file);
        Ok(())
    }

    fn add(&self, name: &str, body: impl FnOnce(&mut Writer<'_>) -> Result<()>) -> Result<Saved> {
        let saved = self.folder.add(name, &self.options, body)?;
        saved.warnings().iter().for_each(|warning| self.findings.warn(warning.clone()));
        self.progress.advance(saved.bytes()).map(|()| saved)
    }

    /// Gives the folder its name. The result lists the batches in the order in which they were added.
    ///
    /// # Errors
    ///
    /// If the folder cannot be synced or renamed.
    pub fn finish(self) -> Result<Folder> {
        self.folder.commit()?;
        let (options, warnings) = (ReadOptions::new(), self.findings.warnings());
        Ok(Folder {
            path: self.path,
            batches: self.batches.into(),
            options,
            warnings,
            _temporary: self.temporary,
        })
    }
}
