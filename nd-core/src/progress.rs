//! Following and cancelling a long operation.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

/// A callback that follows a long operation, and can cancel it.
///
/// It receives the bytes done so far and, where that is known, their total. It may be called from
/// several threads. Returning `Break` ends the operation with
/// [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
///
/// ```
/// use std::ops::ControlFlow;
/// use std::time::{Duration, Instant};
/// use nd_core::{Progress, ReadOptions};
///
/// let deadline = Instant::now() + Duration::from_secs(5);
/// let options = ReadOptions::new().with_progress(Progress::new(move |_done, _total| {
///     if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
/// }));
/// ```
#[derive(Clone)]
pub struct Progress(Arc<Callback>);

type Callback = dyn Fn(u64, Option<u64>) -> ControlFlow<()> + Send + Sync;

impl Progress {
    /// Wraps a callback.
    pub fn new(
        callback: impl Fn(u64, Option<u64>) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(callback))
    }
}

/// Calls the callback.
pub fn report_progress(progress: &Progress, done: u64, total: Option<u64>) -> ControlFlow<()> {
    (progress.0)(done, total)
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
