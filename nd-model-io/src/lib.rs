#![doc = include_str!("../README.md")]
//!
//! # Overview
//!
//! A [`Model`] is a plain value with everything loaded. A [`ModelArchive`] keeps the zip open, reads
//! entries on demand, and copies the untouched ones without inflating them.
//! SameDiff, DL4J's other kind of network, has [a module of its own](samediff).

mod archive;
pub mod checkpoint;
mod config;
mod container;
mod contents;
mod entry_names;
mod flat;
#[doc(hidden)]
pub mod internal;
mod json;
mod model;
mod network;
mod options;
mod params;
mod retarget;
pub mod samediff;
mod source;
mod training;
mod updater;
mod validate;
mod weights;
mod wording;

pub use nd_core::{
    self, Array, ArrayView, ArrayViewMut, Code, DType, Error, ErrorKind, Limit, Limits, Order,
    Progress, ReadOptions, Release, Report, Result, Saved, Warning, WriteOptions, half, ndarray,
};
pub use nd_normalize::{self, Normalizer};

pub use crate::archive::ModelArchive;
pub use crate::config::{Configuration, Input, Layer};
pub use crate::model::Model;
pub use crate::network::NetworkKind;
pub use crate::options::SaveOptions;
pub use crate::params::Parameter;
