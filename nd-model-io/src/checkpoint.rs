//! The folders of DL4J's `CheckpointListener`.
//!
//! ```no_run
//! use std::time::SystemTime;
//! use nd_model_io::checkpoint::{Checkpoints, Retention};
//!
//! let mut folder = Checkpoints::open("checkpoints")?;
//! let (_, mut model) = folder.load_newest()?;
//! model.param_mut("0_b")?.into_typed::<f32>()?.fill(0.0);
//! folder.save(&model, SystemTime::now(), Retention::last(3))?;
//! # Ok::<(), nd_model_io::Error>(())
//! ```

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use nd_core::{Code, Error, ErrorKind, Place, ReadOptions, Result, Warning, WriteOptions};
use nd_io::{Blob, Context, Lines};

use crate::Model;

const INDEX: &str = "checkpointInfo.txt";
const HEADER: &str = "checkpointNum,timestamp,iteration,epoch,modelType,filename";
const MODEL_TYPES: [&str; 3] = ["MultiLayerNetwork", "ComputationGraph", "Model"];

/// One saved model in a folder of checkpoints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    number: u32,
    milliseconds: u64,
    iteration: u64,
    epoch: u64,
    model_type: &'static str,
    path: PathBuf,
}

impl Checkpoint {
    /// The number, from 0.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// When it was saved.
    pub fn time(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(self.milliseconds)
    }

    /// The number of batches trained on by then.
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// The number of epochs trained for by then.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The model's zip.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's name is made from the number, so that no text from the index becomes a path.
    fn parse(line: &str, folder: &Path) -> Option<Self> {
        let [number, milliseconds, iteration, epoch, model_type, name] =
            *line.split(',').map(str::trim).collect::<Vec<_>>()
        else {
            return None;
        };
        let (number, model_type) =
            (number.parse().ok()?, *MODEL_TYPES.iter().find(|&&known| known == model_type)?);
        let milliseconds =
            milliseconds.parse().ok().filter(|&milliseconds| milliseconds < 1 << 48)?;
        let path = (name == file_name(number, model_type)).then(|| folder.join(name))?;
        Some(Self {
            number,
            milliseconds,
            iteration: iteration.parse().ok()?,
            epoch: epoch.parse().ok()?,
            model_type,
            path,
        })
    }
}

fn file_name(number: u32, model_type: &str) -> String {
    format!("checkpoint_{number}_{model_type}.zip")
}

/// Which checkpoints to keep when another is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retention {
    last: usize,
    every: Option<u32>,
}

impl Retention {
    /// Keeps them all.
    pub const ALL: Self = Self { last: usize::MAX, every: None };

    /// Keeps the newest `count`, and at least the one just saved.
    pub fn last(count: usize) -> Self {
        Self { last: count.max(1), every: None }
    }

    /// Also keeps every `n`th, as DL4J's `keepLastAndEvery` does: the numbers `n - 1`, `2n - 1` and so on.
    #[must_use]
    pub fn and_every(self, n: u32) -> Self {
        Self { every: Some(n), ..self }
    }
}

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
        let (folder, cx, mut recorded) =
            (folder.as_ref(), Context::reading(options).detached(), Vec::new());
        if Self::is_in(folder) {
            let mut lines = Lines::new(Blob::open(&folder.join(INDEX), &cx)?.reader().text(None));
            while lines.advance()? {
                let line = String::from_utf8_lossy(lines.current());
                match Checkpoint::parse(&line, folder) {
                    Some(checkpoint) => recorded.push(checkpoint),
                    None if line.trim().is_empty() || line.trim() == HEADER => {}
                    None => cx.findings().warn(Warning::new(
                        Code::Structure,
                        lines.here(),
                        format!("passed over, as it is not {HEADER}"),
                    )),
                }
            }
        }
        Ok(Self {
            folder: folder.to_owned(),
            recorded,
            options: options.clone(),
            warnings: cx.findings().warnings(),
        })
    }

    /// The index and the checkpoints.
    #[doc(hidden)]
    pub fn files(&self) -> Vec<PathBuf> {
        let checkpoints = self.list().map(|checkpoint| checkpoint.path.clone());
        checkpoints.chain([self.folder.join(INDEX)]).collect()
    }

    #[doc(hidden)]
    pub fn is_in(folder: &Path) -> bool {
        folder.join(INDEX).exists()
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
        let mut passed_over = Vec::new();
        let (checkpoint, mut model) = self.newest(&mut passed_over, |path| {
            let model = Model::load_with(path, &self.options)?;
            model.contents.check_loaded().map(|()| model)
        })?;
        model.warnings.splice(..0, passed_over);
        Ok((checkpoint, model))
    }

    /// The newest checkpoint that `open` does not find malformed.
    #[doc(hidden)]
    pub fn newest<T>(
        &self,
        passed_over: &mut Vec<Warning>,
        open: impl Fn(&Path) -> Result<T>,
    ) -> Result<(Checkpoint, T)> {
        for checkpoint in self.list().rev() {
            match open(&checkpoint.path) {
                Err(error) if error.kind() == ErrorKind::Malformed => {
                    passed_over.push(error.about("passed over").into())
                }
                outcome => return outcome.map(|opened| (checkpoint.clone(), opened)),
            }
        }
        let cause =
            passed_over.first().map(|newest| format!("; the newest: {newest}")).unwrap_or_default();
        Err(Error::new(
            Code::MissingEntry,
            format!("the folder has no checkpoint that is whole{cause}"),
        )
        .at(&Place::file(&self.folder)))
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
        let at = |path: &Path| {
            let place = Place::file(path);
            move |error: io::Error| Error::from(error).at(&place)
        };
        fs::create_dir_all(&self.folder).map_err(at(&self.folder))?;
        let configuration = model.configuration();
        let model_type =
            MODEL_TYPES[usize::from(configuration.kind() == crate::NetworkKind::ComputationGraph)];
        let first_free =
            self.recorded.iter().map(|old| old.number.saturating_add(1)).max().unwrap_or(0);
        // A zip without its line is from a save that was cut short, and may be the only copy.
        let number = (first_free..u32::MAX)
            .find(|&number| !self.folder.join(file_name(number, model_type)).exists())
            .unwrap_or(u32::MAX);
        let (iteration, epoch) =
            (configuration.iteration().unwrap_or(0), configuration.epoch().unwrap_or(0));
        let milliseconds =
            time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        let checkpoint = Checkpoint {
            number,
            milliseconds,
            iteration,
            epoch,
            model_type,
            path: self.folder.join(file_name(number, model_type)),
        };
        model.save(&checkpoint.path)?;

        let mut index = format!("{HEADER}\n");
        for Checkpoint { number, milliseconds, iteration, epoch, model_type, .. } in
            self.recorded.iter().chain([&checkpoint])
        {
            let _ = writeln!(
                index,
                "{number},{milliseconds},{iteration},{epoch},{model_type},{}",
                file_name(*number, model_type)
            );
        }
        nd_io::save(&self.folder.join(INDEX), &WriteOptions::new(), |out| out.put(index))?;
        self.recorded.push(checkpoint.clone());

        let is_milestone = |old: &&Checkpoint| {
            retention.every.is_some_and(|every| {
                old.number > 0 && old.number.wrapping_add(1).checked_rem(every) == Some(0)
            })
        };
        for old in self.list().rev().skip(retention.last).filter(|old| !is_milestone(old)) {
            fs::remove_file(&old.path).map_err(at(&old.path))?;
        }
        Ok(checkpoint)
    }
}
