use std::collections::HashMap;
use std::fmt::Write;

use nd_files::nd_model_io::Configuration;

use super::model::shape;

/// A flowchart of a network's inputs and layers.
pub fn mermaid(configuration: &Configuration) -> String {
    let names = configuration
        .inputs()
        .map(|input| input.name())
        .chain(configuration.layers().map(|layer| layer.name()));
    let ids: HashMap<_, _> = names.zip(0..).collect();
    let mut lines = vec!["flowchart TD".to_owned()];
    for input in configuration.inputs() {
        lines.push(format!(
            "  n{}([\"{}\"])",
            ids[input.name()],
            label([input.name(), &shape(input.shape())])
        ));
    }
    for layer in configuration.layers() {
        let kind = format!("{} {}", layer.type_name(), layer.activation().unwrap_or_default());
        lines.push(format!(
            "  n{}[\"{}\"]",
            ids[layer.name()],
            label([layer.name(), kind.trim_end(), &shape(layer.output_shape())])
        ));
        lines.extend(
            layer
                .inputs()
                .iter()
                .map(|input| format!("  n{} --> n{}", ids[input.as_str()], ids[layer.name()])),
        );
    }
    lines.join("\n")
}

/// Only harmless characters stand for themselves, so that no name can end its label.
fn label<const N: usize>(lines: [&str; N]) -> String {
    let escape = |line: &str| {
        line.chars().fold(String::new(), |mut shown, symbol| {
            let _ = if symbol.is_alphanumeric() || " _-.,/?()[]".contains(symbol) {
                shown.write_char(symbol)
            } else {
                write!(shown, "#{};", u32::from(symbol))
            };
            shown
        })
    };
    lines.map(escape).join("<br>")
}
