//! What a configuration says about training, whichever release wrote it.

#![allow(missing_docs)]

use nd_core::internal::list;
use nd_core::{Code, Error, Place};
use nd_io::Context;
use serde_json::Value;

use crate::config::dialect::{Decay, INNER_LAYERS, Policy, old_momentum_schedule, schedule};
use crate::config::fields::Fields;
use crate::network::Node;
use crate::params::Role;
use crate::{Configuration, Layer, NetworkKind};

/// The keys under which a layer has its updaters. A SameDiff layer uses the second.
pub(crate) const UPDATER_KEYS: [&str; 3] = ["iupdater", "updater", "biasUpdater"];

/// Where a node's settings lie in the document, as JSON pointers.
pub(crate) struct Location {
    pub conf: String,
    /// The layers beneath all wrappers: two for `Bidirectional`, and none for a plain vertex.
    pub layers: Vec<String>,
}

impl Location {
    pub fn of(configuration: &Configuration, node: &Node) -> Self {
        let json = &configuration.parsed.json;
        let has_object = |pointer: &String| json.pointer(pointer).is_some_and(Value::is_object);

        let conf = match configuration.kind() {
            NetworkKind::MultiLayerNetwork => format!("/confs/{}", node.position),
            NetworkKind::ComputationGraph => {
                let escaped_name = node.name.replace('~', "~0").replace('/', "~1");
                let mut vertex = format!("/vertices/{escaped_name}");
                while has_object(&format!("{vertex}/underlying")) {
                    vertex += "/underlying";
                }
                vertex + "/layerConf"
            }
        };

        let mut layers = Vec::new();
        let mut pending: Vec<_> =
            [format!("{conf}/layer")].into_iter().filter(has_object).collect();
        while let Some(layer) = pending.pop() {
            let candidates = INNER_LAYERS.iter().rev().map(|key| format!("{layer}/{key}"));
            let wrapped: Vec<_> = candidates.filter(has_object).collect();
            if wrapped.is_empty() {
                layers.push(layer);
            }
            pending.extend(wrapped);
        }
        Self { conf, layers }
    }
}

/// The weights or the biases of a layer, which have settings of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Weights,
    Biases,
}

impl Group {
    pub(crate) fn updater(self, layer: Fields<'_>) -> Option<Fields<'_>> {
        let bias_updater = layer.object("biasUpdater").filter(|_| self == Self::Biases);
        bias_updater.or(layer.object("iupdater")).or(layer.object("updater"))
    }

    pub(crate) fn penalties_key(self) -> &'static str {
        match self {
            Self::Weights => "regularization",
            Self::Biases => "regularizationBias",
        }
    }

    /// Whether the layer learns any parameter of this group.
    pub(crate) fn is_trained_in(self, layer: Layer<'_>) -> bool {
        !layer.is_frozen() && self.is_present_in(layer)
    }

    /// Like [`is_trained_in`](Self::is_trained_in), but one kind of frozen layer counts too: its
    /// gradient is 0, and yet DL4J runs its updater and applies its penalties.
    pub(crate) fn is_updated_in(self, layer: Layer<'_>) -> bool {
        let is_spared = layer.is_frozen() && !layer.type_name().contains("FrozenLayerWithBackprop");
        !is_spared && self.is_present_in(layer)
    }

    fn is_present_in(self, layer: Layer<'_>) -> bool {
        let is_member = |role| match role {
            Role::Weight | Role::Opaque => self == Self::Weights,
            Role::Bias => self == Self::Biases,
            Role::Statistic => false,
        };
        layer.parameters().iter().any(|parameter| is_member(parameter.role))
    }
}

/// Batch normalization has the settings for penalties, and ignores them.
pub(crate) fn applies_penalties(layer: Fields<'_>) -> bool {
    layer.builtin() != "BatchNormalization"
}

/// Whether the penalties are the flat `l1` and `l2` of up to 1.0.0-beta3.
pub(crate) fn has_flat_penalties(layer: Fields<'_>) -> bool {
    layer.0.get("l1").is_some()
}

/// How a group of parameters is trained.
#[derive(Clone, Debug, PartialEq)]
pub struct Training {
    /// `None` for an updater that has none.
    pub learning_rate: Option<Scheduled>,
    pub momentum: Option<Scheduled>,
    /// By name: `l1`, `l2`, `weight_decay`, or a user's class.
    pub penalties: Vec<(String, Scheduled)>,
}

/// A number that may change as training goes on.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheduled {
    /// Where training stopped, if the schedule's formula is known.
    pub value: Option<f64>,
    /// In words.
    pub schedule: Option<String>,
}

