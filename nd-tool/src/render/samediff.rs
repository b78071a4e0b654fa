//! A SameDiff graph, for people and for programs.

use nd_files::nd_model_io::samediff::{Graph, Variable};
use serde_json::{Value, json};

use super::{grouped, join, table};

pub(super) fn facts(graph: &Graph) -> Vec<(&'static str, String)> {
    let placeholder = |own: &Variable| {
        let sides = own.shape().into_iter().flatten();
        let sides = sides.map(|side| side.map_or("?".into(), |side| side.to_string()));
        ("placeholder", format!("{} {} [{}]", own.name(), own.type_name(), join(sides, ", ")))
    };
    let mut facts: Vec<_> = graph.placeholders().map(placeholder).collect();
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
    let variable = |own: &Variable| json!({ "name": own.name(), "kind": own.kind().to_string(), "dtype": own.type_name(), "shape": own.shape() });
    json["parameters"] = graph.parameter_count().into();
    json["variables"] = graph.variables().iter().map(variable).collect();
    json["placeholders"] = graph.placeholders().map(variable).collect();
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
