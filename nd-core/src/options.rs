//! The options that reading and writing have in every format.

use std::num::NonZeroUsize;

use crate::{DType, Limits, Progress, Release};

/// Options for loading and reading, the same for every format.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    dtype: Option<DType>,
    written_by: Option<Release>,
    limits: Limits,
    progress: Option<Progress>,
}

impl ReadOptions {
    /// The defaults: values as they are stored, and the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Casts values as they are read, by the rules of [`ArrayView::cast`](crate::ArrayView::cast).
    #[must_use]
    pub fn with_dtype(self, dtype: impl Into<Option<DType>>) -> Self {
        Self { dtype: dtype.into(), ..self }
    }

    /// Names the release that wrote the input, for the rare file that can be read in two ways.
    #[must_use]
    pub fn with_written_by(self, release: impl Into<Option<Release>>) -> Self {
        Self { written_by: release.into(), ..self }
    }

    /// Sets the limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Reports the bytes of input that have been read.
    #[must_use]
    pub fn with_progress(self, progress: impl Into<Option<Progress>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// The element type to cast to, if any.
    pub fn dtype(&self) -> Option<DType> {
        self.dtype
    }

    /// The release that is said to have written the input, if any.
    pub fn written_by(&self) -> Option<Release> {
        self.written_by
    }

    /// The limits.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The progress callback, if any.
    pub fn progress(&self) -> Option<&Progress> {
        self.progress.as_ref()
    }
}

/// Options for saving and writing, the same for every format.
#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    release: Option<Release>,
    batch_size: Option<NonZeroUsize>,
    progress: Option<Progress>,
}

impl WriteOptions {
    /// The defaults: what was loaded keeps its form, and what is new suits [`Release::LATEST`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes the form that this release of DL4J loads.
    #[must_use]
    pub fn with_release(self, release: impl Into<Option<Release>>) -> Self {
        Self { release: release.into(), ..self }
    }

    /// Says how many examples make a batch in training, for a model that is converted to a release.
    ///
    /// Releases before 1.0.0-beta3 divide by that number elsewhere than later ones, so only with it
    /// can most of their models train on as they did. It changes no prediction.
    #[must_use]
    pub fn with_batch_size(self, batch_size: impl Into<Option<NonZeroUsize>>) -> Self {
        Self { batch_size: batch_size.into(), ..self }
    }

    /// Reports the bytes of output that have been written.
    #[must_use]
    pub fn with_progress(self, progress: impl Into<Option<Progress>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// The size of a model's training batches, if it was given.
    pub fn batch_size(&self) -> Option<NonZeroUsize> {
        self.batch_size
    }

    /// The release to write for, if one was named.
    pub fn release(&self) -> Option<Release> {
        self.release
    }

    /// The progress callback, if any.
    pub fn progress(&self) -> Option<&Progress> {
        self.progress.as_ref()
    }
}