impl Layer<'_> {
    /// `None` if the layer trains no such parameters.
    #[doc(hidden)]
    pub fn training(self, group: Group) -> Option<Training> {
        if !group.is_trained_in(self) {
            return None;
        }
        let configuration = self.configuration;
        let node = &configuration.network().nodes[self.index];
        let location = Location::of(configuration, node);
        let layer = Fields(configuration.parsed.json.pointer(location.layers.first()?)?);
        let updater = group.updater(layer)?;

        let setting = |key, schedule_key| match updater.object(schedule_key) {
            Some(schedule) => Some(Scheduled::of(schedule, configuration)),
            None => Some(Scheduled { value: Some(updater.number(key)?), schedule: None }),
        };
        let mut learning_rate = setting("learningRate", "learningRateSchedule");
        if let (Some(rate), Some(rates)) = (&mut learning_rate, &node.rates) {
            rate.schedule = describe_policy(&rates.policy);
        }

        Some(Training {
            learning_rate,
            momentum: setting("momentum", "momentumISchedule"),
            penalties: penalties(layer, group, configuration),
        })
    }
}

fn penalties(
    layer: Fields<'_>,
    group: Group,
    configuration: &Configuration,
) -> Vec<(String, Scheduled)> {
    let listed = layer.0[group.penalties_key()].as_array().filter(|_| applies_penalties(layer));

    let mut penalties = Vec::new();
    for penalty in listed.into_iter().flatten().map(Fields) {
        let (name, key) = match penalty.builtin() {
            "L1Regularization" => ("l1", "l1"),
            "L2Regularization" => ("l2", "l2"),
            // As its author set it.
            "WeightDecay" if has_flat_penalties(layer) => ("l2", "coeff"),
            "WeightDecay" => ("weight_decay", "coeff"),
            _ => (penalty.class(), ""),
        };
        let size = match penalty.object(key) {
            Some(schedule) => Scheduled::of(schedule, configuration),
            None => Scheduled { value: None, schedule: None },
        };
        penalties.push((name.to_owned(), size));
    }
    penalties
}

impl Scheduled {
    fn of(schedule: Fields<'_>, configuration: &Configuration) -> Self {
        let iteration = configuration.iteration().unwrap_or(0);
        let epoch = configuration.epoch().unwrap_or(0);
        let is_fixed = schedule.builtin() == "FixedSchedule";
        Self {
            value: schedule::value_at(schedule, iteration, epoch),
            schedule: (!is_fixed).then(|| describe_schedule(schedule)),
        }
    }
}

/// `StepSchedule by epoch: initialValue 0.1, decayRate 0.5, step 10`
fn describe_schedule(schedule: Fields<'_>) -> String {
    let mut text = schedule.simple_name().to_owned();
    if let Some(unit) = schedule.text("scheduleType") {
        text = format!("{text} by {}", unit.to_lowercase());
    }

    let settings = if let Some(values) = schedule.get("values") {
        describe_table(&schedule::table(values))
    } else {
        let fields = schedule.0.as_object().into_iter().flatten();
        list(fields.filter_map(|(key, value)| Some(format!("{key} {}", value.as_f64()?))))
    };
    if settings.is_empty() { text } else { format!("{text}: {settings}") }
}

fn describe_table(table: &schedule::Table) -> String {
    const SHOWN: usize = 6;
    let entries = table.iter().take(SHOWN).map(|(start, value)| format!("{value} from {start}"));
    let rest = (table.len() > SHOWN).then(|| format!("and {} more", table.len() - SHOWN));
    list(entries.chain(rest))
}

fn describe_policy(policy: &Policy) -> Option<String> {
    Some(match *policy {
        Policy::Constant => return None,
        Policy::Score => "Score policy".to_owned(),
        Policy::Schedule(ref table) => format!("Schedule policy: {}", describe_table(table)),
        Policy::Decay(decay) => match decay {
            Decay::Exponential { rate } => format!("Exponential policy: decay {rate}"),
            Decay::Inverse { rate, power } => {
                format!("Inverse policy: decay {rate}, power {power}")
            }
            Decay::Step { rate, steps } => format!("Step policy: decay {rate}, steps {steps}"),
            Decay::TorchStep { rate, steps } => {
                format!("TorchStep policy: decay {rate}, steps {steps}")
            }
            Decay::Poly { power, .. } => format!("Poly policy: power {power}"),
            Decay::Sigmoid { rate, steps } => {
                format!("Sigmoid policy: decay {rate}, steps {steps}")
            }
        },
    })
}

/// Finds the settings for training that keep DL4J from loading a model.
pub(crate) fn audit(configuration: &Configuration, place: &Place, cx: &Context) {
    let json = &configuration.parsed.json;
    let has_old_schedule = |node: &&Node| {
        let layers = Location::of(configuration, node).layers;
        let mut layers = layers.iter().filter_map(|pointer| json.pointer(pointer));
        layers.any(|layer| {
            UPDATER_KEYS.iter().any(|key| old_momentum_schedule(&layer[key]).is_some())
        })
    };
    let Some(node) = configuration.network().nodes.iter().find(has_old_schedule) else { return };

    // With the old rates beside it, the schedule is in the dialect that it belongs to.
    if node.rates.is_some() {
        return;
    }
    let message = format!(
        "layer {} has a momentumSchedule in the form of 0.9.1 in a newer configuration, which DL4J cannot load; converting the model for a release mends it",
        node.name
    );
    cx.findings().fault(Err(Error::new(Code::Configuration, message).at(place)));
}
