//! The settings that only training uses, which older releases keep as flat keys.

use serde_json::{Value, json};

use super::{INNER_LAYERS, classes, fill, items};
use crate::config::fields::Fields;

/// Keys that [`modernize`] has replaced, and those that no later release knows.
const LAYER_KEYS: &str = "activationFunction pzxActivationFunction adamMeanDecay adamVarDecay biasL1 biasL2 biasLearningRate
    customLossFunction dist distRecurrent dropOut epsilon l1 l1Bias l2 l2Bias learningRate learningRateSchedule
    legacyBatchScaledL2 momentum momentumSchedule pretrain rho rmsDecay weightInit weightInitRecurrent";
const CONF_KEYS: &str = "backprop extraArgs l1ByParam l2ByParam leakyreluAlpha learningRateByParam learningRatePolicy
    lrPolicyDecayRate lrPolicyPower lrPolicySteps numIterations pretrain redistributeParams useDropConnect useRegularization";

/// The learning rates of up to 0.9.1, which are per parameter and lie beside the updater.
#[derive(Clone, Debug)]
pub struct Rates {
    by_parameter: Value,
    policy: [Value; 5],
    has_schedule: bool,
}

impl Rates {
    pub(crate) fn of(conf: Fields<'_>) -> Option<Self> {
        let layer = &conf.0["layer"];
        let [name, decay, power, steps] =
            ["learningRatePolicy", "lrPolicyDecayRate", "lrPolicyPower", "lrPolicySteps"]
                .map(|key| conf.0[key].clone());
        let has_schedule = name.as_str().is_some_and(|name| name != "None")
            || layer["momentumSchedule"].as_object().is_some_and(|steps| !steps.is_empty());
        Some(Self {
            by_parameter: conf.get("learningRateByParam")?.clone(),
            policy: [name, decay, power, steps, layer["learningRateSchedule"].clone()],
            has_schedule,
        })
    }

    /// Whether two parameters have the same rate at every step.
    pub(crate) fn agree(&self, parameter: &str, other: &Self, other_parameter: &str) -> bool {
        self.by_parameter[parameter] == other.by_parameter[other_parameter]
            && self.policy == other.policy
            && self.policy[0] != "Score"
    }

    /// Whether the rate or the momentum changes over time, which `modernize` does not carry over.
    pub(crate) fn has_schedule(&self) -> bool {
        self.has_schedule
    }
}

pub(super) fn modernize(layer: &mut Value, conf: Fields<'_>) {
    let old = Fields(layer);
    let mut settings = Vec::new();
    if let Some(updater) = updater(old) {
        let rate = old.number("biasLearningRate").filter(|&rate| {
            Some(rate) != old.number("learningRate") && updater.get("learningRate").is_some()
        });
        settings
            .extend(rate.map(|rate| ("biasUpdater", with(updater.clone(), "learningRate", rate))));
        settings.push(("iupdater", updater));
    }
    match old.number("dropOut").filter(|&kept| kept > 0.0) {
        Some(kept) if conf.flag("useDropConnect", false) => {
            settings.push(("weightNoise", json!({ "@class": "org.deeplearning4j.nn.conf.weightnoise.DropConnect", "weightRetainProbability": kept, "applyToBiases": false })));
        }
        Some(kept) => settings.push((
            "idropout",
            json!({ "@class": "org.deeplearning4j.nn.conf.dropout.Dropout", "p": kept }),
        )),
        None => {}
    }
    if old.0.get("l1").is_some() {
        let penalty = |keys: &[&str]| {
            keys.iter()
                .find_map(|key| old.number(key))
                .filter(|&size| size > 0.0 && conf.flag("useRegularization", true))
        };
        settings.push(("regularization", regularization(penalty(&["l1"]), penalty(&["l2"]))));
        settings.push((
            "regularizationBias",
            regularization(penalty(&["l1Bias", "biasL1"]), penalty(&["l2Bias", "biasL2"])),
        ));
    }
    if let Some(name) = old.text("weightInit").filter(|_| old.object("layerParams").is_none()) {
        // Saved weights are never initialized again, so any scheme will do for the rest.
        settings.push(("weightInitFn", json!({ "@class": classes::weight_init(name).or_else(|| classes::weight_init("Xavier")) })));
    }
    let Some(fields) = layer.as_object_mut() else { return };
    settings.into_iter().for_each(|(key, value)| fill(fields, key, value));
}

fn with(mut object: Value, key: &str, number: f64) -> Value {
    object[key] = number.into();
    object
}

/// The updater that the flat keys describe, or in 0.9.x the object beside them.
fn updater(old: Fields<'_>) -> Option<Value> {
    let name = old.text("updater")?;
    let settings: &[(&str, &str, f64)] = match name {
        _ if old.object("iupdater").is_some() => return old.get("iupdater").cloned(),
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
    let class = json!({ "@class": classes::updater(name).unwrap_or_else(|| name.to_owned()) });
    Some(settings.iter().fold(class, |updater, &(key, old_key, default)| {
        with(updater, key, old.number(old_key).unwrap_or(default))
    }))
}

/// The old `l2` was added after the updater and without the learning rate.
fn regularization(l1: Option<f64>, l2: Option<f64>) -> Value {
    let fixed =
        |value| json!({ "@class": "org.nd4j.linalg.schedule.FixedSchedule", "value": value });
    let l1 = l1.map(|size| json!({ "@class": "org.nd4j.linalg.learning.regularization.L1Regularization", "l1": fixed(size) }));
    let l2 = l2.map(|size| json!({ "@class": "org.nd4j.linalg.learning.regularization.WeightDecay", "coeff": fixed(size), "applyLR": false }));
    l1.into_iter().chain(l2).collect()
}

/// Removes the old keys from a modernized document. Some would make a newer DL4J throw.
pub(crate) fn drop_superseded_keys(json: &mut Value) {
    fn drop_keys(object: &mut Value, keys: &str) {
        if let Some(fields) = object.as_object_mut() {
            fields.retain(|key, _| !keys.split_whitespace().any(|old| old == key));
        }
    }
    fn clean_layer(layer: &mut Value) {
        // A user's layer, and a SameDiff layer, may have a use for keys of these names.
        if !Fields(layer).builtin().is_empty() && layer.get("layerParams").is_none() {
            drop_keys(layer, LAYER_KEYS);
            drop_keys(layer, if layer["updater"].is_string() { "updater" } else { "" });
            drop_keys(layer, if layer["lossFn"].is_object() { "lossFunction" } else { "" });
        }
        INNER_LAYERS.iter().for_each(|key| layer.get_mut(key).into_iter().for_each(clean_layer));
    }
    fn clean_conf(conf: &mut Value) {
        drop_keys(conf, CONF_KEYS);
        conf.get_mut("layer").map(clean_layer);
    }
    drop_keys(json, CONF_KEYS);
    json.get_mut("defaultConfiguration").map(clean_conf);
    items(json, "confs").for_each(clean_conf);
    items(json, "vertices").filter_map(|vertex| vertex.get_mut("layerConf")).for_each(clean_conf);
}
