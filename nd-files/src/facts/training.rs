//! A model's learning rates and penalties.

use std::collections::BTreeMap;

use nd_model_io::Configuration;
use nd_model_io::internal::LayerExt;
use nd_model_io::internal::training::{Group, Scheduled, Training};

use super::Fact;

pub(super) fn facts(configuration: &Configuration) -> Vec<Fact> {
    let mut facts = Vec::new();
    for rate in by_layers(configuration, describe_rates) {
        facts.push(("training", rate));
    }
    for penalties in by_layers(configuration, describe_penalties) {
        facts.push(("penalty", penalties));
    }
    facts
}

/// Each distinct description, with its layers unless it holds for all that are trained.
fn by_layers(
    configuration: &Configuration,
    describe: fn(&Training, Option<&Training>) -> String,
) -> Vec<String> {
    const SHOWN: usize = 6;

    let mut descriptions = BTreeMap::<String, Vec<&str>>::new();
    for layer in configuration.layers() {
        if let Some(weights) = layer.training(Group::Weights) {
            let description = describe(&weights, layer.training(Group::Biases).as_ref());
            descriptions.entry(description).or_default().push(layer.name());
        }
    }

    let holds_for_all = descriptions.len() == 1;
    descriptions.remove("");
    let lines = descriptions.into_iter().map(|(description, names)| match names.len() {
        _ if holds_for_all => description,
        1 => format!("{description}, in layer {}", names[0]),
        2..=SHOWN => format!("{description}, in layers {}", names.join(", ")),
        count => format!(
            "{description}, in layers {} and {} more",
            names[..SHOWN].join(", "),
            count - SHOWN
        ),
    });
    lines.collect()
}

fn describe_rates(weights: &Training, biases: Option<&Training>) -> String {
    let mut parts = Vec::new();
    if let Some(rate) = &weights.learning_rate {
        parts.push(format!("learning rate {}", describe(rate)));
    }
    let bias_rate = biases.and_then(|biases| biases.learning_rate.as_ref());
    if let Some(rate) = bias_rate.filter(|&rate| Some(rate) != weights.learning_rate.as_ref()) {
        parts.push(format!("for biases {}", describe(rate)));
    }
    if let Some(momentum) = &weights.momentum {
        parts.push(format!("momentum {}", describe(momentum)));
    }
    parts.join(", ")
}

fn describe_penalties(weights: &Training, biases: Option<&Training>) -> String {
    let mut parts = Vec::new();
    for (name, size) in &weights.penalties {
        parts.push(format!("{} {}", name.replace('_', " "), describe(size)));
    }
    for (name, size) in biases.iter().flat_map(|biases| &biases.penalties) {
        parts.push(format!("{} {} on biases", name.replace('_', " "), describe(size)));
    }
    parts.join(", ")
}

fn describe(setting: &Scheduled) -> String {
    // Seven digits hide the noise of a computed value.
    let value = setting.value.map_or("?".to_owned(), |value| format!("{:?}", value as f32));
    match &setting.schedule {
        Some(schedule) => format!("{value} ({schedule})"),
        None => value,
    }
}
