//! The settings that only training uses, which older releases keep as flat keys.
//!
//! Where an old release ignored a setting, it is the one in effect that gets today's spelling.

use serde_json::{Value, json};

use super::classes;
use super::rates::Policy;
use super::superseded::{OldLayer, has_flat_penalties, old_momentum_schedule};
use crate::json::{Fields, fill, schedule};

/// Each kind of layer has one of these in the maps that hold a setting for each parameter.
const WEIGHT_KEYS: [&str; 4] = ["W", "WF", "e0W", "gamma"];
const BIAS_KEYS: [&str; 3] = ["b", "bF", "e0b"];

pub(super) fn modernize(layer: &mut Value, conf: Fields<'_>) {
    let old = Fields(layer);
    let updaters = updaters(old, conf);
    let mut settings = penalties(old, conf);
    settings.extend(dropout(old, conf));
    settings.extend(weight_init(old));

    let Some(fields) = layer.as_object_mut() else { return };
    for (key, updater) in updaters {
        fields.insert(key.to_owned(), updater);
    }
    for (key, value) in settings {
        fill(fields, key, value);
    }
    for key in ["iupdater", "biasUpdater"] {
        if let Some(updater) = fields.get_mut(key) {
            modernize_momentum(updater);
        }
    }
}

/// The updater, and the biases' if it differs. Nothing for a layer that has them in today's form.
fn updaters(old: Fields<'_>, conf: Fields<'_>) -> Vec<(&'static str, Value)> {
    let mut updater = match (old.object("iupdater"), old.text("updater")) {
        (Some(updater), _) if conf.get("learningRateByParam").is_some() => updater.0.clone(),
        (None, Some(name)) => flat_updater(name, old, conf),
        _ => return Vec::new(),
    };

    // 0.9.x hands the parameters' rates to the updater only along with a policy or the momentum.
    let has_rates_by_parameter = old.object("iupdater").is_none()
        || Policy::of(conf, old) != Policy::Constant
        || Fields(&updater).builtin() == "Nesterovs";
    if !has_rates_by_parameter || updater.get("learningRate").is_none() {
        return vec![("iupdater", updater)];
    }

    if let Some(rate) = by_parameter(conf, "learningRateByParam", &WEIGHT_KEYS) {
        updater["learningRate"] = rate.into();
    }
    let mut bias_updater = updater.clone();
    let bias_rate = by_parameter(conf, "learningRateByParam", &BIAS_KEYS);
    if let Some(rate) = bias_rate.or(old.number("biasLearningRate")) {
        bias_updater["learningRate"] = rate.into();
    }

    if bias_updater == updater {
        vec![("iupdater", updater)]
    } else {
        vec![("biasUpdater", bias_updater), ("iupdater", updater)]
    }
}

/// The updater that the flat keys of up to 0.8.0 describe.
fn flat_updater(name: &str, old: Fields<'_>, conf: Fields<'_>) -> Value {
    // Today's key, the old key, and the default.
    let settings: &[(&str, &str, f64)] = match name {
        "ADAM" | "ADAMAX" | "NADAM" => &[
            ("learningRate", "learningRate", 1e-3),
            ("beta1", "adamMeanDecay", 0.9),
            ("beta2", "adamVarDecay", 0.999),
            ("epsilon", "epsilon", 1e-8),
        ],
        "ADADELTA" => &[("rho", "rho", 0.95), ("epsilon", "epsilon", 1e-6)],
        "NESTEROVS" => &[("learningRate", "learningRate", 0.1), ("momentum", "momentum", 0.9)],
        "ADAGRAD" => &[("learningRate", "learningRate", 0.1), ("epsilon", "epsilon", 1e-6)],
        "RMSPROP" => &[
            ("learningRate", "learningRate", 0.1),
            ("rmsDecay", "rmsDecay", 0.95),
            ("epsilon", "epsilon", 1e-8),
        ],
        "SGD" => &[("learningRate", "learningRate", 0.1)],
        _ => &[],
    };

    let class = classes::updater(name).unwrap_or_else(|| name.to_owned());
    let mut updater = json!({ "@class": class });
    for &(key, old_key, default) in settings {
        updater[key] = old.number(old_key).unwrap_or(default).into();
    }

    // Up to 0.7.2 these two have a fixed epsilon.
    let layer = OldLayer { conf, settings: old };
    if layer.is_before_0_8() && ["ADAM", "RMSPROP"].contains(&name) {
        updater["epsilon"] = 1e-8.into();
    }
    if let Some(momenta) = old.object("momentumSchedule").filter(|_| name == "NESTEROVS") {
        updater["momentumSchedule"] = momenta.0.clone();
    }
    updater
}

