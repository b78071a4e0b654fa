//! Allocation that fails with an error instead of aborting.

#![allow(clippy::missing_errors_doc, reason = "only the nd crates see these items")]

use std::cell::Cell;

use bytemuck::Zeroable;

use crate::{Code, Error, Result};

thread_local! {
    static IS_FALLIBLE: Cell<bool> = const { Cell::new(false) };
}

/// Runs an allocation whose failure the caller turns into an error.
pub fn fallibly<T>(allocate: impl FnOnce() -> T) -> T {
    IS_FALLIBLE.set(true);
    let outcome = allocate();
    IS_FALLIBLE.set(false);
    outcome
}

/// Tells a global allocator whether a failure now would become an error, and not an abort.
pub fn is_fallible() -> bool {
    IS_FALLIBLE.get()
}

/// A vector of zeros, backed by huge pages where it is large and the system offers them.
pub fn zeroed_vec<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let mut values =
        fallibly(|| bytemuck::try_zeroed_vec(len)).map_err(|()| out_of_memory::<T>(len))?;
    advise_huge_pages(&mut values);
    Ok(values)
}

/// An empty vector with room for `len` items, which is resident only as far as it gets filled.
pub fn roomy_vec<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let mut values = zeroed_vec(len)?;
    values.clear();
    Ok(values)
}

/// Makes room for `additional` more items.
pub fn reserve<T>(values: &mut Vec<T>, additional: usize) -> Result<()> {
    fallibly(|| values.try_reserve(additional))
        .map_err(|_| out_of_memory::<T>(values.len().saturating_add(additional)))
}

/// The error for `len` items that could not be allocated.
pub fn out_of_memory<T>(len: usize) -> Error {
    let bytes = len as u128 * size_of::<T>() as u128;
    Error::new(Code::Memory, format!("cannot allocate {bytes} bytes of memory"))
}

/// Filling a large array is bound by page faults, and huge pages need 512 times fewer.
#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn advise_huge_pages<T>(values: &mut [T]) {
    use rustix::mm::{Advice, madvise};

    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let len = size_of_val(values).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies inside `values`, which is borrowed exclusively, and this advice
        // changes how pages are backed, not what they hold. A refusal only costs speed.
        let _ = unsafe { madvise(start.add(skipped).cast(), len, Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_: &mut [T]) {}
