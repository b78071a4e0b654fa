//! A SameDiff graph, for people and for programs.

use std::borrow::Cow;

use nd_files::nd_model_io::samediff::{Graph, Variable};
use serde_json::{Value, json};

use super::{grouped, join, table};

/// Of a longer constant, only this many strings are shown.
const SHOWN_STRINGS: usize = 12;

pub(super) fn facts(graph: &Graph) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    for variable in graph.placeholders() {
        let description =
            format!("{} {} {}", variable.name(), variable.type_name(), shape(variable));
        facts.push(("placeholder", description));
    }
    for variable in graph.variables() {
        if let Some(strings) = strings(variable) {
            facts.push(("strings", format!("{} = {}", variable.name(), quoted(&strings))));
        }
    }
    facts.extend(graph.losses().iter().map(|loss| ("loss", loss.clone())));
    facts.push(("parameters", grouped(graph.parameter_count())));
    if let Some(training) = graph.training() {
        let state = if graph.has_updater() { "its state is saved" } else { "no state is saved" };
        facts.push(("updater", format!("{}; {state}", training.updater().unwrap_or("none"))));
        let (iteration, epoch) = (training.iteration().unwrap_or(0), training.epoch().unwrap_or(0));
        facts.push(("trained to", format!("iteration {iteration}, epoch {epoch}")));
    }
    facts
}

pub(super) fn shape(variable: &Variable) -> String {
    let sides = variable.shape().into_iter().flatten();
    let sides = sides.map(|side| side.map_or("?".into(), |side| side.to_string()));
    format!("[{}]", join(sides, ", "))
}

fn strings(variable: &Variable) -> Option<Vec<Cow<'_, str>>> {
    Some(variable.strings()?.into_iter().map(String::from_utf8_lossy).collect())
}

fn quoted(strings: &[Cow<'_, str>]) -> String {
    let shown = join(strings.iter().take(SHOWN_STRINGS).map(|text| format!("{text:?}")), ", ");
    match strings.len().saturating_sub(SHOWN_STRINGS) {
        0 => shown,
        rest => format!("{shown} and {} more", grouped(rest)),
    }
}

fn variable_json(variable: &Variable) -> Value {
    let mut json = json!({
        "name": variable.name(),
        "kind": variable.kind().to_string(),
        "dtype": variable.type_name(),
        "shape": variable.shape(),
    });
    if let Some(strings) = strings(variable) {
        json["strings"] = strings.into();
    }
    json
}

pub(super) fn operations(graph: &Graph) -> Option<String> {
    let rows = graph.operations().iter().map(|own| {
        vec![
            own.name().into(),
            own.type_name().into(),
            own.inputs().join(", "),
            own.outputs().join(", "),
        ]
    });
    (!graph.operations().is_empty())
        .then(|| table(&["operation", "type", "inputs", "outputs"], rows))
}

pub(super) fn add_to_json(json: &mut Value, graph: &Graph) {
    json["parameters"] = graph.parameter_count().into();
    json["variables"] = graph.variables().iter().map(variable_json).collect();
    json["placeholders"] = graph.placeholders().map(variable_json).collect();
    json["operations"] = (graph.operations().iter())
        .map(|own| json!({ "name": own.name(), "type": own.type_name(), "inputs": own.inputs(), "outputs": own.outputs() }))
        .collect();
    json["losses"] = graph.losses().into();
    json["training"] = (graph.training())
        .and_then(|training| serde_json::from_str::<Value>(training.json()).ok())
        .into();
    json["updater"] = (graph.training().filter(|_| graph.has_updater()))
        .map(|training| json!({ "types": Vec::from_iter(training.updater()) }))
        .into();
}
