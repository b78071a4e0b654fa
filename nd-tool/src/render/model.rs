//! A model as a person wants to see it.

pub(super) mod training;

use std::collections::BTreeSet;

use nd_files::Document;
use nd_files::nd_model_io::{Configuration, Layer, NetworkKind, Parameter};

use super::inspect::describe_normalizer;
use super::{grouped, join, table};

pub(super) fn facts(
    document: &Document,
    configuration: &Configuration,
) -> Vec<(&'static str, String)> {
    let is_graph = configuration.kind() == NetworkKind::ComputationGraph;
    let input = |input: nd_files::nd_model_io::Input<'_>| {
        format!(
            "{}{}",
            if is_graph { format!("{} ", input.name()) } else { String::new() },
            shape(input.shape())
        )
    };
    let mut facts = vec![("input", join(configuration.inputs().map(input), ", "))];
    facts.extend(is_graph.then(|| ("output", configuration.outputs().join(", "))));
    if configuration.is_order_inferred() {
        let order = "not stored; the vertices' order was inferred, as DL4J infers it";
        facts.push(("order", order.into()));
    }

    let (known, frozen) = (
        count(configuration.parameters()),
        configuration
            .layers()
            .filter(|layer| layer.is_frozen())
            .map(|layer| count(layer.parameters()))
            .sum(),
    );
    let total = configuration
        .parameter_count()
        .map_or_else(|| format!("at least {}", grouped(known)), grouped);
    let dtype =
        document.tensors().first().map(|tensor| format!(" {}", tensor.dtype())).unwrap_or_default();
    facts.push((
        "parameters",
        format!(
            "{total}{dtype}{}",
            if frozen > 0 {
                format!(", of which {} are frozen", grouped(frozen))
            } else {
                String::new()
            }
        ),
    ));

    let updaters = Some(join(updaters(configuration), ", "))
        .filter(|names| !names.is_empty())
        .unwrap_or_else(|| "none".into());
    let Some(model) = document.model() else {
        facts.push(("updater", updaters));
        facts.extend(training::facts(configuration));
        facts.push(("weights", "none: this is only the configuration".into()));
        return facts;
    };
    facts.push((
        "updater",
        format!(
            "{updaters}; {}",
            if model.has_updater() { "its state is saved" } else { "no state is saved" }
        ),
    ));
    facts.extend(training::facts(configuration));
    facts.push(("normalizer", match model.normalizer() {
        Ok(Some(normalizer)) => describe_normalizer(&normalizer),
        Ok(None) => "none in this file; if the model was trained on normalized data, normalize its input the same way".into(),
        Err(_) => "there is one, but it cannot be read".into(),
    }));
    let counters = [("iteration", configuration.iteration()), ("epoch", configuration.epoch())]
        .map(|(name, count)| Some(format!("{name} {}", count?)));
    facts.extend(
        Some(join(counters.into_iter().flatten(), ", "))
            .filter(|text| !text.is_empty())
            .map(|text| ("trained to", text)),
    );
    facts.extend(document.other_entries().map(|name| ("other entry", name.to_owned())));
    facts.extend(document.checkpoints().iter().map(|checkpoint| {
        let name = checkpoint.path().file_name().unwrap_or_default().display();
        (
            "checkpoint",
            format!("{name}: iteration {}, epoch {}", checkpoint.iteration(), checkpoint.epoch()),
        )
    }));
    facts
}

pub(super) fn layers(configuration: &Configuration) -> String {
    let rows = configuration.layers().map(|layer| {
        let label = layer
            .label()
            .filter(|&label| label != layer.name() && label != format!("layer{}", layer.name()));
        let own = |parameter: &Parameter| {
            format!("{}{:?}", &parameter.name()[layer.name().len() + 1..], parameter.shape())
                .replace(' ', "")
        };
        vec![
            format!(
                "{}{}",
                layer.name(),
                label.map(|label| format!(" ({label})")).unwrap_or_default()
            ),
            format!("{}{}", layer.type_name(), marks(layer)),
            layer.inputs().join(", "),
            layer.activation().unwrap_or_default().to_owned(),
            shape(layer.output_shape()),
            grouped(count(layer.parameters())),
            join(layer.parameters().iter().map(own), " "),
        ]
    });
    table(&["layer", "type", "inputs", "activation", "output", ">count", "parameters"], rows)
}

fn marks(layer: Layer<'_>) -> &'static str {
    match (layer.is_frozen(), layer.is_user_defined()) {
        (true, true) => ", frozen, user-defined",
        (true, false) => ", frozen",
        (false, true) => ", user-defined",
        (false, false) => "",
    }
}

pub(super) fn updaters(configuration: &Configuration) -> BTreeSet<&str> {
    configuration.layers().filter_map(Layer::updater).collect()
}

pub(super) fn count(parameters: &[Parameter]) -> usize {
    parameters.iter().map(|parameter| parameter.range().len()).sum()
}

/// `[N, 3, ?]`: the batch, a known side, and one that varies or is not saved.
pub(super) fn shape(dims: Option<&[Option<usize>]>) -> String {
    let side = |(axis, side): (usize, &Option<usize>)| {
        side.map_or(if axis == 0 { "N" } else { "?" }.into(), |side| side.to_string())
    };
    dims.map_or("?".into(), |dims| format!("[{}]", join(dims.iter().enumerate().map(side), ", ")))
}