fn modernize_momentum(updater: &mut Value) {
    let mut momenta = old_momentum_schedule(updater).unwrap_or_default();
    if momenta.is_empty() {
        return;
    }
    momenta.entry(0).or_insert(Fields(updater).number("momentum").unwrap_or(0.9));
    updater["momentumISchedule"] = schedule::of_table(&momenta);
}

/// The entry of one of a conf's maps that hold a setting for each parameter.
fn by_parameter(conf: Fields<'_>, map: &str, keys: &[&str]) -> Option<f64> {
    let values = conf.object(map)?;
    keys.iter().find_map(|key| values.number(key))
}

fn penalties(old: Fields<'_>, conf: Fields<'_>) -> Vec<(&'static str, Value)> {
    if !has_flat_penalties(old) {
        return Vec::new();
    }

    // Up to 0.9.1 the maps count. They are empty until the network is initialized.
    let layer = OldLayer { conf, settings: old };
    let penalty = |map: &str, parameters: &[&str], flat_keys: &[&str]| {
        let in_map = by_parameter(conf, map, parameters).filter(|_| layer.is_before_1_0());
        let size = in_map.or_else(|| flat_keys.iter().find_map(|key| old.number(key)))?;
        (size > 0.0 && layer.applies_penalties()).then_some(size)
    };

    let of_weights = regularization(
        penalty("l1ByParam", &WEIGHT_KEYS, &["l1"]),
        penalty("l2ByParam", &WEIGHT_KEYS, &["l2"]),
    );
    let of_biases = regularization(
        penalty("l1ByParam", &BIAS_KEYS, &["l1Bias", "biasL1"]),
        penalty("l2ByParam", &BIAS_KEYS, &["l2Bias", "biasL2"]),
    );
    vec![("regularization", of_weights), ("regularizationBias", of_biases)]
}

/// The old `l2` was added after the updater and without the learning rate.
fn regularization(l1: Option<f64>, l2: Option<f64>) -> Value {
    let mut penalties = Vec::new();
    if let Some(size) = l1 {
        penalties.push(json!({
            "@class": "org.nd4j.linalg.learning.regularization.L1Regularization",
            "l1": schedule::fixed(size),
        }));
    }
    if let Some(size) = l2 {
        penalties.push(json!({
            "@class": "org.nd4j.linalg.learning.regularization.WeightDecay",
            "coeff": schedule::fixed(size),
            "applyLR": false,
        }));
    }
    penalties.into()
}

fn dropout(old: Fields<'_>, conf: Fields<'_>) -> Option<(&'static str, Value)> {
    let kept = old.number("dropOut").filter(|&kept| kept > 0.0)?;

    if conf.flag("useDropConnect", false) && old.builtin() != "SubsamplingLayer" {
        let drop_connect = json!({
            "@class": "org.deeplearning4j.nn.conf.weightnoise.DropConnect",
            "weightRetainProbability": kept,
            "applyToBiases": false,
        });
        return Some(("weightNoise", drop_connect));
    }
    Some(("idropout", json!({ "@class": "org.deeplearning4j.nn.conf.dropout.Dropout", "p": kept })))
}

fn weight_init(old: Fields<'_>) -> Option<(&'static str, Value)> {
    let name = old.text("weightInit").filter(|_| old.object("layerParams").is_none())?;
    // Saved weights are never initialized again, so any scheme will do for the rest.
    let class = classes::weight_init(name).or_else(|| classes::weight_init("Xavier"));
    Some(("weightInitFn", json!({ "@class": class })))
}
