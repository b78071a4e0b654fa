#![doc = include_str!("../README.md")]

mod apply;
mod arithmetic;
mod file;
mod fit;
#[doc(hidden)]
pub mod internal;
mod kind;
mod named;
mod normalizer;
mod scaling;
mod scheme;
mod spread;
mod statistics;

pub use nd_core::{
    self, Array, ArrayView, ArrayViewMut, Code, DType, Error, ErrorKind, Limit, Limits, Order,
    Progress, ReadOptions, Release, Report, Result, Saved, Warning, WriteOptions, half, ndarray,
};
pub use nd_serde;
pub use nd_serde::dataset::{self, DataSet};
pub use nd_serde::multi_dataset::{self, MultiDataSet};

pub use crate::apply::Batch;
pub use crate::fit::Fitter;
pub use crate::kind::Kind;
pub use crate::normalizer::Normalizer;
pub use crate::scaling::Scaling;
pub use crate::scheme::{Method, Scheme, Strategy};
pub use crate::statistics::Statistics;

/// The floor of a deviation, and of the width of a range.
const EPSILON: f64 = 1e-5;
