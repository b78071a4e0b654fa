#![doc = include_str!("../README.md")]

pub mod aeron;
pub mod base64;
pub mod binary_serde;
mod codec;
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
#[cfg(feature = "pictures")]
pub mod picture;
#[cfg(feature = "safetensors")]
pub mod safetensors;
mod shape_info;
mod target;
mod verbs;

pub use nd_core::{
    self, Array, ArrayView, ArrayViewMut, Code, DType, Error, ErrorKind, Limit, Limits, Order,
    Progress, ReadOptions, Release, Report, Result, Saved, Warning, WriteOptions, half, ndarray,
};

pub use crate::named::NamedArrays;
