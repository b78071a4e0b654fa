//! Listing, loading and saving the checkpoints of one folder.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use nd_core::{Code, Error, ErrorKind, Place, ReadOptions, Result, Warning};
use nd_io::Context;

use super::{Checkpoint, Retention, file_name, index};
use crate::{Configuration, Model};

/// A folder of checkpoints.
#[derive(Clone, Debug)]
pub struct Checkpoints {
    folder: PathBuf,
    /// Every line of the index, also of zips that have been deleted.
    recorded: Vec<Checkpoint>,
    options: ReadOptions,
    warnings: Vec<Warning>,
}

impl Checkpoints {
    /// Reads a folder's index. A folder without one, or none at all, has no checkpoints yet.
    ///
    /// # Errors
    ///
    /// If the index is there but cannot be read.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(folder, &ReadOptions::new())
    }

    /// Like [`Checkpoints::open`], with options for the models that are loaded.
    ///
    /// # Errors
    ///
    /// As for [`Checkpoints::open`].
    pub fn open_with(folder: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let folder = folder.as_ref();
        let cx = Context::reading(options).detached();
        let recorded = if Self::is_in(folder) { index::read(folder, &cx)? } else { Vec::new() };
        Ok(Self {
            folder: folder.to_owned(),
            recorded,
            options: options.clone(),
            warnings: cx.findings().warnings(),
        })
    }

    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.list().map(|checkpoint| checkpoint.path.clone()).collect();
        paths.push(index::path_in(&self.folder));
        paths
    }

    pub(crate) fn is_in(folder: &Path) -> bool {
        index::path_in(folder).exists()
    }

    /// The checkpoints whose zips still exist, oldest first.
    pub fn list(&self) -> impl DoubleEndedIterator<Item = &Checkpoint> {
        self.recorded.iter().filter(|checkpoint| checkpoint.path.exists())
    }

    /// Lines of the index that could not be read.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Loads the newest checkpoint that is whole. The model's warnings name any newer, damaged ones.
    ///
    /// # Errors
    ///
    /// If none is whole, or a file cannot be read.
    pub fn load_newest(&self) -> Result<(Checkpoint, Model)> {
        let mut warnings = Vec::new();
        let (checkpoint, mut model) = self.newest(&mut warnings, |path| self.load_whole(path))?;

        warnings.append(&mut model.warnings);
        model.warnings = warnings;
        Ok((checkpoint, model))
    }

    fn load_whole(&self, path: &Path) -> Result<Model> {
        let model = Model::load_with(path, &self.options)?;
        if let Some(error) = model.contents.damage().next() {
            return Err(error.clone());
        }
        Ok(model)
    }

    pub(crate) fn newest<T>(
        &self,
        passed_over: &mut Vec<Warning>,
        open: impl Fn(&Path) -> Result<T>,
    ) -> Result<(Checkpoint, T)> {
        for checkpoint in self.list().rev() {
            match open(&checkpoint.path) {
                Ok(opened) => return Ok((checkpoint.clone(), opened)),
                Err(error) if error.kind() == ErrorKind::Malformed => {
                    passed_over.push(error.about("passed over").into());
                }
                Err(error) => return Err(error),
            }
        }

        let mut message = "the folder has no checkpoint that is whole".to_owned();
        if let Some(newest) = passed_over.first() {
            message = format!("{message}; the newest: {newest}");
        }
        Err(Error::new(Code::MissingEntry, message).at(&Place::file(&self.folder)))
    }

    /// Saves a model as the next checkpoint, records it under `time`, and then deletes the zips
    /// that `retention` does not keep. The folder is created if need be.
    ///
    /// # Errors
    ///
    /// If a file cannot be written or deleted.
    pub fn save(
        &mut self,
        model: &Model,
        time: SystemTime,
        retention: Retention,
    ) -> Result<Checkpoint> {
        fs::create_dir_all(&self.folder).map_err(|error| error_at(&self.folder, error))?;

        let checkpoint = self.next_checkpoint(model.configuration(), time);
        model.save(&checkpoint.path)?;
        index::write(&self.folder, self.recorded.iter().chain([&checkpoint]))?;
        self.recorded.push(checkpoint.clone());

        for (age, saved) in self.list().rev().enumerate() {
            if !retention.keeps(saved.number, age) {
                fs::remove_file(&saved.path).map_err(|error| error_at(&saved.path, error))?;
            }
        }
        Ok(checkpoint)
    }

    fn next_checkpoint(&self, configuration: &Configuration, time: SystemTime) -> Checkpoint {
        let model_type = configuration.kind().to_string();
        let path_of = |number| self.folder.join(file_name(number, &model_type));

        let last_recorded = self.recorded.iter().map(Checkpoint::number).max();
        let first_unrecorded = last_recorded.map_or(0, |last| last.saturating_add(1));
        // A zip without its line is from a save that was cut short, and may be the only copy.
        let first_free = (first_unrecorded..u32::MAX).find(|&number| !path_of(number).exists());
        let number = first_free.unwrap_or(u32::MAX);

        let since_1970 = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Checkpoint {
            number,
            milliseconds: since_1970.as_millis() as u64,
            iteration: configuration.iteration().unwrap_or(0),
            epoch: configuration.epoch().unwrap_or(0),
            path: path_of(number),
            model_type,
        }
    }
}

fn error_at(path: &Path, error: io::Error) -> Error {
    Error::from(error).at(&Place::file(path))
}
