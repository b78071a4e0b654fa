//! The keyword arguments of everything that runs a model.

use std::num::NonZeroUsize;

use nd_files::nd_normalize::Normalizer;
use nd_files::nd_onnx::PredictOptions;
use nd_files::nd_serde::picture::PictureOptions;
use nd_files::{ClassNames, EvaluateOptions, OpenOptions};
use pyo3::prelude::*;

use super::keywords::{Keywords, extract, invalid, parse};
use crate::call;
use crate::error::Result;
use crate::source::Source;
use crate::streams::path_of;

pub fn predict_options(keywords: &Keywords<'_>) -> Result<PredictOptions> {
    let options = PredictOptions::new()
        .with_layers(keywords.names("layers")?)
        .with_threads(keywords.take("threads")?.unwrap_or(0))
        .with_batch_size(keywords.take("batch_size")?.unwrap_or(0));

    match (keywords.take("normalize")?.unwrap_or(true), normalizer(keywords)?) {
        (true, None) => Ok(options),
        (true, Some(normalizer)) => Ok(options.with_normalizer(normalizer)),
        (false, None) => Ok(options.without_normalizer()),
        (false, Some(_)) => Err(invalid("normalizer", "it or normalize=False, but not both")),
    }
}

/// A normalizer, or a file that holds one.
pub fn normalizer(keywords: &Keywords<'_>) -> Result<Option<Normalizer>> {
    let Some(given) = keywords.object("normalizer")? else { return Ok(None) };
    let py = given.py();
    let source = Source::of(&py.import("nd4py._values")?.call_method1("lend", (given,))?)?;
    call::run(py, |call| {
        let normalizer = source.read(call, &OpenOptions::new(), |file| file.normalizer())?;
        call.warn(normalizer.warnings());
        Ok(Some(normalizer))
    })
}

pub fn evaluate_options(keywords: &Keywords<'_>) -> Result<EvaluateOptions> {
    let mut options = EvaluateOptions::new().with_class_names(class_names(keywords)?);
    for task in keywords.names("task")? {
        options = options.with_task(parse("task", &task)?);
    }
    Ok(options)
}

/// The names, or a file of them.
fn class_names(keywords: &Keywords<'_>) -> Result<Option<ClassNames>> {
    let Some(given) = keywords.object("labels")? else { return Ok(None) };
    if let Some(path) = path_of(&given)? {
        return call::run_briefly(given.py(), || ClassNames::load(path)).map(Some);
    }
    Ok(Some(extract::<Vec<String>>("labels", &given)?.into_iter().collect()))
}

pub fn picture_options(keywords: &Keywords<'_>) -> Result<PictureOptions> {
    let mut options = PictureOptions::new();
    let sides = keywords.items("image_size")?;
    let sides = sides.iter().map(|side| extract("image_size", side).map(NonZeroUsize::get));
    match sides.collect::<Result<Vec<_>>>()?[..] {
        [] => {}
        [side] => options = options.with_size(side, side),
        [height, width] => options = options.with_size(height, width),
        _ => return Err(invalid("image_size", "a height and a width, such as (28, 28)")),
    }

    if let Some(channels) = keywords.take("channels")? {
        options = options.with_channels(channels);
    }
    if keywords.switch("rgb")? {
        options = options.with_rgb();
    }
    Ok(options)
}
