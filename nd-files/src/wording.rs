//! Numbers and shapes as a person reads them.

use std::fmt::Display;

use nd_model_io::Layer;
use nd_model_io::samediff::Variable;
use nd_onnx::internal::outline::{Port, Side};

/// The items, with a separator between them.
pub fn join(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// `1,234,567`
pub fn grouped(count: usize) -> String {
    join(count.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy), ",")
}

/// Four significant digits.
pub fn brief(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        1e-4..1e6 => format!("{value:.3e}").parse().unwrap_or(value).to_string(),
        _ => format!("{value:.3e}"),
    }
}

/// `[N, 3, ?]`: the batch, a known side, and one that varies or is not saved.
pub fn layer_shape(dims: Option<&[Option<usize>]>) -> String {
    let Some(dims) = dims else { return "?".into() };
    let sides = dims.iter().enumerate().map(|(axis, side)| match side {
        Some(side) => side.to_string(),
        None if axis == 0 => "N".into(),
        None => "?".into(),
    });
    format!("[{}]", join(sides, ", "))
}

/// `[?, 3]`, in which no side stands for the batch.
pub fn variable_shape(variable: &Variable) -> String {
    let sides = variable.shape().into_iter().flatten();
    let sides = sides.map(|side| side.map_or("?".into(), |side| side.to_string()));
    format!("[{}]", join(sides, ", "))
}

/// A layer's name and its label, unless that only repeats the name.
pub fn layer_title(layer: Layer<'_>) -> String {
    let name = layer.name();
    match layer.label() {
        Some(label) if label != name && label != format!("layer{name}") => {
            format!("{name} ({label})")
        }
        _ => name.to_owned(),
    }
}

/// `[batch, 3]`, if an ONNX graph states it.
pub(crate) fn port_shape(port: &Port<'_>) -> Option<String> {
    let side = |side: &Side<'_>| match side {
        Side::Fixed(len) => len.to_string(),
        Side::Symbolic(name) => name.unwrap_or("?").to_owned(),
    };
    Some(format!("[{}]", join(port.shape.as_ref()?.iter().map(side), ", ")))
}
