//! Running a model on documents, a batch at a time.

mod arriving;
mod feed;
mod fit;
mod inputs;
mod job;
mod padded_steps;
mod padding;
mod results;
mod steps;
mod supply;

use nd_core::Result;
use nd_onnx::PredictOptions;

pub use self::arriving::predict_arriving;
pub(super) use self::inputs::Labels;
pub(super) use self::job::{Job, Outcome};
pub use self::padded_steps::PaddedSteps;
pub use self::steps::{Steps, predict_steps};
use crate::Document;

/// Runs a model, and gives what DL4J's `output()` does as the tensors `output_0`, `output_1` and so on.
///
/// The model is a zip, a SameDiff graph or an ONNX graph. An array or a table is one input. A data set, or a folder of them, gives its features and
/// its masks, and a file of several arrays gives all: by name if they have the names of the model's
/// inputs. An array may also be one example without the batch's axis.
///
/// The examples are read and run in [batches](PredictOptions::with_batch_size), and long results
/// wait in a temporary file. The result's [warnings](Document::warnings) are those of the prediction.
///
/// # Errors
///
/// If a file cannot be read, the model cannot be exported or run, or the inputs do not fit it.
pub fn predict(
    model: &Document,
    inputs: &[Document],
    options: &PredictOptions,
) -> Result<Document> {
    predict_masked(model, inputs, &[], options)
}

/// Like [`predict`], with the features masks in documents of their own.
///
/// A mask that is named `INPUT` or `INPUT_mask` is that input's. Otherwise there is one for each
/// input, or they go to the inputs of sequences, in order. They replace those of a data set.
///
/// # Errors
///
/// As for [`predict`], and if a mask does not fit.
pub fn predict_masked(
    model: &Document,
    inputs: &[Document],
    masks: &[Document],
    options: &PredictOptions,
) -> Result<Document> {
    Job::new(model, options)?.run(inputs, masks)
}
