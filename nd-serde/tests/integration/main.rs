//! Tests through the crate's interface.

#![allow(clippy::unwrap_used)]

mod datasets;
mod folders;
mod formats;
mod numpy;
#[cfg(feature = "pictures")]
mod pictures;
mod records;
mod tables;
