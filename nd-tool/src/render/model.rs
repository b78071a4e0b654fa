//! A model as a person wants to see it.

use nd_files::Document;
use nd_files::internal::{extra_entries, parameter_count, updaters};
use nd_files::nd_model_io::{Configuration, Layer, ModelArchive, NetworkKind, Parameter};

use super::contents::describe_normalizer;
use super::{Fact, grouped, join, table, training};

pub(super) fn facts(document: &Document, configuration: &Configuration) -> Vec<Fact> {
    let mut facts = interface_facts(configuration);
    facts.push(("parameters", describe_parameters(document, configuration)));
    facts.push(("updater", describe_updater(configuration, document.model())));
    facts.extend(training::facts(configuration));

    let Some(archive) = document.model() else {
        facts.push(("weights", "none: this is only the configuration".into()));
        return facts;
    };
    facts.push(("normalizer", describe_stored_normalizer(archive)));
    if let Some(progress) = describe_progress(configuration) {
        facts.push(("trained to", progress));
    }
    for name in extra_entries(archive) {
        facts.push(("other entry", name.to_owned()));
    }
    for checkpoint in document.checkpoints() {
        let name = checkpoint.path().file_name().unwrap_or_default().display();
        let progress =
            format!("iteration {}, epoch {}", checkpoint.iteration(), checkpoint.epoch());
        facts.push(("checkpoint", format!("{name}: {progress}")));
    }
    facts
}

/// Only a graph has names for its inputs and outputs.
fn interface_facts(configuration: &Configuration) -> Vec<Fact> {
    if configuration.kind() != NetworkKind::ComputationGraph {
        let shapes = configuration.inputs().map(|input| shape(input.shape()));
        return vec![("input", join(shapes, ", "))];
    }

    let inputs =
        configuration.inputs().map(|input| format!("{} {}", input.name(), shape(input.shape())));
    let mut facts =
        vec![("input", join(inputs, ", ")), ("output", configuration.outputs().join(", "))];
    if configuration.is_order_inferred() {
        let order = "not stored; the vertices' order was inferred, as DL4J infers it";
        facts.push(("order", order.into()));
    }
    facts
}

/// `1,234 float32, of which 34 are frozen`
fn describe_parameters(document: &Document, configuration: &Configuration) -> String {
    let mut text = match configuration.parameter_count() {
        Some(total) => grouped(total),
        None => format!("at least {}", grouped(parameter_count(configuration.parameters()))),
    };
    if let Some(tensor) = document.tensors().first() {
        text = format!("{text} {}", tensor.dtype());
    }

    let frozen_layers = configuration.layers().filter(|layer| layer.is_frozen());
    let frozen: usize = frozen_layers.map(|layer| parameter_count(layer.parameters())).sum();
    if frozen > 0 {
        text = format!("{text}, of which {} are frozen", grouped(frozen));
    }
    text
}

fn describe_updater(configuration: &Configuration, archive: Option<&ModelArchive<'_>>) -> String {
    let mut names = join(updaters(configuration), ", ");
    if names.is_empty() {
        names = "none".into();
    }
    match archive {
        Some(archive) if archive.has_updater() => format!("{names}; its state is saved"),
        Some(_) => format!("{names}; no state is saved"),
        None => names,
    }
}

fn describe_stored_normalizer(archive: &ModelArchive<'_>) -> String {
    const NONE: &str = "none in this file; if the model was trained on normalized data, normalize its input the same way";
    match archive.normalizer() {
        Ok(Some(normalizer)) => describe_normalizer(&normalizer),
        Ok(None) => NONE.into(),
        Err(_) => "there is one, but it cannot be read".into(),
    }
}

fn describe_progress(configuration: &Configuration) -> Option<String> {
    let mut counters = Vec::new();
    if let Some(iteration) = configuration.iteration() {
        counters.push(format!("iteration {iteration}"));
    }
    if let Some(epoch) = configuration.epoch() {
        counters.push(format!("epoch {epoch}"));
    }
    (!counters.is_empty()).then(|| counters.join(", "))
}

pub(super) fn layers(configuration: &Configuration) -> String {
    let rows = configuration.layers().map(|layer| {
        let parameters =
            layer.parameters().iter().map(|parameter| parameter_cell(layer, parameter));
        vec![
            name_and_label(layer),
            format!("{}{}", layer.type_name(), marks(layer)),
            layer.inputs().join(", "),
            layer.activation().unwrap_or_default().to_owned(),
            shape(layer.output_shape()),
            grouped(parameter_count(layer.parameters())),
            join(parameters, " "),
        ]
    });
    table(&["layer", "type", "inputs", "activation", "output", ">count", "parameters"], rows)
}

/// A label that only repeats the name is left out.
fn name_and_label(layer: Layer<'_>) -> String {
    let name = layer.name();
    match layer.label() {
        Some(label) if label != name && label != format!("layer{name}") => {
            format!("{name} ({label})")
        }
        _ => name.to_owned(),
    }
}

/// `W[4,3]`
fn parameter_cell(layer: Layer<'_>, parameter: &Parameter) -> String {
    let key = &parameter.name()[layer.name().len() + 1..];
    format!("{key}{:?}", parameter.shape()).replace(' ', "")
}

fn marks(layer: Layer<'_>) -> &'static str {
    match (layer.is_frozen(), layer.is_user_defined()) {
        (true, true) => ", frozen, user-defined",
        (true, false) => ", frozen",
        (false, true) => ", user-defined",
        (false, false) => "",
    }
}

/// `[N, 3, ?]`: the batch, a known side, and one that varies or is not saved.
pub(super) fn shape(dims: Option<&[Option<usize>]>) -> String {
    let Some(dims) = dims else { return "?".into() };
    let sides = dims.iter().enumerate().map(|(axis, side)| match side {
        Some(side) => side.to_string(),
        None if axis == 0 => "N".into(),
        None => "?".into(),
    });
    format!("[{}]", join(sides, ", "))
}
