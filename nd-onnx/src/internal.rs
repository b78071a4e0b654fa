//! What `nd-files` needs of this crate. It is outside the API promise, and may change in any release.

#![allow(clippy::missing_errors_doc)]

use std::path::Path;

use nd_core::{Result, WriteOptions};
use nd_io::{Blob, NewFiles, Source, Writer};
use prost::Message;

pub use crate::file::outline;
pub use crate::port::Port;
pub use crate::samediff::preview::Preview;
use crate::{Onnx, OnnxFile};

/// Whether these may be the first bytes of an ONNX file.
pub fn has_signature(head: &[u8]) -> bool {
    crate::file::has_signature(head)
}

/// Reads and checks all of an ONNX file but the values of its tensors.
pub fn open(blob: &Blob<'static>) -> Result<OnnxFile> {
    OnnxFile::of_blob(blob)
}

/// The shape that each input states.
pub fn input_shapes(file: &OnnxFile) -> Vec<Option<Vec<Option<usize>>>> {
    file.graph.input.iter().map(|input| input.dims()).collect()
}

/// Streams the initializers.
pub fn source(file: &OnnxFile) -> Box<dyn Source> {
    Box::new(file.source())
}

/// Bytes that differ whenever the nodes, the inputs or the outputs do.
pub fn graph_bytes(file: &OnnxFile) -> Vec<u8> {
    file.graph.encode_to_vec()
}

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

/// The layers or variables that the options name.
pub fn layers(options: &crate::PredictOptions) -> &[String] {
    &options.export.layers
}

/// The inputs, in the order that a prediction takes them.
#[cfg(feature = "predict")]
pub fn inputs(predictor: &crate::Predictor) -> &[Port] {
    predictor.inputs()
}

/// The outputs, if the predictor runs a graph and not a model.
#[cfg(feature = "predict")]
pub fn graph_outputs(predictor: &crate::Predictor) -> Option<&[Port]> {
    predictor.graph_outputs()
}

/// Fails as a prediction would on inputs of these shapes, but needs no values.
#[cfg(feature = "predict")]
pub fn check_shapes(predictor: &crate::Predictor, shapes: &[Vec<usize>]) -> Result<()> {
    predictor.check_shapes(shapes)
}

/// Whether each example of such inputs gives the same alone as among others.
#[cfg(feature = "predict")]
pub fn has_independent_examples(predictor: &crate::Predictor, shapes: &[Vec<usize>]) -> bool {
    predictor.suitable_batch_size(shapes).is_some()
}

/// Fails unless inputs and masks of these shapes fit the model. The masks go by position.
#[cfg(feature = "predict")]
pub fn review_masks(
    predictor: &crate::Predictor,
    inputs: &[Vec<usize>],
    features_masks: &std::collections::BTreeMap<usize, Vec<usize>>,
    labels_masks: &std::collections::BTreeMap<usize, Vec<usize>>,
) -> Result<nd_model_io::internal::network::Review> {
    predictor.review_masks(inputs, features_masks, labels_masks)
}

/// The batch size that the options set.
#[cfg(feature = "predict")]
pub fn chosen_batch_size(predictor: &crate::Predictor) -> Option<usize> {
    predictor.chosen_batch_size()
}

/// Whether the predictor was made so that it takes masks.
#[cfg(feature = "predict")]
pub fn takes_masks(predictor: &crate::Predictor) -> bool {
    predictor.takes_masks()
}

/// Whether an input of this shape has steps.
#[cfg(feature = "predict")]
pub fn is_sequence(predictor: &crate::Predictor, input: usize, shape: &[usize]) -> bool {
    predictor.is_sequence(input, shape.len())
}
