//! A model's scores.

use std::io;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Lent, Named, to_dict};
use crate::call::{self, guard};
use crate::error::{Result, warn};
use crate::json;
use crate::model::Model;
use crate::options::{Keywords, evaluate_options};

#[pyclass(module = "nd4py._native")]
#[derive(Debug)]
pub struct Evaluation(pub nd_files::Evaluation);

#[pymethods]
impl Evaluation {
    #[new]
    fn new(model: &Model, options: Keywords<'_>) -> Result<Self> {
        let evaluate = evaluate_options(&options)?;
        options.finish()?;

        let evaluation = guard(|| nd_files::Evaluation::for_model(&model.snapshot(), &evaluate))?;
        Ok(Self(evaluation))
    }

    /// For when all data has been added.
    fn warn(&self, py: Python<'_>) -> PyResult<()> {
        warn(py, &self.0.warnings())
    }

    #[staticmethod]
    fn of_state(state: Named) -> Result<Self> {
        guard(|| nd_files::Evaluation::from_state(state.to_arrays()?)).map(Self)
    }

    fn state<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        to_dict(py, self.0.state())
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn add(
        &mut self,
        py: Python<'_>,
        output: usize,
        labels: Lent,
        predictions: Lent,
        mask: Option<Lent>,
    ) -> Result<()> {
        let mask = mask.as_ref().map(Lent::view);
        call::run_briefly(py, || self.0.add(output, labels.view(), predictions.view(), mask))
    }

    fn merge(&mut self, shard: &Self) -> Result<()> {
        guard(|| self.0.merge(&shard.0))
    }

    /// The object that the command prints.
    fn scores<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let text = guard(|| Ok(serde_json::to_string(&self.0).map_err(io::Error::from)?))?;
        Ok(json::parse(py, &text)?)
    }
}
