//! A network or a SameDiff graph as a Mermaid diagram.

use std::collections::HashMap;

use nd_files::internal::{layer_shape, variable_shape};
use nd_files::nd_model_io::Configuration;
use nd_files::nd_model_io::samediff::{Graph, Operation, VariableKind};

use super::join;

/// A flowchart of a network's inputs and layers.
pub fn mermaid(configuration: &Configuration) -> String {
    let names = configuration
        .inputs()
        .map(|input| input.name())
        .chain(configuration.layers().map(|layer| layer.name()));
    let ids: HashMap<_, _> = names.zip(0..).collect();

    let mut lines = vec!["flowchart TD".to_owned()];
    for input in configuration.inputs() {
        let label = label(&[input.name(), &layer_shape(input.shape())]);
        lines.push(format!("  n{}([\"{label}\"])", ids[input.name()]));
    }
    for layer in configuration.layers() {
        let id = ids[layer.name()];
        let kind = format!("{} {}", layer.type_name(), layer.activation().unwrap_or_default());
        let label = label(&[layer.name(), kind.trim_end(), &layer_shape(layer.output_shape())]);
        lines.push(format!("  n{id}[\"{label}\"]"));
        for input in layer.inputs() {
            lines.push(format!("  n{} --> n{id}", ids[input.as_str()]));
        }
    }
    lines.join("\n")
}

/// A flowchart of a SameDiff graph's operations, and of the variables that none computes.
pub fn samediff_mermaid(graph: &Graph) -> String {
    let mut lines = vec!["flowchart TD".to_owned()];
    // The box that each variable comes from.
    let mut sources = HashMap::new();
    for (index, variable) in graph.variables().iter().enumerate() {
        if variable.kind() != VariableKind::Computed {
            let kind = format!("{} {}", variable.kind(), variable.type_name());
            let label = label(&[variable.name(), &kind, &variable_shape(variable)]);
            lines.push(format!("  v{index}([\"{label}\"])"));
            sources.insert(variable.name(), format!("v{index}"));
        }
    }
    for (index, operation) in graph.operations().iter().enumerate() {
        lines.push(format!("  n{index}[\"{}\"]", operation_label(operation)));
        for output in operation.outputs() {
            sources.insert(output, format!("n{index}"));
        }
    }

    for (index, operation) in graph.operations().iter().enumerate() {
        for source in operation.inputs().iter().filter_map(|input| sources.get(input.as_str())) {
            lines.push(format!("  {source} --> n{index}"));
        }
    }
    lines.join("\n")
}

/// It starts with the names of the results, by which they can be asked for.
fn operation_label(operation: &Operation) -> String {
    let call = format!("{}({})", operation.type_name(), operation.inputs().join(", "));
    let properties = operation.properties().map(|(name, property)| format!("{name} {property}"));
    let lines = [
        &operation.outputs().join(", "),
        &call,
        &operation.arguments().to_string(),
        &join(properties, ", "),
    ];
    let lines: Vec<_> =
        lines.into_iter().map(String::as_str).filter(|line| !line.is_empty()).collect();
    label(&lines)
}

fn label(lines: &[&str]) -> String {
    join(lines.iter().map(|line| escape(line)), "<br>")
}

/// Only harmless characters stand for themselves, so that no name can end its label.
fn escape(line: &str) -> String {
    let spell = |symbol: char| {
        if symbol.is_alphanumeric() || " _-.,/?()[]".contains(symbol) {
            symbol.to_string()
        } else {
            format!("#{};", u32::from(symbol))
        }
    };
    line.chars().map(spell).collect()
}
