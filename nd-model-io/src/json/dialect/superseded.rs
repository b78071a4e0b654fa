//! The old keys that a modernized document still has: what they say about training, and their removal.

use serde_json::Value;

use crate::json::schedule::{self, Table};
use crate::json::{Fields, INNER_LAYERS, drop_keys, items};

/// Keys that modernizing has replaced, and those that no later release knows.
const LAYER_KEYS: &str = "activationFunction pzxActivationFunction adamMeanDecay adamVarDecay biasL1 biasL2 biasLearningRate
    customLossFunction dist distRecurrent dropOut epsilon l1 l1Bias l2 l2Bias learningRate learningRateSchedule
    legacyBatchScaledL2 momentum momentumSchedule pretrain rho rmsDecay weightInit weightInitRecurrent";
const CONF_KEYS: &str = "backprop extraArgs l1ByParam l2ByParam leakyreluAlpha learningRateByParam learningRatePolicy
    legacyBatchScaledL2 lrPolicyDecayRate lrPolicyPower lrPolicySteps numIterations pretrain redistributeParams
    useDropConnect useRegularization";

/// How a release up to 1.0.0-beta3 trains a whole network.
pub(crate) struct OldNetwork {
    /// How many steps `fit` takes for each batch. Only releases before 1.0.0 have the setting.
    pub iterations: Option<f64>,
    pub backpropagates: bool,
    pub pretrains: bool,
    pub truncates_time: bool,
}

impl OldNetwork {
    pub fn of(json: &Value) -> Self {
        let network = Fields(json);
        Self {
            iterations: main_conf(json).number("numIterations"),
            backpropagates: network.flag("backprop", true),
            pretrains: network.flag("pretrain", false),
            truncates_time: network.text("backpropType") == Some("TruncatedBPTT"),
        }
    }
}

/// Whether a release up to 1.0.0-beta3 divides a finished step by the batch size, and not the gradient.
pub(crate) fn divides_steps(json: &Value) -> bool {
    Fields(json).flag("legacyBatchScaledL2", true) && main_conf(json).flag("miniBatch", true)
}

/// The conf whose settings hold for the whole network.
fn main_conf(json: &Value) -> Fields<'_> {
    Fields(json).object("defaultConfiguration").unwrap_or(Fields(&json["confs"][0]))
}

/// How a release up to 1.0.0-beta3 trains one layer.
#[derive(Clone, Copy)]
pub(crate) struct OldLayer<'j> {
    pub conf: Fields<'j>,
    /// The layer beneath all wrappers.
    pub settings: Fields<'j>,
}

impl OldLayer<'_> {
    pub fn is_before_1_0(self) -> bool {
        self.conf.get("learningRateByParam").is_some()
    }

    pub fn is_before_beta3(self) -> bool {
        self.conf.0.get("l1ByParam").is_some()
    }

    /// 0.7.2 is the last to write `biasL1`.
    pub fn is_before_0_8(self) -> bool {
        self.settings.0.get("biasL1").is_some()
    }

    /// Up to 0.7.2, AdaDelta has no default for its `rho`.
    pub fn lacks_rho(self) -> bool {
        self.is_before_0_8()
            && self.settings.text("updater") == Some("ADADELTA")
            && self.settings.number("rho").is_none()
    }

    pub fn applies_penalties(self) -> bool {
        self.conf.flag("useRegularization", true)
    }

    pub fn has_l1(self) -> bool {
        let is_set = |key| self.settings.number(key) > Some(0.0);
        self.applies_penalties() && (is_set("l1") || is_set("l1Bias"))
    }
}

/// Whether the penalties are the flat `l1` and `l2` of up to 1.0.0-beta3.
pub(crate) fn has_flat_penalties(layer: Fields<'_>) -> bool {
    layer.0.get("l1").is_some()
}

/// A momentum schedule that is a bare map from iterations to values, which no 1.0.0 release loads.
pub(crate) fn old_momentum_schedule(updater: &Value) -> Option<Table> {
    let updater = Fields(updater);
    let momenta = updater.object("momentumSchedule")?;
    let is_old = updater.builtin() == "Nesterovs" && momenta.class().is_empty();
    is_old.then(|| schedule::table(momenta.0))
}

/// Says whether there was one.
pub(crate) fn drop_old_momentum_schedule(updater: &mut Value) -> bool {
    let has_one = old_momentum_schedule(updater).is_some();
    if has_one {
        drop_keys(updater, "momentumSchedule");
    }
    has_one
}

/// Removes the old keys from a modernized document. Some would make a newer DL4J throw.
pub(crate) fn drop_superseded_keys(json: &mut Value) {
    drop_keys(json, CONF_KEYS);
    if let Some(conf) = json.get_mut("defaultConfiguration") {
        clean_conf(conf);
    }
    for conf in items(json, "confs") {
        clean_conf(conf);
    }
    for vertex in items(json, "vertices") {
        if let Some(conf) = vertex.get_mut("layerConf") {
            clean_conf(conf);
        }
    }
}

fn clean_conf(conf: &mut Value) {
    drop_keys(conf, CONF_KEYS);
    if let Some(layer) = conf.get_mut("layer") {
        clean_layer(layer);
    }
}

fn clean_layer(layer: &mut Value) {
    // A user's layer, and a SameDiff layer, may have a use for keys of these names.
    if !Fields(layer).builtin().is_empty() && layer.get("layerParams").is_none() {
        drop_keys(layer, LAYER_KEYS);
        if layer["updater"].is_string() {
            drop_keys(layer, "updater");
        }
        if layer["lossFn"].is_object() {
            drop_keys(layer, "lossFunction");
        }
    }
    for key in INNER_LAYERS {
        if let Some(inner) = layer.get_mut(key) {
            clean_layer(inner);
        }
    }
}
