//! What the tests of the nd crates share: DL4J's fixtures with its reports on them, and arrays to test with.

// A helper's panic is its test's failure.
#![allow(clippy::missing_panics_doc, clippy::unwrap_used)]

mod arrays;
pub mod damage;
mod exports;
mod fixtures;
pub mod pictures;
mod scores;
pub mod views;

pub use crate::arrays::{assert_close, assert_same, counting, noise};
pub use crate::exports::{Export, exported, exports_folder, exports_in};
pub use crate::fixtures::{Fixture, entries, fixture, fixtures, tensors_in};
pub use crate::scores::score_differences;
