//! The functions that take a file of any format.

use std::num::NonZeroUsize;

use nd_files::internal::{
    self, Loaded, diff_json, json_of, report_json, validate_blob, with_default_format,
    with_preloading, with_wording,
};
use nd_files::nd_serde::dataset::DataSet;
use nd_files::nd_serde::folder::Naming;
use nd_files::nd_serde::internal::HoldsExamples;
use nd_files::{
    Code, ConvertOptions, DescribeOptions, Document, OpenOptions, Output, PackOptions, Saved,
    Tolerance, ValidateOptions, pack_dataset, validate_with,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::arrays::{to_dict, to_numpy};
use crate::call::{self, Call};
use crate::embeddings::Embeddings;
use crate::error::{Failure, Result};
use crate::examples::LoadedExamples;
use crate::graph::Graph;
use crate::model::Model;
use crate::normalizer::Normalizer;
use crate::options::{Keywords, Reading, Writing};
use crate::source::Source;
use crate::streams::{Target, to_bytes};
use crate::{hints, json};

/// The size of what was written, and the changes that were made on purpose.
type Account = (u64, Vec<String>);

/// `kind` is what the caller needs: `model`, `dataset`, `normalizer`, `word-vectors`, or `None` for any.
#[pyfunction]
pub fn load<'py>(
    py: Python<'py>,
    source: Source,
    kind: Option<&str>,
    options: Keywords<'py>,
) -> Result<Bound<'py, PyAny>> {
    let reading = Reading::take_all(options)?;
    let loaded = call::run(py, |call| {
        let options = with_preloading(reading.options(call));
        source.read(call, &options, |document| {
            if matches!(kind, None | Some("model" | "lean-model"))
                && internal::is_whole_graph(document)
            {
                return Graph::of(document, source.as_path()).map(Value::Graph);
            }
            let loaded = load_as(document, kind)?;
            if let Loaded::Normalizer(normalizer) = &loaded {
                call.warn(normalizer.warnings());
            }
            Ok(Value::Loaded(loaded))
        })
    })?;
    match loaded {
        Value::Loaded(loaded) => to_python(py, loaded),
        Value::Graph(graph) => Ok(graph.into_bound_py_any(py)?),
    }
}

enum Value {
    Loaded(Loaded),
    Graph(Graph),
}

fn load_as(document: &Document, kind: Option<&str>) -> nd_files::Result<Loaded> {
    Ok(match kind {
        Some("model") => Loaded::Model(internal::load_model(document)?.into()),
        Some("lean-model") => Loaded::Model(internal::load_lean_model(document)?.into()),
        Some("dataset") => Loaded::Examples(internal::load_examples(document)?.into()),
        Some("normalizer") => Loaded::Normalizer(document.normalizer()?.into()),
        Some("word-vectors") => Loaded::Embeddings(document.embeddings()?),
        _ => internal::load_value(document)?,
    })
}

fn to_python(py: Python<'_>, loaded: Loaded) -> Result<Bound<'_, PyAny>> {
    Ok(match loaded {
        Loaded::Array(array) => to_numpy(py, array)?,
        Loaded::Arrays(arrays) => to_dict(py, arrays)?.into_any(),
        Loaded::Examples(examples) => LoadedExamples::from(*examples).into_bound_py_any(py)?,
        Loaded::Normalizer(normalizer) => Normalizer::from(*normalizer).into_bound_py_any(py)?,
        Loaded::Model(model) => Model::from(*model).into_bound_py_any(py)?,
        Loaded::Embeddings(embeddings) => Embeddings(embeddings).into_bound_py_any(py)?,
    })
}

#[pyfunction]
pub fn tensors<'py>(
    py: Python<'py>,
    source: Source,
    options: Keywords<'py>,
) -> Result<Bound<'py, PyDict>> {
    let reading = Reading::take_all(options)?;
    let arrays =
        call::run(py, |call| source.read(call, &reading.options(call), internal::load_tensors))?;
    to_dict(py, arrays)
}

/// The warnings are part of the description, and so are not issued.
#[pyfunction]
pub fn inspect<'py>(
    py: Python<'py>,
    source: Source,
    options: Keywords<'py>,
) -> Result<Bound<'py, PyAny>> {
    let mut describe = with_wording(DescribeOptions::new(), hints::word);
    if options.switch("stats")? {
        describe = describe.with_statistics();
    }
    if options.switch("values")? {
        describe = describe.with_values();
    }
    let reading = Reading::take_all(options)?.for_describing();

    let description = call::run(py, |call| {
        Ok(json_of(&source.open(&reading.options(call))?.describe(&describe)?))
    })?;
    Ok(json::to_python(py, &description)?)
}

