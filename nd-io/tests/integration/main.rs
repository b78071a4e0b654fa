//! Tests through the crate's interface.

#![allow(clippy::unwrap_used)]

mod java_streams;
mod saving;
mod zips;
