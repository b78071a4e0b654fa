//! The one place that knows how older releases spell a configuration.
//!
//! [`modernize`] rewrites a document as 1.0.0-M2.1 would spell the same network. It changes no
//! meaning: what a release computes differently is settled in `network`. The old settings for
//! training that have no spelling today are read through [`Rates`], [`OldNetwork`] and [`OldLayer`].

mod classes;
mod evidence;
mod rates;
mod superseded;
mod training;

use nd_core::{Code, Error, Result};
use serde_json::{Map, Value, json};

pub(crate) use self::evidence::Evidence;
pub(crate) use self::rates::{Decay, Policy, Rates};
pub(crate) use self::superseded::{
    OldLayer, OldNetwork, divides_steps, drop_old_momentum_schedule, drop_superseded_keys,
    has_flat_penalties, old_momentum_schedule,
};
use super::{Fields, INNER_LAYERS, fill, items};

/// The old keys that name an activation, and those that hold it today.
const ACTIVATION_KEYS: [(&str, &str); 2] =
    [("activationFunction", "activationFn"), ("pzxActivationFunction", "pzxActivationFn")];

pub(crate) fn modernize(json: &mut Value) -> Result<()> {
    if json.get("nIn").or(json["confs"][0].get("nIn")).is_some() {
        let message = "this configuration is from 2015 or earlier, before DL4J described its layers or wrote model zips";
        return Err(Error::new(Code::Unsupported, message));
    }

    for conf in items(json, "confs") {
        modernize_conf(conf);
    }
    for preprocessor in items(json, "inputPreProcessors") {
        modernize_preprocessor(preprocessor);
    }
    for vertex in items(json, "vertices") {
        unwrap(vertex, classes::vertex);
        if let Some(conf) = vertex.get_mut("layerConf") {
            modernize_conf(conf);
        }
        if let Some(preprocessor) = vertex.get_mut("preProcessor") {
            modernize_preprocessor(preprocessor);
        }
    }
    Ok(())
}

/// Whether this is all that the older dialect says of a user's class, which no newer release can find.
pub(crate) fn is_bare_name(class: &str) -> bool {
    !class.contains('.')
}

/// Turns `{"name": {...}}` into `{"@class": "...", ...}`. A user's class keeps its bare name.
fn unwrap(json: &mut Value, class_of: fn(&str) -> Option<String>) {
    let Some(wrapper) = json.as_object_mut().filter(|object| object.len() == 1) else { return };
    let Some((name, Value::Object(fields))) = wrapper.iter_mut().next() else { return };
    let class = class_of(name).unwrap_or_else(|| name.clone());

    let mut unwrapped = Map::new();
    unwrapped.insert("@class".to_owned(), class.into());
    unwrapped.append(fields);
    *wrapper = unwrapped;
}

fn modernize_conf(conf: &mut Value) {
    let Some(mut layer) = conf.get_mut("layer").map(Value::take) else { return };
    modernize_layer(&mut layer, Fields(conf));
    conf["layer"] = layer;
}

fn modernize_preprocessor(preprocessor: &mut Value) {
    unwrap(preprocessor, classes::preprocessor);
    for member in items(preprocessor, "inputPreProcessors") {
        modernize_preprocessor(member);
    }
}

fn modernize_layer(layer: &mut Value, conf: Fields<'_>) {
    unwrap(layer, classes::layer);
    let Some(fields) = layer.as_object_mut() else { return };

    for (key, value) in fields.iter_mut() {
        match key.as_str() {
            key if INNER_LAYERS.contains(&key) => modernize_layer(value, conf),
            "activationFn" | "gateActivationFn" | "pzxActivationFn" => {
                unwrap(value, classes::activation);
            }
            "lossFn" | "lossPositionScale" | "lossClassPredictions" => unwrap(value, classes::loss),
            "outputDistribution" => modernize_distribution(value),
            "size" if value.is_u64() => *value = json!([value, value]),
            _ => {}
        }
    }

    for (old_key, key) in ACTIVATION_KEYS {
        if let Some(name) = fields.get(old_key).and_then(Value::as_str) {
            let activation = named_activation(name, conf);
            fill(fields, key, activation);
        }
    }
    if let Some(loss) = named_loss(fields) {
        fill(fields, "lossFn", loss);
    }
    training::modernize(layer, conf);
}

fn modernize_distribution(distribution: &mut Value) {
    unwrap(distribution, classes::distribution);
    for part in items(distribution, "reconstructionDistributions") {
        modernize_distribution(part);
    }
    if let Some(activation) = distribution.get_mut("activationFn") {
        unwrap(activation, classes::activation);
    }
    if let Some(loss) = distribution.get_mut("lossFunction") {
        unwrap(loss, classes::loss);
    }
}

fn named_activation(name: &str, conf: Fields<'_>) -> Value {
    let class = classes::activation(name).unwrap_or_else(|| name.to_owned());
    let mut activation = json!({ "@class": class });
    if name == "leakyrelu"
        && let Some(alpha) = conf.number("leakyreluAlpha")
    {
        activation["alpha"] = alpha.into();
    }
    activation
}

/// The loss that an output layer names by a constant of the old enum.
fn named_loss(layer: &Map<String, Value>) -> Option<Value> {
    let layer_class = layer.get("@class")?.as_str()?;
    if !layer_class.ends_with("OutputLayer") && !layer_class.ends_with("LossLayer") {
        return None;
    }
    let class = classes::named_loss(layer.get("lossFunction")?.as_str()?)?;
    Some(json!({ "@class": class }))
}
