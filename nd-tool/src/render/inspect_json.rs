//! What `nd inspect --json` prints. Its keys are part of the command's contract.

use std::time::SystemTime;

use nd_files::nd_core::Scalar;
use nd_files::nd_model_io::{Configuration, Layer};
use nd_files::nd_normalize::Normalizer;
use nd_files::{Document, Kind, Statistics};
use serde_json::{Value, json};

use super::{Findings, columns, contents, json_number, model, samediff};
use crate::hints;

impl Findings<'_> {
    pub fn to_json(&self) -> Value {
        let document = self.document;
        let tensors = document.tensors().iter().enumerate().map(|(index, tensor)| {
            let mut json = json!({ "name": tensor.name(), "dtype": tensor.dtype().name(), "shape": tensor.shape() });
            self.statistics.iter().for_each(|all| json["stats"] = statistics(&all[index]));
            self.values.iter().for_each(|all| json["values"] = all[index].view().scalars().map(scalar).collect());
            json
        });
        let mut json = json!({
            "path": self.path.to_string_lossy(),
            "kind": document.kind().name(),
            "format": document.format().name(),
            "written_by": document.written_by().map(|range| range.to_string()),
            "tensors": tensors.collect::<Value>(),
            "warnings": document.warnings().iter().map(|warning| warning.worded(hints::word).to_string()).collect::<Value>(),
        });
        match document.kind() {
            Kind::Normalizer => {
                json["normalizer"] =
                    document.normalizer().map_or(Value::Null, |own| normalizer(&own))
            }
            Kind::DataSet | Kind::DataSetFolder => {
                json["label_names"] = document.label_names().into()
            }
            _ => {}
        }
        contents::add_batches_to_json(&mut json, document, &self.batch_groups);
        if let Some(summary) = document.table() {
            json["table"] = columns::to_json(summary);
        }
        if let Some(lengths) = document.vector_lengths() {
            json["unit_length"] = lengths.is_unit().into();
        }
        if let Some(count) = self.sampled_weights {
            json["sampled_weights"] = count.into();
        }
        Some(document.column_names())
            .filter(|names| !names.is_empty())
            .into_iter()
            .for_each(|names| json["columns"] = names.into());
        document
            .configuration()
            .into_iter()
            .for_each(|configuration| add_model(&mut json, document, configuration));
        document.samediff().into_iter().for_each(|graph| samediff::add_to_json(&mut json, graph));
        json
    }
}

fn add_model(json: &mut Value, document: &Document, configuration: &Configuration) {
    let archive = document.model();
    json["network"] = configuration.kind().to_string().into();
    json["parameters"] = configuration.parameter_count().into();
    json["inputs"] = configuration
        .inputs()
        .map(|input| json!({ "name": input.name(), "shape": input.shape() }))
        .collect();
    json["outputs"] = configuration.outputs().into();
    json["layers"] = configuration.layers().map(layer).collect();
    json["updater"] = archive
        .filter(|archive| archive.has_updater())
        .map(|_| json!({ "types": model::updaters(configuration) }))
        .into();
    json["normalizer"] = match archive.map(|archive| archive.normalizer()) {
        Some(Ok(Some(own))) => normalizer(&own),
        Some(Err(error)) => json!({ "kind": null, "error": error.worded(hints::word).to_string() }),
        _ => Value::Null,
    };
    json["iteration"] = configuration.iteration().into();
    json["epoch"] = configuration.epoch().into();
    json["entries"] = archive.into_iter().flat_map(|archive| archive.entry_names()).collect();
    if !document.checkpoints().is_empty() {
        let checkpoints = document.checkpoints().iter().map(|own| {
            let milliseconds = own.time().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
            json!({ "number": own.number(), "timestamp": milliseconds, "iteration": own.iteration(), "epoch": own.epoch(), "path": own.path().to_string_lossy() })
        });
        json["checkpoints"] = checkpoints.collect();
    }
}

fn layer(layer: Layer<'_>) -> Value {
    json!({
        "name": layer.name(),
        "label": layer.label(),
        "type": layer.type_name(),
        "inputs": layer.inputs(),
        "preprocessor": layer.preprocessor(),
        "activation": layer.activation(),
        "output_shape": layer.output_shape(),
        "parameters": model::count(layer.parameters()),
        "tensors": layer.parameters().iter().map(|parameter| parameter.name()).collect::<Value>(),
        "updater": layer.updater(),
        "training": model::training::to_json(layer),
        "frozen": layer.is_frozen(),
        "user_defined": layer.is_user_defined(),
    })
}

fn normalizer(normalizer: &Normalizer) -> Value {
    json!({
        "kind": normalizer.kind().to_string(),
        "labels": normalizer.has_labels(),
        "range": normalizer.range().map(|(min, max)| [min, max].map(json_number)),
        "brightest_pixel": normalizer.brightest_pixel().map(json_number),
        "class": normalizer.custom().map(|(class, _)| class),
    })
}

fn statistics(own: &Statistics) -> Value {
    let (min, max) = own.range().unzip();
    json!({
        "min": min, "max": max, "mean": own.mean(), "std": own.std(),
        "nan": own.nans(), "inf": own.infinities(), "zeros": own.zeros(), "histogram": own.histogram(),
    })
}

pub(super) fn scalar(value: Scalar) -> Value {
    match value {
        Scalar::Bool(value) => value.into(),
        Scalar::Int(value) => value.into(),
        Scalar::UInt(value) => value.into(),
        other => json_number(other.to_f64()),
    }
}
