//! The threads that a plan runs on.

use std::any::Any;
use std::mem;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::available_parallelism;

use nd_core::Result;
use nd_io::parallel::forks;
use rten::{RunOptions, ThreadPool};

use super::failure;

#[derive(Clone)]
pub(crate) struct Threads {
    pool: Arc<Pool>,
    count: usize,
}

/// The threads of one process. The child of a `fork` has none of them, and starts its own.
struct Pool {
    threads: Arc<ThreadPool>,
    forks_at_start: u32,
    of_child: OnceLock<Box<Pool>>,
}

impl Threads {
    /// With no limit, these are a thread for each core, which the whole process shares.
    pub fn at_most(limit: Option<NonZero<usize>>) -> Self {
        // Rayon takes 0 to mean its default.
        static SHARED: LazyLock<Threads> = LazyLock::new(|| Threads::start(0));

        let Some(limit) = limit else { return SHARED.clone() };
        let cores = available_parallelism().unwrap_or(limit);
        Self::start(limit.min(cores).get())
    }

    fn start(count: usize) -> Self {
        let pool = Pool::start(count);
        Self { count: pool.threads.run(rayon::current_num_threads), pool: Arc::new(pool) }
    }

    fn current(&self) -> &Arc<ThreadPool> {
        let mut pool = &*self.pool;
        while pool.is_left_behind() {
            pool = pool.of_child.get_or_init(|| Box::new(Pool::start(self.count)));
        }
        &pool.threads
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Runs a job on these threads, [`guarded`].
    pub fn run<T: Send>(&self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        guarded(|| self.current().run(job))
    }

    /// Keeps rten on these threads.
    pub(super) fn run_options(&self) -> RunOptions {
        RunOptions::default().with_thread_pool(Some(self.current().clone()))
    }
}

impl Pool {
    fn start(count: usize) -> Self {
        let threads = Arc::new(ThreadPool::with_num_threads(count));
        Self { threads, forks_at_start: forks(), of_child: OnceLock::new() }
    }

    fn is_left_behind(&self) -> bool {
        self.forks_at_start != forks()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Stopping the threads takes locks that they may have held at the fork.
        if self.is_left_behind() {
            mem::forget(self.threads.clone());
        }
    }
}

/// Turns a panic within rten into an error.
pub(super) fn guarded<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(job));
    outcome.unwrap_or_else(|panic| Err(failure(format!("it gave up: {}", message(&*panic)))))
}

fn message(panic: &dyn Any) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let text = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
    text.and_then(|text| text.lines().next()).unwrap_or("no reason given")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = Threads::at_most(None).run::<()>(|| panic!("on purpose")).unwrap_err();
        assert_eq!(error.message(), "it gave up: on purpose");
    }

    /// The command tells by this name which panics not to print.
    #[test]
    fn the_threads_are_named_after_rten() {
        let name = || Ok(std::thread::current().name().unwrap().to_owned());
        assert!(Threads::at_most(None).run(name).unwrap().starts_with("rten-"));
    }

    #[test]
    fn a_limit_holds_within_a_job() {
        let threads = Threads::at_most(NonZero::new(1));
        assert_eq!(threads.run(|| Ok(rayon::current_num_threads())).unwrap(), 1);
    }
}
