#![doc = include_str!("../README.md")]

mod assembly;
mod encoding;
#[cfg(feature = "predict")]
mod engine;
mod export;
mod file;
mod graph;
#[cfg(feature = "predict")]
mod import;
#[doc(hidden)]
pub mod internal;
mod layers;
mod loan;
mod normalizer;
mod obstacles;
mod onnx;
mod options;
mod passes;
mod port;
#[cfg(feature = "predict")]
mod predict;
mod proto;
mod reading;
mod samediff;
mod signature;
mod subject;

pub use nd_core::{
    self, Array, ArrayView, ArrayViewMut, Code, DType, Error, ErrorKind, Limit, Limits, Order,
    Progress, ReadOptions, Release, Report, Result, Saved, Warning, WriteOptions, half, ndarray,
};
pub use nd_model_io::{self, Model};

pub use crate::file::OnnxFile;
#[cfg(feature = "predict")]
pub use crate::import::Imported;
pub use crate::onnx::Onnx;
pub use crate::options::{ExportOptions, ImportOptions, PredictOptions};
#[cfg(feature = "predict")]
pub use crate::predict::{Batch, Predictor, Session, State};