#[pyfunction]
pub fn validate<'py>(
    py: Python<'py>,
    source: Source,
    options: Keywords<'py>,
) -> Result<Bound<'py, PyAny>> {
    let demands = ValidateOptions::new()
        .with_expected(options.choice("as_")?)
        .with_entries(options.names("require_entry")?);
    let dtypes = options.dtypes("dtype")?;
    let (all, codes): (Vec<_>, Vec<_>) =
        options.names("deny")?.into_iter().partition(|name| name == "warnings");
    let codes = codes.iter().map(|name| name.parse()).collect::<nd_files::Result<Vec<Code>>>()?;
    let reading = Reading::take_all(options)?;

    let report = call::run(py, |call| {
        let demands = demands.with_open_options(reading.options(call));
        Ok(match &source {
            Source::Path(path) => Some(validate_with(path, &demands)),
            Source::Bytes(blob) => Some(validate_blob(blob, &demands)),
            Source::Held(_) => None,
        })
    })?;
    let report = report.ok_or_else(|| Failure::of_argument("only a file can be validated"))?;

    let mut report = report.require_dtypes(&dtypes);
    for code in codes {
        report = report.deny(code);
    }
    if !all.is_empty() {
        report = report.deny_warnings();
    }
    Ok(json::to_python(py, &report_json(&report.worded(hints::word)))?)
}

#[pyfunction]
pub fn diff<'py>(
    py: Python<'py>,
    a: Source,
    b: Source,
    tolerance: f64,
    relative: f64,
    options: Keywords<'py>,
) -> Result<Bound<'py, PyAny>> {
    if ![tolerance, relative].iter().all(|&bound| bound >= 0.0) {
        return Err(Failure::of_argument("a tolerance is a number that is not negative"));
    }
    let tolerance = Tolerance::EXACT.with_absolute(tolerance).with_relative(relative);
    let reading = Reading::take_all(options)?;

    let diff = call::run(py, |call| {
        let options = reading.options(call);
        a.read(call, &options, |a| b.read(call, &options, |b| a.diff(b, tolerance)))
    })?;
    Ok(json::to_python(py, &diff_json(&diff))?)
}

/// A value in memory keeps its usual format where nothing names another.
#[pyfunction]
pub fn convert(
    py: Python<'_>,
    source: Source,
    target: &Bound<'_, PyAny>,
    options: Keywords<'_>,
) -> Result<Account> {
    let mut target = Target::of(target)?;
    let writing = Writing::take(&options)?;
    let reading = Reading::take_all(options)?;
    let is_held = matches!(source, Source::Held(_));

    call::run(py, |call| {
        let open = reading.options(call);
        let open = if is_held { with_preloading(open) } else { open };
        source.read(call, &open, |document| {
            let mut options = writing.options(call);
            let is_graph = source.as_path().is_none() && internal::is_whole_graph(document);
            if (is_held || is_graph) && writing.part.is_none() {
                options = with_default_format(options, document.format());
            }

            let output = writing.allow(target.output());
            let saved = match writing.part {
                Some(part) => document.model_part(part)?.convert(output, &options)?,
                None => document.convert(output, &options)?,
            };
            Ok(account(call, &saved))
        })
    })
}

#[pyfunction]
pub fn save_batches(
    py: Python<'_>,
    source: Source,
    folder: &Bound<'_, PyAny>,
    size: NonZeroUsize,
    options: Keywords<'_>,
) -> Result<Account> {
    let mut target = Target::of(folder)?;
    let seed = options.take::<u64>("shuffle")?;
    let writing = Writing::take(&options)?;
    options.finish()?;

    call::run(py, |call| {
        let examples = source.read(call, &OpenOptions::new(), internal::load_examples)?;
        let options = PackOptions::new()
            .with_batches(size.get(), Naming::Numbered)
            .with_shuffle(seed)
            .with_write_options(writing.write_options(call));
        let output = writing.allow(target.output());
        Ok(account(call, &pack_dataset(&DataSet::from_examples(examples), output, &options)?))
    })
}

fn account(call: &Call, saved: &Saved) -> Account {
    call.warn(saved.warnings());
    (saved.bytes(), saved.changes().to_vec())
}

/// A value in its usual format, for a pickle. The warnings wait until it is really saved.
#[pyfunction]
pub fn dump(py: Python<'_>, source: Source) -> Result<Bound<'_, PyBytes>> {
    let bytes = call::run(py, |_| {
        let document = source.open(&with_preloading(OpenOptions::new()))?;
        let options = ConvertOptions::new().with_format(document.format());
        let mut bytes = Vec::new();
        document.convert(Output::stream(&mut bytes), &options)?;
        Ok(bytes)
    })?;
    Ok(to_bytes(py, &bytes)?)
}

/// The reverse of [`dump`]. The warnings were issued when the value was first loaded.
#[pyfunction]
pub fn restore<'py>(
    py: Python<'py>,
    source: Source,
    options: Keywords<'py>,
) -> Result<Bound<'py, PyAny>> {
    let reading = Reading::take_all(options)?;
    let loaded = call::run(py, |call| {
        internal::load_value(&source.open(&with_preloading(reading.options(call)))?)
    })?;
    to_python(py, loaded)
}
