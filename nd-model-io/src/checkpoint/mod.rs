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

mod folder;
mod index;
mod retention;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use self::folder::Checkpoints;
pub use self::retention::Retention;

/// One saved model in a folder of checkpoints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    number: u32,
    milliseconds: u64,
    iteration: u64,
    epoch: u64,
    model_type: String,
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
}

fn file_name(number: u32, model_type: &str) -> String {
    format!("checkpoint_{number}_{model_type}.zip")
}
