//! A layer's settings as names and short texts, for showing them to a person.

use nd_core::internal::{list, list_first};
use serde_json::Value;

use super::Layer;
use crate::json::{Fields, INNER_LAYERS};
use crate::training::Location;

/// They say the most about a layer, so they come first.
const FIRST: [&str; 7] =
    ["nin", "nout", "kernelSize", "stride", "padding", "dilation", "convolutionMode"];
/// Of a longer list, only so many items are shown.
const SHOWN_ITEMS: usize = 12;

/// Those that have a value, of the layer and of what it wraps, in today's spelling.
pub(crate) fn settings(layer: Layer<'_>) -> Vec<(String, String)> {
    let document = layer.configuration().document();
    let conf = Location::of(layer.configuration(), layer.node()).conf;
    let plain_vertex = || document.pointer(conf.strip_suffix("/layerConf")?);
    let outermost = document.pointer(&format!("{conf}/layer")).or_else(plain_vertex).map(Fields);
    let nested = std::iter::successors(outermost, |outer| {
        INNER_LAYERS.into_iter().find_map(|key| outer.object(key))
    });

    let mut settings: Vec<_> = nested
        .flat_map(|fields| members(fields.0))
        .filter(|(key, _)| !INNER_LAYERS.contains(key) && !is_noise(key))
        .map(|(key, value)| (key.to_owned(), describe(value)))
        .collect();
    settings
        .sort_by_key(|(key, _)| FIRST.iter().position(|first| first == key).unwrap_or(FIRST.len()));
    settings
}

/// The name is shown already, and the rest only chooses among a GPU's algorithms.
fn is_noise(key: &str) -> bool {
    key == "layerName" || key.starts_with("cudnn")
}

/// DL4J writes what is not set as null, as NaN or as an empty list.
fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let is_set = |value: &Value| {
        !value.is_null() && value != "NaN" && value.as_array().is_none_or(|items| !items.is_empty())
    };
    let members = object.as_object().into_iter().flatten();
    members
        .map(|(key, value)| (key.as_str(), value))
        .filter(move |&(key, value)| key != "@class" && is_set(value))
}

/// `Adam(beta1 0.9, learningRate 0.001)`
fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", list_first(SHOWN_ITEMS, items.iter().map(describe))),
        Value::Object(_) => {
            let class = Fields(value).simple_name();
            let members =
                list(members(value).map(|(key, value)| format!("{key} {}", describe(value))));
            if members.is_empty() { class.to_owned() } else { format!("{class}({members})") }
        }
        _ => value.to_string(),
    }
}
