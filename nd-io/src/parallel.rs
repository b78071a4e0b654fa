//! Work that uses threads with the `parallel` feature, and gives the same results without it.

use nd_core::Result;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// Below this many bytes of work, starting threads costs more than it saves.
const WORTH_THREADS: u64 = 4 << 20;

/// Applies `work` to each item, on several threads if `bytes` of data make that worthwhile.
///
/// The results keep the items' order, and the error is that of the first item that failed.
pub fn map<T: Send, U: Send>(
    items: Vec<T>,
    bytes: u64,
    work: impl Fn(T) -> Result<U> + Send + Sync,
) -> Result<Vec<U>> {
    if bytes >= WORTH_THREADS && items.len() > 1 {
        #[cfg(feature = "parallel")]
        return items.into_par_iter().map(work).collect::<Vec<_>>().into_iter().collect();
    }
    items.into_iter().map(work).collect()
}
