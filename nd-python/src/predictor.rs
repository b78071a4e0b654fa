//! A model that is ready to predict.

use nd_files::Array;
use nd_files::nd_onnx::{self, PredictOptions};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::{Lent, to_numpy};
use crate::call;
use crate::error::Result;
use crate::model::Model;
use crate::options::Keywords;

#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Predictor {
    predictor: nd_onnx::Predictor,
}

#[pymethods]
impl Predictor {
    #[new]
    fn new(py: Python<'_>, model: &Bound<'_, Model>, options: Keywords<'_>) -> Result<Self> {
        let model = model.try_borrow().map_err(PyErr::from)?.snapshot();
        let mut predict = PredictOptions::new().with_threads(options.take("threads")?.unwrap_or(0));
        if !options.take("normalize")?.unwrap_or(true) {
            predict = predict.without_normalizer();
        }
        options.finish()?;

        call::run(py, |call| {
            let predictor = nd_onnx::Predictor::new_with((*model).clone(), &predict)?;
            call.warn(predictor.warnings());
            Ok(Self { predictor })
        })
    }

    fn predict<'py>(&self, py: Python<'py>, inputs: Vec<Lent>) -> Result<Bound<'py, PyAny>> {
        let outputs =
            call::run_briefly(py, || self.predictor.predict(inputs.iter().map(Lent::view)))?;
        to_results(py, outputs)
    }
}

/// One array, or a tuple if there are several.
fn to_results(py: Python<'_>, outputs: Vec<Array>) -> Result<Bound<'_, PyAny>> {
    match <[Array; 1]>::try_from(outputs) {
        Ok([only]) => to_numpy(py, only),
        Err(outputs) => {
            let arrays = outputs.into_iter().map(|output| to_numpy(py, output));
            Ok(PyTuple::new(py, arrays.collect::<Result<Vec<_>>>()?)?.into_any())
        }
    }
}
