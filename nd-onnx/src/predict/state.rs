//! What a model's recurrent layers remember between two steps.

use std::path::Path;

use nd_core::{Array, ArrayView, Result, Saved};
use nd_serde::npz;

/// The state of a [`Session`](crate::Session), as arrays by name. An empty state stands for zeros.
///
/// Each recurrent layer has its last output as `LAYER_h`, and an LSTM also its cells as `LAYER_c`.
/// Both are `[batch, size]`. DL4J calls them `prevAct` and `prevMem`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State(Vec<(String, Array)>);

impl State {
    /// The state before the first step.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loads an npz file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is not sound.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(npz::load(path)?.into_iter().collect())
    }

    /// Saves an npz file. The file at `path` is replaced only once the new one is whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Saved> {
        npz::save(path, self.iter())
    }

    /// Whether it has no arrays.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The array of this name.
    pub fn get(&self, name: &str) -> Option<&Array> {
        self.0.iter().find(|(stored_name, _)| stored_name == name).map(|(_, array)| array)
    }

    /// Each name and array.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, ArrayView<'_>)> {
        self.0.iter().map(|(name, array)| (name.as_str(), array.view()))
    }
}

impl FromIterator<(String, Array)> for State {
    fn from_iter<I: IntoIterator<Item = (String, Array)>>(arrays: I) -> Self {
        Self(arrays.into_iter().collect())
    }
}
