//! How a model is saved.

use nd_core::WriteOptions;

/// Options for saving a model.
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    pub(crate) write: WriteOptions,
    pub(crate) state: UpdaterState,
}

/// Whether the updater's state goes along with the parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpdaterState {
    /// It does, if there is any.
    #[default]
    Included,
    /// It is left out.
    Omitted,
}

impl SaveOptions {
    /// The defaults: every entry is kept, in the form in which it was loaded.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out the updater state, which only further training needs.
    #[must_use]
    pub fn without_updater(self) -> Self {
        Self { state: UpdaterState::Omitted, ..self }
    }

    /// Sets the release and the progress callback.
    ///
    /// The model is converted so that the release loads it and computes what its writer did. That
    /// works for 1.0.0-beta7 and later; an older release can only be the model's own.
    /// [`Saved::changes`](crate::Saved::changes) lists what had to change, and the warnings say
    /// where training will differ, which [`WriteOptions::with_batch_size`] mostly prevents.
    #[must_use]
    pub fn with_write_options(self, write: WriteOptions) -> Self {
        Self { write, ..self }
    }
}
