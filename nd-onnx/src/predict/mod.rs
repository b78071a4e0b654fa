//! Running a model: from a caller's arrays, through the engine, to arrays.

mod batch;
mod inputs;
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

use nd_core::ndarray::ArrayD;
use nd_core::{Array, ArrayView, Code, Error, Progress, Result, Warning};
use nd_model_io::internal::network::{Dims, Review};
use nd_model_io::{Model, ModelArchive};

pub use self::batch::Batch;
use self::inputs::{Floats, known};
use self::plans::Plans;
use self::schedule::{Prepared, Scheduler};
pub use self::session::Session;
pub use self::state::State;
use crate::PredictOptions;
use crate::engine::Threads;
use crate::signature::Signature;
use crate::subject::Subject;

/// A model that is ready to predict, from any number of threads at once.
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
pub struct Predictor(Arc<Shared>);

struct Shared {
    plans: Plans,
    scheduler: Scheduler,
    threads: Threads,
    batch_size: Option<NonZero<usize>>,
}

impl Predictor {
    /// Loads a model zip, without its updater's state. Its normalizer, if it has one, is part of
    /// every prediction.
    ///
    /// # Errors
    ///
    /// If the model cannot be [loaded](Model::load) or [exported](crate::Onnx::export).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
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
    pub fn new_with(mut model: Model, options: &PredictOptions) -> Result<Self> {
        model.remove_updater();
        let subject = Subject::new(&model, &options.export)?;
        let threads = Threads::at_most(options.threads);
        let scheduler = Scheduler::new(&model, subject, threads.count());
        let plans = Plans::new(model, scheduler.subject(), options)?;
        Ok(Self(Arc::new(Shared { plans, scheduler, threads, batch_size: options.batch_size })))
    }

    /// What users of the predictions should know, such as that the model has no normalizer.
    pub fn warnings(&self) -> &[Warning] {
        &self.subject().warnings
    }

    /// What DL4J's `output()` gives for these inputs, which are cast to `float32`.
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
        self.predict_views(&Batch::new(inputs))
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
    /// only [on request](PredictOptions::with_masks).
    pub fn predict_batch<'a>(&self, batch: impl Into<Batch<'a>>) -> Result<Vec<Array>> {
        self.predict_views(&batch.into())
    }

    /// Starts to run the model step by step, from a state of zeros.
    ///
    /// # Errors
    ///
    /// If a layer needs the whole sequence, as a bidirectional one does.
    pub fn session(&self) -> Result<Session> {
        Session::new(self.clone())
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
        let with_batch = |shape: &[usize]| known(&[&[1], shape].concat());
        let shapes = example_shapes.into_iter().map(|shape| with_batch(shape.as_ref()));
        self.0.scheduler.batch_size(&shapes.collect::<Vec<_>>())
    }

    /// Fails as `predict` would on inputs of these shapes, but needs no values.
    pub(crate) fn check_shapes(&self, shapes: &[Vec<usize>]) -> Result<()> {
        self.prepare(&Signature::plain(all_known(shapes)))?;
        Ok(())
    }

    /// Fails unless inputs and masks of these shapes fit the model, whatever their size.
    pub(crate) fn review_masks(
        &self,
        inputs: &[Vec<usize>],
        features_masks: &BTreeMap<usize, Vec<usize>>,
        labels_masks: &BTreeMap<usize, Vec<usize>>,
    ) -> Result<Review> {
        let masks = inputs::place_masks(features_masks, labels_masks, self.subject())?;
        let masks = masks.map(|shape| known(shape));
        let signature = Signature { masks, ..Signature::plain(all_known(inputs)) };
        let (_, review) = self.0.scheduler.trace(&signature)?;
        Ok(review)
    }

    /// Whether each example of such inputs gives the same alone as among others.
    pub(crate) fn has_independent_examples(&self, shapes: &[Vec<usize>]) -> bool {
        self.0.scheduler.batch_size(&all_known(shapes)).is_some()
    }

    /// The batch size that the options set.
    pub(crate) fn chosen_batch_size(&self) -> Option<usize> {
        self.0.batch_size.map(NonZero::get)
    }

    pub(crate) fn takes_masks(&self) -> bool {
        self.0.plans.takes_masks()
    }

    pub(crate) fn subject(&self) -> &Subject {
        self.0.scheduler.subject()
    }

    fn predict_views(&self, batch: &Batch<'_>) -> Result<Vec<Array>> {
        let masks =
            inputs::place_masks(&batch.features_masks, &batch.labels_masks, self.subject())?;
        let signature = Signature {
            inputs: batch.inputs.iter().map(|input| known(input.shape())).collect(),
            masks: masks.map(|mask| known(mask.shape())),
            has_state: false,
        };
        let prepared = self.prepare(&signature)?;

        let operands = batch.inputs.iter().chain(masks.values().copied()).map(inputs::as_floats);
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let outputs = self.run(&signature, &prepared, &operands, batch.progress.as_ref())?;
        Ok(outputs.into_iter().map(Array::from).collect())
    }

    fn prepare(&self, signature: &Signature) -> Result<Arc<Prepared>> {
        self.0.scheduler.prepare(signature)
    }

    /// The operands and the results are in the order of the signature.
    fn run(
        &self,
        signature: &Signature,
        prepared: &Prepared,
        operands: &[Floats<'_>],
        progress: Option<&Progress>,
    ) -> Result<Vec<ArrayD<f32>>> {
        let plan = self.0.plans.get(self.subject(), signature)?;
        inputs::check_values(&self.subject().network, &signature.masks, operands)?;
        pieces::run(&plan, operands, &prepared.schedule, &self.0.threads, progress)
    }
}

fn all_known(shapes: &[Vec<usize>]) -> Vec<Dims> {
    shapes.iter().map(|shape| known(shape)).collect()
}

/// The engine's messages name the node, and so the layer.
fn in_engine(error: Error) -> Error {
    if error.code() == Code::Cancelled {
        return error;
    }
    error.about("the engine cannot run this model on these inputs, though onnxruntime may")
}

impl fmt::Debug for Predictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictor")
            .field("threads", &self.0.threads.count())
            .field("warnings", &self.warnings())
            .finish_non_exhaustive()
    }
}
