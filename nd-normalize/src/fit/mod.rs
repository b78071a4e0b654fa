//! Fitting statistics to batches, in constant memory.

pub(crate) mod fitter;
mod pool;
mod state;
mod summary;
mod wide;

pub use self::fitter::Fitter;
