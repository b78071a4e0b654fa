use nd_core::{Progress, Release, WriteOptions};

/// Options for saving a model.
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    pub(crate) write: WriteOptions,
    pub(crate) omits_updater: bool,
}

impl SaveOptions {
    /// The defaults: every entry is kept, in the form in which it was loaded.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out the updater state, which only further training needs.
    #[must_use]
    pub fn without_updater(self) -> Self {
        Self { omits_updater: true, ..self }
    }

    /// Converts the model so that this release loads it and computes what its writer did.
    ///
    /// That works for 1.0.0-beta7 and later; an older release can only be the model's own.
    /// [`Saved::changes`](crate::Saved::changes) lists what had to change.
    #[must_use]
    pub fn with_release(self, release: impl Into<Option<Release>>) -> Self {
        Self { write: self.write.with_release(release), ..self }
    }

    /// Reports the bytes of output that have been written.
    #[must_use]
    pub fn with_progress(self, progress: impl Into<Option<Progress>>) -> Self {
        Self { write: self.write.with_progress(progress), ..self }
    }
}

impl From<WriteOptions> for SaveOptions {
    fn from(write: WriteOptions) -> Self {
        Self { write, omits_updater: false }
    }
}
