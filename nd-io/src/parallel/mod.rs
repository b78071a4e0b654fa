//! Work that uses threads with the `parallel` feature, and gives the same results without it.

mod pipeline;

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::available_parallelism;

use nd_core::Result;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

pub use self::pipeline::Pipeline;

/// Below this many bytes of work, starting threads costs more than it saves.
pub const WORTH_THREADS: u64 = 4 << 20;

static THREAD_LIMIT: OnceLock<NonZeroUsize> = OnceLock::new();

/// Limits the threads of the whole process. A front end calls it once, before any work.
pub fn limit_threads(most: NonZeroUsize) {
    THREAD_LIMIT.get_or_init(|| most.min(available_parallelism().unwrap_or(most)));
}

static FORKS: AtomicU32 = AtomicU32::new(0);

/// A front end calls this in the child of a `fork`, where no thread of any earlier pool exists.
pub fn note_fork() {
    FORKS.fetch_add(1, Relaxed);
}

/// How many forks lie behind this process. A pool is of use only while that stays the same.
pub fn forks() -> u32 {
    FORKS.load(Relaxed)
}

/// Applies `work` to each item, on several threads if `bytes` of data make that worthwhile.
///
/// The results keep the items' order, and the error is that of the first item that failed.
pub fn map<T: Send, U: Send>(
    items: Vec<T>,
    bytes: u64,
    work: impl Fn(T) -> Result<U> + Send + Sync,
) -> Result<Vec<U>> {
    if items.len() > 1 && uses_threads(bytes) {
        #[cfg(feature = "parallel")]
        return items.into_par_iter().map(work).collect::<Vec<_>>().into_iter().collect();
    }
    items.into_iter().map(work).collect()
}

/// How many threads can work on so many bytes beside the caller's. One alone does not count.
fn threads_for(bytes: u64) -> usize {
    if uses_threads(bytes) {
        #[cfg(feature = "parallel")]
        return Some(rayon::current_num_threads()).filter(|&count| count > 1).unwrap_or(0);
    }
    0
}

#[cfg(feature = "parallel")]
fn uses_threads(bytes: u64) -> bool {
    bytes >= WORTH_THREADS && (rayon::current_thread_index().is_some() || has_global_pool())
}

/// Whether Rayon's global pool can be used. The first call starts it, within the limit.
///
/// Rayon would panic where the system refuses it threads, and wait for ever for those that a
/// `fork` left behind. It cannot start that pool a second time.
#[cfg(feature = "parallel")]
pub fn has_global_pool() -> bool {
    use std::error::Error;
    use std::sync::LazyLock;

    static FORKS_AT_START: LazyLock<Option<u32>> = LazyLock::new(|| {
        // Rayon takes 0 to mean its default.
        let count = THREAD_LIMIT.get().map_or(0, |limit| limit.get());
        match rayon::ThreadPoolBuilder::new().num_threads(count).build_global() {
            // An error without a cause only says that the pool is running already.
            Err(error) if error.source().is_some() => None,
            _ => Some(forks()),
        }
    });
    *FORKS_AT_START == Some(forks())
}

#[cfg(not(feature = "parallel"))]
fn uses_threads(_: u64) -> bool {
    false
}
