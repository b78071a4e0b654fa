//! The facts of a model.

use nd_model_io::{Configuration, ModelArchive, NetworkKind};

use super::contents::describe_normalizer;
use super::{Fact, training};
use crate::Document;
use crate::kinds::model::{extra_entries, parameter_count, updaters};
use crate::wording::{grouped, join, layer_shape};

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
        let shapes = configuration.inputs().map(|input| layer_shape(input.shape()));
        return vec![("input", join(shapes, ", "))];
    }

    let inputs = configuration
        .inputs()
        .map(|input| format!("{} {}", input.name(), layer_shape(input.shape())));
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
