//! A model that is ready to predict, all at once or step by step.

use nd_files::Array;
use nd_files::nd_onnx::internal::{self, Port};
use nd_files::nd_onnx::{self, Batch};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::arrays::{Lent, Named, to_dict, to_numpy};
use crate::call::{self, guard};
use crate::error::Result;
use crate::model::Model;
use crate::options::{Keywords, Reading, predict_options};
use crate::source::Source;

/// From this many examples times parameters, or from this many values of input, a call takes
/// milliseconds at least. The thread that lets Ctrl-C stop it then costs nothing to speak of.
const LONG_WORK: usize = 1 << 28;
const LONG_INPUT: usize = 1 << 20;

#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Predictor {
    predictor: nd_onnx::Predictor,
    parameter_count: usize,
}

#[pymethods]
impl Predictor {
    #[new]
    fn new(py: Python<'_>, model: &Model, options: Keywords<'_>) -> Result<Self> {
        let model = model.snapshot();
        // Keeping the model for the sake of masks is free, as Python holds its weights anyway.
        let predict = predict_options(&options)?.with_masks();
        options.finish()?;

        call::run(py, |call| {
            let predictor = nd_onnx::Predictor::new_with((*model).clone(), &predict)?;
            call.warn(predictor.warnings());
            Ok(Self { predictor, parameter_count: model.coefficients().len() })
        })
    }

    #[staticmethod]
    fn of_graph(py: Python<'_>, graph: Source, options: Keywords<'_>) -> Result<Self> {
        let predict = predict_options(&options)?;
        let reading = Reading::take_all(options)?;
        call::run(py, |call| {
            let document = graph.open(&reading.options(call))?;
            let predictor = document.predictor(&predict)?;
            call.warn(predictor.warnings());
            let sizes =
                document.tensors().iter().map(|tensor| tensor.shape().iter().product::<usize>());
            Ok(Self { predictor, parameter_count: sizes.sum() })
        })
    }

    /// The name and the shape of each.
    fn inputs(&self) -> Vec<(&str, Option<&[Option<usize>]>)> {
        let inputs = internal::inputs(&self.predictor).iter();
        inputs.map(|input| (input.name(), input.shape())).collect()
    }

    fn graph_outputs(&self) -> Vec<&str> {
        internal::graph_outputs(&self.predictor).into_iter().flatten().map(Port::name).collect()
    }

    /// The masks go by position.
    #[pyo3(signature = (inputs, features_masks = None, labels_masks = None))]
    fn predict<'py>(
        &self,
        py: Python<'py>,
        inputs: Vec<Lent>,
        features_masks: Option<Vec<Option<Lent>>>,
        labels_masks: Option<Vec<Option<Lent>>>,
    ) -> Result<Bound<'py, PyAny>> {
        let mut batch = Batch::new(inputs.iter().map(Lent::view));
        for (input, mask) in by_position(features_masks.as_deref()) {
            batch = batch.with_features_mask(input, mask.view());
        }
        for (output, mask) in by_position(labels_masks.as_deref()) {
            batch = batch.with_labels_mask(output, mask.view());
        }

        let outputs = if inputs.iter().any(|input| self.takes_long(input)) {
            call::run(py, |call| self.predictor.predict_batch(batch.with_progress(call.progress())))
        } else {
            call::run_briefly(py, || self.predictor.predict_batch(batch))
        };
        to_results(py, outputs?)
    }

    fn session(&self) -> Result<Session> {
        guard(|| self.predictor.session()).map(Session)
    }
}

impl Predictor {
    /// One example cannot be cut into pieces, and so cannot be stopped.
    fn takes_long(&self, input: &Lent) -> bool {
        let input = input.view();
        let examples = input.shape().first().copied().unwrap_or(1);
        let work = examples.saturating_mul(self.parameter_count);
        examples > 1 && (work >= LONG_WORK || input.len() >= LONG_INPUT)
    }
}

fn by_position(masks: Option<&[Option<Lent>]>) -> impl Iterator<Item = (usize, &Lent)> {
    let places = masks.unwrap_or_default().iter().enumerate();
    places.filter_map(|(position, mask)| Some((position, mask.as_ref()?)))
}

#[pyclass(module = "nd4py._native")]
#[derive(Debug)]
pub struct Session(nd_onnx::Session);

#[pymethods]
impl Session {
    fn step<'py>(&mut self, py: Python<'py>, inputs: Vec<Lent>) -> Result<Bound<'py, PyAny>> {
        let outputs = call::run_briefly(py, || self.0.step(inputs.iter().map(Lent::view)))?;
        to_results(py, outputs)
    }

    fn state<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let arrays = self.0.state().iter();
        let copies = arrays.map(|(name, view)| Ok((name.to_owned(), view.pack_any_order()?)));
        to_dict(py, copies.collect::<nd_files::Result<_>>()?)
    }

    fn set_state(&mut self, state: Named) -> Result<()> {
        guard(|| self.0.set_state(state.to_arrays()?.into_iter().collect()))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }
}

/// One array, or a tuple if there are several.
pub fn to_results(py: Python<'_>, outputs: Vec<Array>) -> Result<Bound<'_, PyAny>> {
    match <[Array; 1]>::try_from(outputs) {
        Ok([only]) => to_numpy(py, only),
        Err(outputs) => {
            let arrays = outputs.into_iter().map(|output| to_numpy(py, output));
            Ok(PyTuple::new(py, arrays.collect::<Result<Vec<_>>>()?)?.into_any())
        }
    }
}
