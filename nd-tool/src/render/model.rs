//! The table of a model's layers.

use nd_files::internal::{layer_shape, layer_title, parameter_count};
use nd_files::nd_model_io::{Configuration, Layer, Parameter};

use super::{grouped, join, table};

pub(super) fn layers(configuration: &Configuration) -> String {
    let rows = configuration.layers().map(|layer| {
        let parameters =
            layer.parameters().iter().map(|parameter| parameter_cell(layer, parameter));
        vec![
            layer_title(layer),
            format!("{}{}", layer.type_name(), marks(layer)),
            layer.inputs().join(", "),
            layer.activation().unwrap_or_default().to_owned(),
            layer_shape(layer.output_shape()),
            grouped(parameter_count(layer.parameters())),
            join(parameters, " "),
        ]
    });
    table(&["layer", "type", "inputs", "activation", "output", ">count", "parameters"], rows)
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
