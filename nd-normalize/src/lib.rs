//! DL4J's normalizers: fit them, apply them exactly as DL4J does, and read and write their files.
//!
//! ```
//! use nd_normalize::{Fitter, Normalizer, Scheme, ndarray::array};
//!
//! let mut fitter = Fitter::new(Scheme::standardize());
//! fitter.add_features(&array![[1.0_f32, 10.0], [3.0, 30.0]])?;
//! let mut bytes = Vec::new();
//! fitter.finish()?.write(&mut bytes)?;
//!
//! let normalizer = Normalizer::read(bytes.as_slice())?;
//! let mut request = array![4.0_f32, 20.0];
//! normalizer.transform_features(&mut request)?;
//! assert_eq!(request, array![2.0, 0.0]);
//! # Ok::<(), nd_normalize::Error>(())
//! ```
//!
//! Axis 1 holds the features, whatever the rank; a vector is one row.

mod apply;
mod arithmetic;
mod file;
mod fit;
mod named;
mod normalizer;
mod scaling;
mod scheme;
mod statistics;

pub use nd_core::{
    Array, ArrayView, ArrayViewMut, DType, Error, ErrorKind, ReadOptions, Release, Report, Result,
    Saved, Warning, WriteOptions, ndarray,
};
pub use nd_serde::dataset::{self, DataSet};
pub use nd_serde::multi_dataset::{self, MultiDataSet};

pub use crate::apply::Batch;
#[doc(hidden)]
pub use crate::file::has_magic;
pub use crate::fit::Fitter;
pub use crate::normalizer::{Kind, Normalizer};
pub use crate::scaling::Scaling;
pub use crate::scheme::{Method, Scheme, Strategy};
pub use crate::statistics::Statistics;

/// The floor of a deviation, and of the width of a range.
const EPSILON: f64 = 1e-5;
