//! The threads that a plan runs on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};

use nd_core::Result;
use rten::{RunOptions, ThreadPool};

use super::kernel::failure;

#[derive(Clone)]
pub(crate) struct Threads(Arc<ThreadPool>);

impl Threads {
    /// A thread for each core, shared by the whole process.
    pub fn shared() -> Self {
        // Rayon takes 0 to mean its default.
        static SHARED: LazyLock<Threads> = LazyLock::new(|| Threads::new(0));
        SHARED.clone()
    }

    pub fn new(count: usize) -> Self {
        Self(Arc::new(ThreadPool::with_num_threads(count)))
    }

    /// Runs a job on these threads, and turns a panic within rten into an error.
    pub fn run<T: Send>(&self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.0.run(job)));
        outcome.unwrap_or_else(|_| Err(failure("it gave up")))
    }

    /// Keeps rten on these threads.
    pub(super) fn run_options(&self) -> RunOptions {
        RunOptions::default().with_thread_pool(Some(self.0.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = Threads::new(1).run::<()>(|| panic!("on purpose")).unwrap_err();
        assert_eq!(error.message(), "it gave up");
    }
}
