//! Running a model on files, a batch at a time.

use nd_files::internal::load_tensors;
use nd_files::{Document, OpenOptions, predict_masked};
use pyo3::prelude::*;

use crate::call::{self, Call};
use crate::error::Result;
use crate::options::{Keywords, Reading, predict_options};
use crate::predictor::to_results;
use crate::source::Source;

#[pyfunction]
pub fn predict_files<'py>(
    py: Python<'py>,
    model: Source,
    inputs: Vec<Source>,
    masks: Vec<Source>,
    options: Keywords<'py>,
) -> Result<Bound<'py, PyAny>> {
    let predict = predict_options(&options)?;
    let reading = Reading::take_all(options)?;

    let outputs = call::run(py, |call| {
        let options = reading.options(call);
        let model = model.open(&OpenOptions::new())?;
        let inputs = open_all(&inputs, &options)?;
        let masks = open_all(&masks, &options)?;

        let results = predict_masked(&model, &inputs, &masks, &predict);
        warn_of(call, inputs.iter().chain(&masks).chain(&results));
        load_tensors(&results?)
    })?;
    to_results(py, outputs.into_iter().map(|(_, output)| output).collect())
}

fn open_all(sources: &[Source], options: &OpenOptions) -> nd_files::Result<Vec<Document>> {
    sources.iter().map(|source| source.open(options)).collect()
}

fn warn_of<'d>(call: &Call, documents: impl Iterator<Item = &'d Document>) {
    for document in documents {
        call.warn(&document.warnings());
    }
}
