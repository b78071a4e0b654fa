//! Any file of Deeplearning4j, whatever its format: what it is, what is in it, how it differs from
//! another, and the same in another format.
//!
//! Every file is some named tensors and a description. Its content decides its format, never its name.
//!
//! ```
//! use nd_files::{ConvertOptions, Document, Format, Kind, OpenOptions, Output, Tolerance};
//!
//! let table = Document::read("x,y\n1,2\n3,4\n".as_bytes(), &OpenOptions::new())?;
//! assert_eq!((table.kind(), table.format()), (Kind::Array, Format::Csv));
//!
//! let mut npy = Vec::new();
//! table.convert(Output::stream(&mut npy), &ConvertOptions::new().with_format(Format::Npy))?;
//! assert!(table.diff(&Document::read(npy.as_slice(), &OpenOptions::new())?, Tolerance::EXACT)?.is_equal());
//! # Ok::<(), nd_files::Error>(())
//! ```

mod convert;
mod diff;
mod document;
mod format;
mod jobs;
mod output;
mod statistics;
mod validate;
mod vectors;
mod walk;

pub use nd_core::{
    Array, Code, DType, Error, ErrorKind, Issue, Limit, Limits, Progress, ReadOptions, Release,
    ReleaseRange, Report, Result, Saved, Severity, Tolerance, Verdict, Warning, WriteOptions,
};
pub use {nd_core, nd_model_io, nd_normalize, nd_onnx, nd_serde, nd_word2vec};

pub use crate::convert::ConvertOptions;
pub use crate::diff::{Diff, TensorDiff};
pub use crate::document::{Document, OpenOptions, TensorSummary};
pub use crate::format::{Format, Kind};
#[cfg(feature = "predict")]
pub use crate::jobs::predict;
pub use crate::jobs::{
    ApplyOptions, ModelEdit, PackOptions, apply_normalizer, edit_model, fit_normalizer,
    pack_dataset, pack_model,
};
pub use crate::output::Output;
pub use crate::statistics::Statistics;
pub use crate::validate::{Expected, ValidateOptions, validate, validate_stream};
pub use crate::walk::walk;
