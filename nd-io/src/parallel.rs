//! Work that uses threads with the `parallel` feature, and gives the same results without it.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::thread::available_parallelism;

use nd_core::Result;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// Below this many bytes of work, starting threads costs more than it saves.
pub const WORTH_THREADS: u64 = 4 << 20;

static THREAD_LIMIT: OnceLock<NonZeroUsize> = OnceLock::new();

/// Limits the threads of the whole process. A front end calls it once, before any work.
pub fn limit_threads(most: NonZeroUsize) {
    THREAD_LIMIT.get_or_init(|| most.min(available_parallelism().unwrap_or(most)));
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

/// Like [`map`], while the calling thread runs `meanwhile`, such as reading the next items.
pub fn map_beside<T: Send, U: Send, V>(
    items: Vec<T>,
    bytes: u64,
    work: impl Fn(T) -> Result<U> + Send + Sync,
    meanwhile: impl FnOnce() -> V,
) -> (Result<Vec<U>>, V) {
    #[cfg(feature = "parallel")]
    if uses_threads(bytes) {
        let mut results = Ok(Vec::new());
        let outcome = rayon::in_place_scope(|scope| {
            scope.spawn(|_| results = map(items, bytes, work));
            meanwhile()
        });
        return (results, outcome);
    }
    (map(items, bytes, work), meanwhile())
}

/// Rayon would panic where the system refuses it threads.
#[cfg(feature = "parallel")]
fn uses_threads(bytes: u64) -> bool {
    use std::error::Error;
    use std::sync::LazyLock;

    // An error without a cause only says that the pool is running already.
    static HAS_POOL: LazyLock<bool> = LazyLock::new(|| {
        // Rayon takes 0 to mean its default.
        let count = THREAD_LIMIT.get().map_or(0, |limit| limit.get());
        match rayon::ThreadPoolBuilder::new().num_threads(count).build_global() {
            Ok(()) => true,
            Err(error) => error.source().is_none(),
        }
    });
    bytes >= WORTH_THREADS && (rayon::current_thread_index().is_some() || *HAS_POOL)
}

#[cfg(not(feature = "parallel"))]
fn uses_threads(_: u64) -> bool {
    false
}
