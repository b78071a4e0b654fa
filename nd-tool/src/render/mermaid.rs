//! A network as a Mermaid diagram.

use std::collections::HashMap;

use nd_files::internal::layer_shape;
use nd_files::nd_model_io::Configuration;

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
