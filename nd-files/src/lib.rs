#![doc = include_str!("../README.md")]

mod batches;
mod convert;
mod diff;
mod document;
mod format;
mod jobs;
mod non_finite;
mod output;
mod statistics;
mod table;
mod validate;
mod vectors;
mod walk;

pub use nd_core::{
    self, Array, ArrayView, ArrayViewMut, Code, DType, Error, ErrorKind, Limit, Limits, Order,
    Progress, ReadOptions, Release, Report, Result, Saved, Warning, WriteOptions, half, ndarray,
};
pub use nd_core::{Tolerance, Verdict};
pub use {nd_model_io, nd_normalize, nd_onnx, nd_serde, nd_word2vec};

pub use crate::convert::ConvertOptions;
pub use crate::diff::{Diff, TensorDiff};
pub use crate::document::{Document, OpenOptions, TensorSummary};
pub use crate::format::{Format, Kind};
#[cfg(feature = "predict")]
pub use crate::jobs::predict;
pub use crate::jobs::{
    ApplyOptions, ModelEdit, ModelPart, PackOptions, apply_normalizer, edit_model, fit_normalizer,
    pack_dataset, pack_model,
};
pub use crate::output::Output;
pub use crate::statistics::Statistics;
pub use crate::validate::{
    Expected, ValidateOptions, validate, validate_stream, validate_stream_with, validate_with,
};
pub use crate::walk::walk;
#[doc(hidden)]
pub use crate::{batches::BatchGroup, non_finite::Extent, vectors::VectorLengths};
