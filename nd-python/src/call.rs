//! Work in the library: it runs without the GIL, stops on Ctrl-C, and never unwinds into Python.

use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::thread;
use std::time::Duration;

use nd_files::{Error, Progress, Warning};
use pyo3::prelude::*;

use crate::error::{Failure, Result, warn};

/// How long a signal may wait for its handler.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// What the command's main thread has, and the limits on nesting allow for.
const STACK_SIZE: usize = 8 << 20;

/// A job's way back to Python.
#[derive(Default)]
pub struct Call {
    is_cancelled: Arc<AtomicBool>,
    warnings: Mutex<Vec<Warning>>,
}

impl Call {
    /// Cancels the work once a signal's handler has raised an exception.
    pub fn progress(&self) -> Progress {
        let is_cancelled = self.is_cancelled.clone();
        Progress::new(move |_, _| {
            if is_cancelled.load(Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    /// Has each warning issued once, when the job is over.
    pub fn warn(&self, warnings: &[Warning]) {
        let mut kept = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        for warning in warnings {
            if !kept.contains(warning) {
                kept.push(warning.clone());
            }
        }
    }

    fn finish<T>(self, py: Python<'_>, outcome: Result<T>) -> Result<T> {
        warn(py, &self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner))?;
        outcome
    }
}

/// Runs a job that may take long.
///
/// It gets a thread of its own, since only Python's main thread can run the handler of a signal,
/// and the library may keep the calling thread waiting for others.
pub fn run<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&Call) -> nd_files::Result<T> + Send,
) -> Result<T> {
    let call = Call::default();
    let outcome = py.detach(|| {
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let call = &call;
            let worker = thread::Builder::new().name("nd4py".to_owned()).stack_size(STACK_SIZE);
            worker
                .spawn_scoped(scope, move || sender.send(guard(|| job(call))).is_ok())
                .map_err(Error::from)?;

            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(outcome) => return outcome,
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(Failure::of_panic(&"the work ended without a result"));
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if let Err(raised) = Python::attach(|py| py.check_signals()) {
                    call.is_cancelled.store(true, Relaxed);
                    return Err(raised.into());
                }
            }
        })
    });
    call.finish(py, outcome)
}

/// Runs a job on this thread, for one that is soon over or cannot be cancelled.
pub fn run_briefly<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> nd_files::Result<T> + Send,
) -> Result<T> {
    py.detach(|| guard(job))
}

/// Turns a panic into an exception.
pub fn guard<T>(job: impl FnOnce() -> nd_files::Result<T>) -> Result<T> {
    // The exception has the message, and a library prints nothing. The hook is this module's alone.
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| panic::set_hook(Box::new(|_| {})));

    match catch_unwind(AssertUnwindSafe(job)) {
        Ok(outcome) => Ok(outcome?),
        Err(panic) => Err(Failure::of_panic(&*panic)),
    }
}

/// The package has this called in the child of every `fork`.
#[pyfunction]
pub fn note_fork() {
    nd_io::parallel::note_fork();
}
