//! Damaged files for all of nd's formats, and everything that can be done with one.
//!
//! The tests of this crate, `cargo xtask hostile` and `cargo xtask fuzz` share them.

// A helper's panic is its test's failure.
#![allow(clippy::missing_panics_doc, clippy::unwrap_used)]

mod exercise;
mod mutation;
mod target;

pub use crate::mutation::Mutator;
pub use crate::target::{TARGETS, Target};
