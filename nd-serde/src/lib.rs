//! ND4J's arrays and data sets, to and from bytes, with one module per format.
//!
//! Every module has the same verbs: `load` and `save` take paths, `read` and `write` take streams,
//! `validate` checks a file, and each has a `_with` form that takes options. Writers accept any `ndarray` array or view.
//!
//! ```
//! use nd_serde::{nd4j, ndarray::array};
//!
//! let mut bytes = Vec::new();
//! nd4j::write(&mut bytes, &array![[1.0_f32, 2.0], [3.0, 4.0]])?;
//!
//! let matrix = nd4j::read(bytes.as_slice())?.into_typed::<f32>()?;
//! assert_eq!(matrix[[1, 0]], 3.0);
//! # Ok::<(), nd_serde::Error>(())
//! ```

pub mod aeron;
pub mod base64;
pub mod binary_serde;
mod compression;
#[cfg(feature = "csv")]
pub mod csv;
pub mod dataset;
mod element_types;
mod examples;
pub mod folder;
#[doc(hidden)]
pub mod internal;
pub mod java;
#[cfg(feature = "json")]
pub mod json;
#[cfg(any(feature = "json", feature = "safetensors"))]
mod json_text;
pub mod kryo;
pub mod multi_dataset;
mod named;
pub mod nd4j;
pub mod nd4j_text;
pub mod npy;
pub mod npz;
mod number;
#[cfg(feature = "safetensors")]
pub mod safetensors;
mod shape_info;
mod target;
mod verbs;

pub use nd_core::{
    Array, ArrayView, DType, Error, ErrorKind, Order, ReadOptions, Release, Report, Result, Saved,
    Warning, WriteOptions, half, ndarray,
};

pub use crate::named::NamedArrays;
