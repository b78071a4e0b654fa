//! Running a model or a graph: from a caller's arrays, through the engine, to arrays.

mod batch;
mod graph;
mod inputs;
mod network;
mod pieces;
mod plans;
mod schedule;
mod session;
mod state;

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use nd_core::{Array, ArrayView, Code, Error, Result, Warning};
use nd_io::{Blob, Context};
use nd_model_io::internal::network::Review;
use nd_model_io::internal::samediff::{SameDiffFile, has_root, load_for_inference};
use nd_model_io::samediff::SameDiff;
use nd_model_io::{Model, ModelArchive};

pub use self::batch::Batch;
use self::graph::GraphRunner;
use self::network::NetworkRunner;
pub use self::session::Session;
pub use self::state::State;
use crate::file::has_signature;
use crate::port::Port;
use crate::{OnnxFile, PredictOptions};

/// An ONNX file shows itself within this many bytes.
const SIGNATURE_LEN: usize = 16;

/// A model, a SameDiff graph or an ONNX graph that is ready to predict, from any number of threads at once.
///
/// ```
/// use nd_onnx::{Predictor, ndarray::array};
///
/// # let path = nd_testkit::fixture(nd_core::Release::LATEST, "layers/dense.zip").path;
/// let predictor = Predictor::load(path)?;
/// let outputs = predictor.predict([&array![[5.1, 3.5, 1.4, 0.2]]])?;
/// assert_eq!(outputs[0].shape(), [1, 2]);
/// # Ok::<(), nd_onnx::Error>(())
/// ```
///
/// One plan serves every batch size, sequence length and size of image. A large batch is run in
/// pieces that fit the processor's cache, on all cores. Clones share the weights.
#[derive(Clone)]
pub struct Predictor {
    runner: Runner,
    batch_size: Option<NonZero<usize>>,
}

#[derive(Clone)]
enum Runner {
    Network(Arc<NetworkRunner>),
    Graph(Arc<GraphRunner>),
}

impl Predictor {
    /// Loads a model zip, a SameDiff file or an ONNX file, whatever its name, and without its updater's state. A
    /// zip's normalizer, if it has one, is part of every prediction.
    ///
    /// # Errors
    ///
    /// If the model cannot be [loaded](Model::load) or [exported](crate::Onnx::export).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        // What is no regular file may not be there for a second look.
        if path.is_file() {
            let blob = Blob::open(path, &Context::default())?;
            if has_signature(&blob.head(SIGNATURE_LEN)?) {
                let predictor = Self::from_onnx(&OnnxFile::of_blob(&blob)?, &PredictOptions::new());
                return predictor.map_err(|error| error.at(blob.place()));
            }
            if has_root(&blob) {
                let saved = load_for_inference(&SameDiffFile::open(&blob)?)?;
                let predictor = Self::from_samediff(saved, &PredictOptions::new());
                return predictor.map_err(|error| error.at(blob.place()));
            }
        }

