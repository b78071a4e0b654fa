use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nd_core::{
    Code, DType, Error, Limit, Limits, Place, Progress, ReadOptions, Release, Report, Result,
    Saved, Warning, WriteOptions,
};

/// A file with a fault in every row should not cost a warning for each.
const MAX_WARNINGS: usize = 100;

/// The settings and the findings of one operation. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Context(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    limits: Limits,
    release: Option<Release>,
    batch_size: Option<NonZeroUsize>,
    progress: Option<Progress>,
    is_validating: bool,
    /// The size of the largest file or stream so far, as it came from the caller.
    input_len: AtomicU64,
    done: AtomicU64,
    total: AtomicU64,
    notes: Mutex<Notes>,
}

#[derive(Debug, Default)]
struct Notes {
    warnings: Vec<Warning>,
    left_out: u64,
    changes: Vec<String>,
    faults: Vec<Error>,
    dtypes: Vec<(DType, String)>,
}

impl Shared {
    fn reading(options: &ReadOptions) -> Self {
        let (limits, release, progress) =
            (*options.limits(), options.written_by(), options.progress().cloned());
        Self { limits, release, progress, ..Self::default() }
    }
}

impl Context {
    /// A context for reading.
    pub fn reading(options: &ReadOptions) -> Self {
        Self(Arc::new(Shared::reading(options)))
    }

    /// A context for reading in which parsers also check what they have no use for.
    pub fn validating(options: &ReadOptions) -> Self {
        Self(Arc::new(Shared { is_validating: true, ..Shared::reading(options) }))
    }

    /// A context for writing.
    pub fn writing(options: &WriteOptions) -> Self {
        Self(Arc::new(Shared {
            release: options.release(),
            batch_size: options.batch_size(),
            progress: options.progress().cloned(),
            ..Shared::default()
        }))
    }

    /// The same settings for a trial whose progress and findings should not count.
    #[must_use]
    pub fn detached(&self) -> Self {
        Self(Arc::new(Shared {
            limits: self.0.limits,
            release: self.0.release,
            batch_size: self.0.batch_size,
            input_len: self.0.input_len.load(Relaxed).into(),
            ..Shared::default()
        }))
    }

    /// The limits.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// The release that the caller named: the writer of an input, or the reader of an output.
    pub fn release(&self) -> Option<Release> {
        self.0.release
    }

    /// The size of the batches that a model being written is trained on, if the caller said.
    pub fn batch_size(&self) -> Option<NonZeroUsize> {
        self.0.batch_size
    }

    /// Whether the input is read in order to check it.
    pub fn is_validating(&self) -> bool {
        self.0.is_validating
    }

    pub(crate) fn saw_input(&self, len: u64) {
        self.0.input_len.fetch_max(len, Relaxed);
    }

    /// Fails if the input is too small to be trusted with expanding to `len` bytes.
    pub(crate) fn check_ratio(&self, len: u64) -> Result<()> {
        const HARMLESS: u64 = 16 << 20;
        let ratio = if len > HARMLESS { len / self.0.input_len.load(Relaxed).max(1) } else { 0 };
        self.limits().check(
            Limit::Ratio,
            ratio,
            "the ratio of the unpacked data to the file's size",
        )
    }

    /// Starts counting progress anew, toward `total` bytes.
    pub fn begin(&self, total: u64) {
        self.0.done.store(0, Relaxed);
        self.0.total.store(total, Relaxed);
    }

    /// Reports more bytes as done, and fails if the caller cancels.
    pub fn advance(&self, bytes: u64) -> Result<()> {
        let Some(progress) = &self.0.progress else { return Ok(()) };
        let done = self.0.done.fetch_add(bytes, Relaxed) + bytes;
        let total = Some(self.0.total.load(Relaxed)).filter(|&total| total > 0);
        // Headers are read more than once, so the count can pass the total.
        if progress.report(done.min(total.unwrap_or(done)), total).is_break() {
            return Err(Error::new(Code::Cancelled, "cancelled"));
        }
        Ok(())
    }

    /// Records a warning, once however often the input is passed over.
    pub fn warn(&self, warning: Warning) {
        let mut notes = self.notes();
        if notes.warnings.contains(&warning) {
            return;
        }
        // The first of each code is always kept, since a caller may deny that code.
        let is_first = || notes.warnings.iter().all(|own| own.code() != warning.code());
        if notes.warnings.len() < MAX_WARNINGS || is_first() {
            notes.warnings.push(warning);
        } else {
            notes.left_out += 1;
        }
    }

    /// Records a warning about the operation as a whole.
    pub fn caution(&self, code: Code, message: impl Into<String>) {
        self.warn(Warning::new(code, Place::default(), message));
    }

    /// Records a change that was made on purpose.
    pub fn changed(&self, change: impl Into<String>) {
        let (change, mut notes) = (change.into(), self.notes());
        if notes.changes.last() != Some(&change) {
            notes.changes.push(change);
        }
    }

    /// The warnings so far.
    pub fn warnings(&self) -> Vec<Warning> {
        let notes = self.notes();
        let rest = (notes.left_out > 0).then(|| {
            Warning::new(
                Code::Limit,
                Place::default(),
                format!("{} more warnings are left out", notes.left_out),
            )
        });
        notes.warnings.iter().cloned().chain(rest).collect()
    }

    /// Turns the first doubt about the data into an error, for a result that cannot carry warnings.
    ///
    /// That DL4J would stumble, or that something beside the values was left behind, is no such doubt.
    pub fn deny_warnings(&self) -> Result<()> {
        let doubt = self
            .warnings()
            .into_iter()
            .find(|warning| !matches!(warning.code(), Code::Compatibility | Code::Lossy));
        doubt.map_or(Ok(()), |warning| Err(warning.into()))
    }

    /// Records the failure of one part of a validation, which goes on with the others.
    pub fn fault(&self, outcome: Result<()>) {
        let mut notes = self.notes();
        let has_room = notes.faults.len() < MAX_WARNINGS;
        notes.faults.extend(outcome.err().filter(|_| has_room));
    }

    /// Records an element type for the report of a validation.
    pub fn saw_tensor(&self, name: &str, dtype: DType) {
        let dtypes = &mut self.notes().dtypes;
        if dtypes.iter().all(|(own, _)| *own != dtype) {
            dtypes.push((dtype, name.to_owned()));
        }
    }

    /// Ends the validation of the file at `place`.
    pub fn report(
        &self,
        format: Option<&'static str>,
        place: Place,
        outcome: Result<()>,
    ) -> Report {
        self.fault(outcome);
        let (warnings, notes) = (self.warnings(), self.notes());
        let errors = notes.faults.iter().map(|fault| fault.clone().at(&place)).collect();
        Report::new(format, place, errors, warnings, notes.dtypes.clone())
    }

    pub(crate) fn saved(&self, bytes: u64) -> Saved {
        let changes = self.notes().changes.clone();
        Saved::new(bytes, changes, self.warnings())
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
