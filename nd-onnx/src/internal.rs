//! What `nd-files` needs of this crate. It is outside the API promise, and may change in any release.

#![allow(clippy::missing_errors_doc)]

use std::path::Path;

use nd_core::{Result, WriteOptions};
use nd_io::{NewFiles, Writer};

use crate::Onnx;

/// Writes the weights of the graph at `path`, if they need a file of their own.
pub fn add_data_file(
    onnx: &Onnx,
    files: &mut NewFiles,
    path: &Path,
    options: &WriteOptions,
) -> Result<()> {
    onnx.add_data_file(files, path, options)
}

/// Writes the graph alone. `path` is where `out` leads.
pub fn encode(onnx: &Onnx, out: &mut Writer<'_>, path: Option<&Path>) -> Result<()> {
    onnx.encode(out, path)
}

/// Fails as a prediction would on inputs of these shapes, but needs no values.
#[cfg(feature = "predict")]
pub fn check_shapes(predictor: &crate::Predictor, shapes: &[Vec<usize>]) -> Result<()> {
    predictor.check_shapes(shapes)
}

/// Whether each example of such inputs gives the same alone as among others.
#[cfg(feature = "predict")]
pub fn has_independent_examples(predictor: &crate::Predictor, shapes: &[Vec<usize>]) -> bool {
    predictor.has_independent_examples(shapes)
}
