//! Tests through the crate's interface.

#![allow(clippy::unwrap_used)]

mod casts;
mod comparison;
mod layout;
