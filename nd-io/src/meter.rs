//! Counting the bytes that are done, for the caller's progress callback.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use nd_core::internal::report_progress;
use nd_core::{Code, Error, Progress, Result};

/// The progress of one operation, to which any thread can add.
#[derive(Debug, Default)]
pub struct Meter {
    progress: Option<Progress>,
    done: AtomicU64,
    /// 0 if it is not known.
    total: AtomicU64,
}

impl Meter {
    /// A meter at 0, which reports to `progress`.
    pub fn new(progress: Option<&Progress>) -> Self {
        Self { progress: progress.cloned(), ..Self::default() }
    }

    /// Starts counting anew, toward `total` bytes.
    pub fn begin(&self, total: u64) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    /// Reports more bytes as done, and fails if the caller cancels.
    pub fn advance(&self, bytes: u64) -> Result<()> {
        let Some(progress) = &self.progress else { return Ok(()) };
        let done = self.done.fetch_add(bytes, Relaxed) + bytes;
        let total = Some(self.total.load(Relaxed)).filter(|&total| total > 0);
        // Headers are read more than once, so the count can pass the total.
        let done = done.min(total.unwrap_or(done));
        if report_progress(progress, done, total).is_break() {
            return Err(Error::new(Code::Cancelled, "cancelled"));
        }
        Ok(())
    }
}
