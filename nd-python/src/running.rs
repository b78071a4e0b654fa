//! Running a model on files, a batch at a time.

use std::path::Path;

use nd_files::internal::load_tensors;
use nd_files::{Document, OpenOptions, predict_masked};
use pyo3::prelude::*;

use crate::call::{self, Call};
use crate::error::Result;
use crate::evaluation::Evaluation;
use crate::options::{Keywords, Reading, evaluate_options, picture_options, predict_options};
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
    let reading = reading_for_model(options)?;

    let outputs = call::run(py, |call| {
        let options = reading.options(call);
        let model = model.open(&OpenOptions::new())?;
        let inputs = open_inputs(&model, &inputs, &options)?;
        let masks = open_all(&masks, &options)?;

        let results = predict_masked(&model, &inputs, &masks, &predict);
        warn_of(call, inputs.iter().chain(&masks).chain(&results));
        load_tensors(&results?)
    })?;
    to_results(py, outputs.into_iter().map(|(_, output)| output).collect())
}

#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    model: Source,
    data: Vec<Source>,
    options: Keywords<'_>,
) -> Result<Evaluation> {
    let scoring = evaluate_options(&options)?.with_predict_options(predict_options(&options)?);
    let reading = reading_for_model(options)?;

    call::run(py, |call| {
        let options = reading.options(call);
        let model = model.open(&OpenOptions::new())?;
        let data = match paths_of(&data) {
            Some(paths) => Document::open_for_evaluation(&model, &paths, &options, &scoring)?,
            None => open_all(&data, &options)?,
        };

        let evaluation = nd_files::evaluate(&model, &data, &scoring);
        warn_of(call, data.iter());
        let evaluation = evaluation?;
        call.warn(&evaluation.warnings());
        Ok(Evaluation(evaluation))
    })
}

fn reading_for_model(options: Keywords<'_>) -> Result<Reading> {
    let reading = Reading::take(&options)?.for_model(picture_options(&options)?, &options)?;
    options.finish()?;
    Ok(reading)
}

/// Pictures and tables of sequences are taken from paths, or from the bytes of one file.
fn open_inputs(
    model: &Document,
    sources: &[Source],
    options: &OpenOptions,
) -> nd_files::Result<Vec<Document>> {
    if let [Source::Bytes(blob)] = sources {
        let input = Document::read_input(model, blob.reader(), options);
        return Ok(vec![input.map_err(|error| error.at(blob.place()))?]);
    }
    match paths_of(sources) {
        Some(paths) => Document::open_inputs(model, &paths, options),
        None => open_all(sources, options),
    }
}

/// `None` unless all are paths.
fn paths_of(sources: &[Source]) -> Option<Vec<&Path>> {
    sources.iter().map(Source::as_path).collect()
}

fn open_all(sources: &[Source], options: &OpenOptions) -> nd_files::Result<Vec<Document>> {
    sources.iter().map(|source| source.open(options)).collect()
}

fn warn_of<'d>(call: &Call, documents: impl Iterator<Item = &'d Document>) {
    for document in documents {
        call.warn(&document.warnings());
    }
}
