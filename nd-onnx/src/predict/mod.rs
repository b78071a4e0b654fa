//! Running a model: from a caller's arrays, through the engine, to arrays.

mod inputs;
mod pieces;
mod plans;
mod schedule;

use std::fmt;
use std::num::NonZero;
use std::path::Path;

use nd_core::{Array, ArrayView, Error, Result, Warning};
use nd_model_io::{Model, ModelArchive};

use self::plans::Plans;
use self::schedule::Scheduler;
use crate::engine::Threads;
use crate::{PredictOptions, export};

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
/// pieces that fit the processor's cache, on all cores.
pub struct Predictor {
    plans: Plans,
    scheduler: Scheduler,
    threads: Threads,
    batch_size: Option<NonZero<usize>>,
    warnings: Vec<Warning>,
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
        let warnings = export::preflight(&model, &options.export)?;
        let threads = Threads::at_most(options.threads);
        let scheduler = Scheduler::new(&model, &options.export, threads.count())?;
        let plans = Plans::new(model, &options.export)?;
        Ok(Self { plans, scheduler, threads, batch_size: options.batch_size, warnings })
    }

    /// What users of the predictions should know, such as that the model has no normalizer.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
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
        let inputs: Vec<ArrayView<'_>> = inputs.into_iter().map(Into::into).collect();
        self.predict_views(&inputs)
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
        if let Some(chosen) = self.batch_size {
            return Some(chosen.get());
        }
        let with_batch = |shape: &[usize]| [&[1], shape].concat();
        let shapes = example_shapes.into_iter().map(|shape| with_batch(shape.as_ref()));
        self.scheduler.batch_size(&shapes.collect::<Vec<_>>())
    }

    /// Fails as `predict` would on inputs of these shapes, but needs no values.
    pub(crate) fn check_shapes(&self, shapes: &[Vec<usize>]) -> Result<()> {
        self.scheduler.schedule(shapes)?;
        Ok(())
    }

    /// Whether each example of such inputs gives the same alone as among others.
    pub(crate) fn has_independent_examples(&self, shapes: &[Vec<usize>]) -> bool {
        self.scheduler.batch_size(shapes).is_some()
    }

    fn predict_views(&self, inputs: &[ArrayView<'_>]) -> Result<Vec<Array>> {
        let shapes: Vec<_> = inputs.iter().map(|input| input.shape().to_vec()).collect();
        let schedule = self.scheduler.schedule(&shapes)?;
        let plan = self.plans.get(&shapes)?;
        let inputs = inputs::as_floats(self.scheduler.network(), inputs)?;

        let outputs = pieces::run(&plan, &inputs, &schedule, &self.threads)?;
        Ok(outputs.into_iter().map(Array::from).collect())
    }
}

/// The engine's messages name the node, and so the layer.
fn in_engine(error: Error) -> Error {
    error.about("the engine cannot run this model on these inputs, though onnxruntime may")
}

impl fmt::Debug for Predictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictor")
            .field("threads", &self.threads.count())
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
