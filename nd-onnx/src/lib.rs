//! DL4J's models as ONNX graphs, which run in Rust, Python, a browser or a phone.
//!
//! ```
//! use nd_onnx::{Model, Onnx};
//!
//! # let path = nd_testkit::fixture(nd_core::Release::LATEST, "layers/lstm.zip").path;
//! let onnx = Onnx::export(&Model::load(path)?)?;
//! # let folder = tempfile::tempdir()?;
//! # let output = folder.path().join("model.onnx");
//! onnx.save(output)?;
//! # Ok::<(), nd_onnx::Error>(())
//! ```
//!
//! The graph takes and returns the arrays that DL4J's `output()` does, as `float32`, and computes
//! what the release that wrote the model did. With the feature `predict`, a `Predictor` runs it.

mod export;
mod graph;
mod layers;
mod normalizer;
mod obstacles;
mod onnx;
mod options;
#[cfg(feature = "predict")]
mod predict;
mod proto;

pub use nd_core::{Array, ArrayView, Error, ErrorKind, Result, Saved, Warning, ndarray};
pub use nd_model_io::Model;

pub use crate::onnx::Onnx;
pub use crate::options::ExportOptions;
#[cfg(feature = "predict")]
pub use crate::predict::Predictor;