        let mut archive = ModelArchive::open(path)?;
        archive.remove_updater();
        Self::new(archive.load()?)
    }

    /// Takes a model in memory. The [limits](crate::Limits) that it was read with still hold.
    ///
    /// # Errors
    ///
    /// If the model cannot be [exported](crate::Onnx::export).
    pub fn new(model: Model) -> Result<Self> {
        Self::new_with(model, &PredictOptions::new())
    }

    /// Like [`Predictor::new`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Predictor::new`].
    pub fn new_with(model: Model, options: &PredictOptions) -> Result<Self> {
        let runner = Runner::Network(Arc::new(NetworkRunner::new(model, options)?));
        Ok(Self { runner, batch_size: options.batch_size })
    }

    /// Takes a SameDiff graph. It gives the graph's outputs, or the variables that the
    /// [options](PredictOptions::with_layers) name, and takes the placeholders that those depend on.
    ///
    /// ```
    /// use nd_onnx::nd_model_io::samediff::SameDiff;
    /// use nd_onnx::{PredictOptions, Predictor, ndarray::array};
    ///
    /// # let path = nd_testkit::fixture(nd_core::Release::LATEST, "samediff/adam.fb").path;
    /// let predictor = Predictor::from_samediff(SameDiff::load(path)?, &PredictOptions::new())?;
    /// assert!(predictor.input_names().eq(["in"]));
    /// assert_eq!(predictor.predict([&array![[0.5, 1.0, 2.0]]])?[0].shape(), [1, 2]);
    /// # Ok::<(), nd_onnx::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the graph cannot be [exported](crate::Onnx::export_samediff), whatever its inputs.
    pub fn from_samediff(saved: SameDiff, options: &PredictOptions) -> Result<Self> {
        let runner = Runner::Graph(Arc::new(GraphRunner::of_samediff(saved, options)?));
        Ok(Self { runner, batch_size: options.batch_size })
    }

    /// Takes an ONNX graph. The [options](PredictOptions::with_layers) may name inner values to give.
    ///
    /// Inputs must have the sides that the graph states. One that was exported for a batch of one
    /// takes any number of examples, and runs them one by one.
    ///
    /// # Errors
    ///
    /// If its weights cannot be read, or the engine lacks one of its operators.
    pub fn from_onnx(file: &OnnxFile, options: &PredictOptions) -> Result<Self> {
        let runner = Runner::Graph(Arc::new(GraphRunner::of_onnx(file, options)?));
        Ok(Self { runner, batch_size: options.batch_size })
    }

    /// What users of the predictions should know, such as that the model has no normalizer.
    pub fn warnings(&self) -> &[Warning] {
        match &self.runner {
            Runner::Network(network) => &network.subject().warnings,
            Runner::Graph(graph) => &graph.warnings,
        }
    }

    /// The names of the inputs, in the order that [`predict`](Self::predict) takes them.
    pub fn input_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.inputs().iter().map(Port::name)
    }

    /// What DL4J's `output()` gives for these inputs.
    ///
    /// A model takes and gives `float32`, to which the inputs are cast. A graph may also take and
    /// give integers and booleans, and then takes only what it can hold exactly.
    ///
    /// # Errors
    ///
    /// If the number or a shape of the inputs does not fit the model, an index lies outside an
    /// embedding, a layer would pass [`Limit::Activations`](crate::Limit::Activations), or the
    /// engine cannot run a layer.
    pub fn predict<'a>(
        &self,
        inputs: impl IntoIterator<Item: Into<ArrayView<'a>>>,
    ) -> Result<Vec<Array>> {
        self.predict_batch(Batch::new(inputs))
    }

    /// Like [`predict`](Self::predict), with masks: what DL4J's
    /// `output(features, false, featuresMask, labelsMask)` gives.
    ///
    /// ```
    /// use nd_onnx::ndarray::{Array3, array, s};
    /// use nd_onnx::{Batch, Predictor};
    ///
    /// # let path = nd_testkit::fixture(nd_core::Release::LATEST, "layers/last-time-step.zip").path;
    /// let predictor = Predictor::load(path)?;
    /// let padded = Array3::<f32>::ones((1, 3, 4));
    /// let mask = array![[1, 1, 0, 0]];
    /// let masked = predictor.predict_batch(Batch::new([&padded]).with_features_mask(0, &mask))?;
    /// assert_eq!(masked, predictor.predict([padded.slice(s![.., .., ..2])])?);
    /// # Ok::<(), nd_onnx::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`predict`](Self::predict), and if a mask does not fit its array or a layer that reads
    /// it, or a features mask holds anything but 0 and 1. A model of rows or images takes masks
    /// only [on request](PredictOptions::with_masks), and a graph only among its inputs.
    pub fn predict_batch<'a>(&self, batch: impl Into<Batch<'a>>) -> Result<Vec<Array>> {
        match &self.runner {
            Runner::Network(network) => network.predict(&batch.into()),
            Runner::Graph(graph) => graph.predict(&batch.into()),
        }
    }

    /// Starts to run the model step by step, from a state of zeros.
    ///
    /// # Errors
    ///
    /// If a layer needs the whole sequence, as a bidirectional one does, or this is a graph.
    pub fn session(&self) -> Result<Session> {
        let Runner::Network(network) = &self.runner else {
            let message = "a graph keeps no state: it takes one among its inputs, and gives the next among its outputs";
            return Err(Error::new(Code::Unsupported, message));
        };
        Session::new(network.clone())
    }

    /// How many examples to give [`predict`](Self::predict) at once, to keep all threads busy in
    /// little memory. It takes the shape of one example of each input, without the batch's axis.
    ///
    /// `None` means that the examples must go in one call. Either a layer mixes them, as a vertex
    /// that stacks does, or the shapes do not fit, which `predict` then explains. A size that
    /// the [options](PredictOptions::with_batch_size) set is given in any case.
    ///
    /// ```
    /// use nd_onnx::Predictor;
    /// use nd_onnx::ndarray::{Array2, Axis};
    ///
    /// # let path = nd_testkit::fixture(nd_core::Release::LATEST, "layers/dense.zip").path;
    /// let predictor = Predictor::load(path)?;
    /// let rows = Array2::<f32>::zeros((1000, 4));
    /// let batch_size = predictor.batch_size([[4]]).unwrap_or(rows.nrows());
    /// for batch in rows.axis_chunks_iter(Axis(0), batch_size) {
    ///     let outputs = predictor.predict([batch])?;
    ///     assert_eq!(outputs[0].shape(), [batch.nrows(), 2]);
    /// }
    /// # Ok::<(), nd_onnx::Error>(())
    /// ```
    pub fn batch_size(
        &self,
        example_shapes: impl IntoIterator<Item: AsRef<[usize]>>,
    ) -> Option<usize> {
        if let Some(chosen) = self.chosen_batch_size() {
            return Some(chosen);
        }
        let shapes = example_shapes.into_iter().map(|shape| [&[1], shape.as_ref()].concat());
        self.suitable_batch_size(&shapes.collect::<Vec<_>>())
    }

    pub(crate) fn inputs(&self) -> &[Port] {
        match &self.runner {
            Runner::Network(network) => &network.inputs,
            Runner::Graph(graph) => &graph.inputs,
        }
    }

    /// `None` for a model.
    pub(crate) fn graph_outputs(&self) -> Option<&[Port]> {
        let Runner::Graph(graph) = &self.runner else { return None };
        Some(&graph.outputs)
    }

    /// Fails as `predict` would on inputs of these shapes, but needs no values.
    pub(crate) fn check_shapes(&self, shapes: &[Vec<usize>]) -> Result<()> {
        match &self.runner {
            Runner::Network(network) => network.check_shapes(shapes),
            Runner::Graph(graph) => graph.check_shapes(shapes),
        }
    }

    /// Fails unless inputs and masks of these shapes fit the model, whatever their size.
    pub(crate) fn review_masks(
        &self,
        inputs: &[Vec<usize>],
        features_masks: &BTreeMap<usize, Vec<usize>>,
        labels_masks: &BTreeMap<usize, Vec<usize>>,
    ) -> Result<Review> {
        let Runner::Network(network) = &self.runner else { return Ok(Review::default()) };
        network.review_masks(inputs, features_masks, labels_masks)
    }

    /// `None` unless each example of such inputs gives the same alone as among others.
    pub(crate) fn suitable_batch_size(&self, shapes: &[Vec<usize>]) -> Option<usize> {
        match &self.runner {
            Runner::Network(network) => network.batch_size(shapes),
            Runner::Graph(graph) => graph.piece_len(shapes),
        }
    }

    /// The batch size that the options set.
    pub(crate) fn chosen_batch_size(&self) -> Option<usize> {
        self.batch_size.map(NonZero::get)
    }

    /// Whether it takes all the masks that it ever could.
    pub(crate) fn takes_masks(&self) -> bool {
        let Runner::Network(network) = &self.runner else { return true };
        network.takes_masks()
    }

    pub(crate) fn is_sequence(&self, input: usize, rank: usize) -> bool {
        let Runner::Network(network) = &self.runner else { return rank == 3 };
        network.subject().is_sequence(input, rank)
    }
}

/// The engine's messages name the node, and so the layer.
fn in_engine(error: Error) -> Error {
    if matches!(error.code(), Code::Cancelled | Code::Limit) {
        return error;
    }
    error.about("the engine cannot run this model on these inputs, though onnxruntime may")
}

impl fmt::Debug for Predictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = match &self.runner {
            Runner::Network(network) => &network.threads,
            Runner::Graph(graph) => &graph.threads,
        };
        f.debug_struct("Predictor")
            .field("threads", &threads.count())
            .field("warnings", &self.warnings())
            .finish_non_exhaustive()
    }
}
