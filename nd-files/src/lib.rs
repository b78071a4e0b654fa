#![doc = include_str!("../README.md")]

mod class_names;
mod codec;
mod conversion;
mod convert;
mod describe;
mod detect;
mod diff;
mod digest;
mod document;
mod facts;
mod foreign;
mod format;
mod inputs;
#[doc(hidden)]
pub mod internal;
mod jobs;
mod json;
mod kinds;
mod open;
mod options;
mod output;
mod scores;
mod statistics;
mod top;
mod validate;
mod values;
mod walk;
mod wording;

pub use nd_core::{
    self, Array, ArrayView, ArrayViewMut, Code, DType, Error, ErrorKind, Limit, Limits, Order,
    Progress, ReadOptions, Release, Report, Result, Saved, Warning, WriteOptions, half, ndarray,
};
pub use nd_core::{Tolerance, Verdict};
pub use {nd_model_io, nd_normalize, nd_onnx, nd_serde, nd_word2vec};

pub use crate::class_names::ClassNames;
pub use crate::describe::{DescribeOptions, Description};
pub use crate::diff::{Diff, TensorDiff};
pub use crate::document::{Document, TensorSummary};
pub use crate::format::{Format, Kind};
pub use crate::jobs::{
    ApplyOptions, ModelEdit, ModelPart, PackOptions, apply_normalizer, edit_model, fit_normalizer,
    pack_dataset, pack_document, pack_model,
};
#[cfg(feature = "predict")]
pub use crate::jobs::{Steps, evaluate, predict, predict_masked, predict_steps};
pub use crate::options::{ConvertOptions, EvaluateOptions, OpenOptions, SequenceOptions};
pub use crate::output::Output;
pub use crate::scores::{
    ClassScores, ClassifierScores, ColumnScores, Evaluation, RegressionScores, Scores, Task,
};
pub use crate::statistics::Statistics;
pub use crate::top::{Guess, top_classes};
pub use crate::validate::{
    Expected, ValidateOptions, validate, validate_stream, validate_stream_with, validate_with,
};
pub use crate::walk::walk;
