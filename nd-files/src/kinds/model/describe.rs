//! A model's part of a description.

use std::collections::BTreeSet;
use std::time::SystemTime;

use nd_core::Hint;
use nd_model_io::checkpoint::Checkpoint;
use nd_model_io::internal::training::{Group, Scheduled, Training};
use nd_model_io::internal::{ConfigurationExt, LayerExt, ModelArchiveExt};
use nd_model_io::{Configuration, Layer, ModelArchive, NetworkKind, Parameter};
use serde_json::{Map, Value, json};

use crate::Document;
use crate::document::Details;
use crate::json::json_number;
use crate::kinds::normalizer;

pub(super) fn describe(document: &Document, configuration: &Configuration, details: &mut Details) {
    let archive = document.model();
    let inputs =
        configuration.inputs().map(|input| json!({ "name": input.name(), "shape": input.shape() }));
    let has_updater = archive.is_some_and(ModelArchive::has_updater);
    let updater = has_updater.then(|| json!({ "types": updaters(configuration) }));
    let normalizer = archive.map(|archive| describe_normalizer(archive, details.word));
    let entries = archive.into_iter().flat_map(|archive| archive.entry_names());

    details.set("network", configuration.kind().to_string());
    details.set("parameters", configuration.parameter_count());
    details.set("inputs", inputs.collect::<Value>());
    details.set("outputs", configuration.outputs());
    details.set("layers", configuration.layers().map(describe_layer).collect::<Value>());
    details.set("updater", updater);
    details.set("normalizer", normalizer);
    details.set("iteration", configuration.iteration());
    details.set("epoch", configuration.epoch());
    details.set("entries", entries.collect::<Value>());

    if configuration.kind() == NetworkKind::ComputationGraph {
        details.set("order_inferred", configuration.is_order_inferred());
    }
    let strings = archive.map(strings).unwrap_or_default();
    if !strings.is_empty() {
        details.set("strings", strings);
    }
    if !document.checkpoints().is_empty() {
        let checkpoints = document.checkpoints().iter().map(describe_checkpoint);
        details.set("checkpoints", checkpoints.collect::<Value>());
    }

    details.findings.warn_all(configuration.release_warnings());
    if let Err(misfit) = configuration.check_runnable(document.cx.limits()) {
        details.findings.warn(misfit.at(&document.place).into());
    }
}

/// The types of the updaters that the layers name.
pub fn updaters(configuration: &Configuration) -> BTreeSet<&str> {
    configuration.layers().filter_map(Layer::updater).collect()
}

/// How many values these parameters have together.
pub fn parameter_count(parameters: &[Parameter]) -> usize {
    parameters.iter().map(|parameter| parameter.range().len()).sum()
}

fn describe_normalizer(archive: &ModelArchive<'_>, word: fn(&Hint) -> String) -> Value {
    match archive.normalizer() {
        Ok(Some(normalizer)) => normalizer::describe(&normalizer),
        Ok(None) => Value::Null,
        Err(error) => json!({ "kind": null, "error": error.worded(word).to_string() }),
    }
}

/// The plain strings that were added to the zip, such as a DataVec schema, by their entries.
fn strings(archive: &ModelArchive<'_>) -> Map<String, Value> {
    let mut strings = Map::new();
    for name in archive.entry_names().filter(|name| name.starts_with("objects/")) {
        if let Some(string) = archive.string_object(name) {
            strings.insert(name.to_owned(), string.into());
        }
    }
    strings
}

fn describe_checkpoint(checkpoint: &Checkpoint) -> Value {
    let since_epoch = checkpoint.time().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    json!({
        "number": checkpoint.number(),
        "timestamp": since_epoch.as_millis() as u64,
        "iteration": checkpoint.iteration(),
        "epoch": checkpoint.epoch(),
        "path": checkpoint.path().to_string_lossy(),
    })
}

fn describe_layer(layer: Layer<'_>) -> Value {
    // Each is null if the layer trains none.
    let training = json!({
        "weights": layer.training(Group::Weights).as_ref().map(describe_training),
        "biases": layer.training(Group::Biases).as_ref().map(describe_training),
    });

    json!({
        "name": layer.name(),
        "label": layer.label(),
        "type": layer.type_name(),
        "inputs": layer.inputs(),
        "preprocessor": layer.preprocessor(),
        "activation": layer.activation(),
        "output_shape": layer.output_shape(),
        "parameters": parameter_count(layer.parameters()),
        "tensors": layer.parameters().iter().map(Parameter::name).collect::<Value>(),
        "updater": layer.updater(),
        "training": training,
        "frozen": layer.is_frozen(),
        "user_defined": layer.is_user_defined(),
    })
}

fn describe_training(training: &Training) -> Value {
    let penalties: Map<_, _> = training
        .penalties
        .iter()
        .map(|(name, size)| (name.clone(), describe_scheduled(size)))
        .collect();

    json!({
        "learning_rate": training.learning_rate.as_ref().map(describe_scheduled),
        "momentum": training.momentum.as_ref().map(describe_scheduled),
        "regularization": penalties,
    })
}

fn describe_scheduled(setting: &Scheduled) -> Value {
    json!({ "value": setting.value.map(json_number), "schedule": setting.schedule })
}
