//! The one place that knows how older releases spell a configuration.
//!
//! [`modernize`] rewrites a document as 1.0.0-M2.1 would spell the same network, so that nothing
//! else has to know that there are two dialects. It changes no meaning: what a release computes
//! differently is the business of `retarget`.

mod classes;
mod rates;
pub(crate) mod schedule;
mod training;

use serde_json::{Map, Value, json};

pub(crate) use self::classes::{LAYERS, PREPROCESSORS};
pub(crate) use self::rates::{Decay, Policy, Rates};
pub(crate) use self::training::{drop_keys, drop_superseded_keys, old_momentum_schedule};
use super::fields::Fields;

type Object = Map<String, Value>;

/// The keys under which a layer holds another.
pub(crate) const INNER_LAYERS: [&str; 4] = ["layer", "underlying", "fwd", "bwd"];

pub(crate) fn modernize(json: &mut Value) {
    for conf in items(json, "confs") {
        modernize_conf(conf);
    }
    items(json, "inputPreProcessors").for_each(modernize_preprocessor);
    for vertex in items(json, "vertices") {
        unwrap(vertex, classes::vertex);
        vertex.get_mut("layerConf").map(modernize_conf);
        vertex.get_mut("preProcessor").map(modernize_preprocessor);
    }
}

/// The elements of the list, or the values of the map, under `key`.
pub(crate) fn items<'j>(
    json: &'j mut Value,
    key: &str,
) -> impl Iterator<Item = &'j mut Value> + use<'j> {
    let (list, map) = match json.get_mut(key) {
        Some(Value::Array(list)) => (Some(list), None),
        Some(Value::Object(map)) => (None, Some(map)),
        _ => (None, None),
    };
    list.into_iter().flatten().chain(map.into_iter().flat_map(Map::values_mut))
}

/// Turns `{"name": {...}}` into `{"@class": "...", ...}`. A user's class keeps its bare name.
fn unwrap(json: &mut Value, class_of: fn(&str) -> Option<String>) {
    let Some(wrapper) = json.as_object_mut().filter(|object| object.len() == 1) else { return };
    if let Some((name, Value::Object(fields))) = wrapper.iter_mut().next() {
        let mut unwrapped = Object::from_iter([(
            "@class".to_owned(),
            class_of(name).unwrap_or_else(|| name.clone()).into(),
        )]);
        unwrapped.append(fields);
        *wrapper = unwrapped;
    }
}

fn modernize_conf(conf: &mut Value) {
    let Some(mut layer) = conf.get_mut("layer").map(Value::take) else { return };
    modernize_layer(&mut layer, Fields(conf));
    conf["layer"] = layer;
}

fn modernize_preprocessor(preprocessor: &mut Value) {
    unwrap(preprocessor, classes::preprocessor);
    items(preprocessor, "inputPreProcessors").for_each(modernize_preprocessor);
}

fn modernize_layer(layer: &mut Value, conf: Fields<'_>) {
    unwrap(layer, classes::layer);
    let Some(fields) = layer.as_object_mut() else { return };
    for (key, value) in fields.iter_mut() {
        match key.as_str() {
            inner if INNER_LAYERS.contains(&inner) => modernize_layer(value, conf),
            "activationFn" | "gateActivationFn" | "pzxActivationFn" => {
                unwrap(value, classes::activation)
            }
            "lossFn" | "lossPositionScale" | "lossClassPredictions" => unwrap(value, classes::loss),
            "outputDistribution" => modernize_distribution(value),
            "size" if value.is_u64() => *value = json!([value, value]),
            _ => {}
        }
    }
    for (old, new) in
        [("activationFunction", "activationFn"), ("pzxActivationFunction", "pzxActivationFn")]
    {
        if let Some(name) = fields.get(old).and_then(Value::as_str).map(str::to_owned) {
            fill(fields, new, named_activation(&name, conf));
        }
    }
    if let Some(class) =
        fields.get("lossFunction").and_then(Value::as_str).and_then(classes::named_loss)
        && matches!(fields.get("@class").and_then(Value::as_str), Some(own) if own.ends_with("OutputLayer") || own.ends_with("LossLayer"))
    {
        fill(fields, "lossFn", json!({ "@class": class }));
    }
    training::modernize(layer, conf);
}

fn modernize_distribution(distribution: &mut Value) {
    unwrap(distribution, classes::distribution);
    items(distribution, "reconstructionDistributions").for_each(modernize_distribution);
    for (key, class_of) in
        [("activationFn", classes::activation as fn(&str) -> _), ("lossFunction", classes::loss)]
    {
        if let Some(value) = distribution.get_mut(key) {
            unwrap(value, class_of);
        }
    }
}

fn named_activation(name: &str, conf: Fields<'_>) -> Value {
    let mut activation =
        json!({ "@class": classes::activation(name).unwrap_or_else(|| name.to_owned()) });
    if name == "leakyrelu"
        && let Some(alpha) = conf.number("leakyreluAlpha")
    {
        activation["alpha"] = alpha.into();
    }
    activation
}

/// Sets a key that is absent or null.
pub(crate) fn fill(fields: &mut Object, key: &str, value: Value) {
    if fields.get(key).is_none_or(Value::is_null) {
        fields.insert(key.to_owned(), value);
    }
}
