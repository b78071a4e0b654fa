//! Running a model.

use std::collections::VecDeque;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use nd_core::internal::{counted, list};
use nd_core::ndarray::ArrayD;
use nd_core::{Array, ArrayView, Code, DType, Error, Result, Warning};
use nd_model_io::Model;
use nd_model_io::network::Op;
use nd_model_io::network::layers::embedding::Embedding;
use rten::{Value, ValueOrView};
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use crate::engine::{Plan, Threads};
use crate::{ExportOptions, PredictOptions, export};

/// Each plan holds a copy of the weights, packed for the processor.
const PLANS_KEPT: usize = 4;

type Shapes = Vec<Vec<usize>>;

/// A model that is ready to predict, on any number of threads.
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
/// The first prediction for a shape of input optimizes the graph for it. The last four such plans
/// are kept, so a server does best with few batch sizes.
pub struct Predictor {
    model: Model,
    options: ExportOptions,
    warnings: Vec<Warning>,
    plans: Mutex<VecDeque<(Shapes, Arc<Plan>)>>,
}

impl Predictor {
    /// Loads a model zip. Its normalizer, if it has one, is part of every prediction.
    ///
    /// # Errors
    ///
    /// If the model cannot be [loaded](Model::load) or [exported](crate::Onnx::export).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Model::load(path)?)
    }

    /// Takes a model in memory.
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
        let options = options.export.clone();
        let warnings = export::preflight(&model, &options)?;
        Ok(Self { model, options, warnings, plans: Mutex::default() })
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
    /// embedding, or the engine cannot run a layer.
    pub fn predict<'a>(
        &self,
        inputs: impl IntoIterator<Item: Into<ArrayView<'a>>>,
    ) -> Result<Vec<Array>> {
        let inputs: Vec<ArrayView<'_>> = inputs.into_iter().map(Into::into).collect();
        let names = &self.model.configuration().network().inputs;
        if inputs.len() != names.len() {
            let message = format!(
                "the model takes {} ({}), but got {}",
                counted(names.len(), "input"),
                list(names),
                inputs.len()
            );
            return Err(Error::new(Code::Mismatch, message));
        }
        let plan = self.plan(inputs.iter().map(|input| input.shape().to_vec()).collect())?;
        let tensors = names.iter().zip(&inputs).map(|(name, input)| self.tensor(name, input));
        let tensors = tensors.collect::<Result<_>>()?;
        let threads = Threads::shared();
        let results = threads.run(|| plan.run(tensors, &threads)).map_err(in_engine)?;
        results.into_iter().map(to_array).collect()
    }

    fn plan(&self, shapes: Shapes) -> Result<Arc<Plan>> {
        let plans = || self.plans.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, plan)) = plans().iter().find(|(own, _)| *own == shapes) {
            return Ok(plan.clone());
        }
        let options =
            shapes.iter().cloned().fold(self.options.clone(), ExportOptions::with_input_shape);
        let graph = export::export(&self.model, &options)?.0.graph;
        let plan = Arc::new(Plan::new(graph).map_err(in_engine)?);
        let mut plans = plans();
        plans.push_front((shapes, plan.clone()));
        plans.truncate(PLANS_KEPT);
        Ok(plan)
    }

    fn tensor(&self, name: &String, input: &ArrayView<'_>) -> Result<ValueOrView<'static>> {
        let values = input.cast(DType::F32)?.into_typed::<f32>()?;
        // ONNX would count a negative index from the end, where DL4J refuses it.
        let nodes = &self.model.configuration().network().nodes;
        for node in nodes.iter().filter(|node| node.inputs.contains(name)) {
            if let Op::Embedding(Embedding { vocabulary, .. }) = node.unit.core().op
                && let Some(index) = values
                    .iter()
                    .find(|index| !(0.0..vocabulary as f64).contains(&f64::from(**index)))
            {
                let message = format!(
                    "{name} has the index {index}, but layer {} has only {}, from 0",
                    node.name,
                    counted(vocabulary, "row")
                );
                return Err(Error::new(Code::Mismatch, message));
            }
        }
        Ok(Tensor::from_data(values.shape(), values.iter().copied().collect::<Vec<_>>()).into())
    }
}

fn to_array(result: Value) -> Result<Array> {
    let tensor = Tensor::try_from(result).map_err(|_| {
        Error::new(Code::Unsupported, "an output of the model does not hold floats")
    })?;
    let shape = tensor.shape().to_vec();
    Ok(ArrayD::<f32>::from_shape_vec(shape, tensor.into_data())?.into())
}

/// The engine's messages name the node, and so the layer.
fn in_engine(error: Error) -> Error {
    error.about("the engine cannot run this model on these inputs, though onnxruntime may")
}

impl fmt::Debug for Predictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictor").field("options", &self.options).finish_non_exhaustive()
    }
}
