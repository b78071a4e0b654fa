//! What a configuration says about training, whichever release wrote it.

#![allow(missing_docs)]

use nd_core::Result;
use nd_core::internal::list;
use serde_json::Value;

use crate::json::dialect::{Decay, Policy, has_flat_penalties, old_momentum_schedule};
use crate::json::{Fields, INNER_LAYERS, invalid, schedule};
use crate::network::{Node, Role};
use crate::wording::abridged;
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
        let json = configuration.document();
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

/// The JSON of the layers beneath a node's wrappers.
pub(crate) fn settings_of<'c>(configuration: &'c Configuration, node: &Node) -> Vec<Fields<'c>> {
    let pointers = Location::of(configuration, node).layers;
    pointers
        .iter()
        .filter_map(|pointer| configuration.document().pointer(pointer))
        .map(Fields)
        .collect()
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

        // Its bias has the weights' updater, but the penalties of a bias.
        let is_center_loss = layer.node().unit.core().class == "CenterLossOutputLayer";
        !is_spared && (is_center_loss || self.is_present_in(layer))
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

impl Training {
    /// `None` if the layer trains no such parameters.
    pub(crate) fn of(layer: Layer<'_>, group: Group) -> Option<Self> {
        if !group.is_trained_in(layer) {
            return None;
        }
        let configuration = layer.configuration();
        let node = layer.node();
        let settings = *settings_of(configuration, node).first()?;
        let updater = group.updater(settings)?;

        let setting = |key, schedule_key| match updater.object(schedule_key) {
            Some(schedule) => Some(Scheduled::of(schedule, configuration)),
            None => Some(Scheduled { value: Some(updater.number(key)?), schedule: None }),
        };
        let mut learning_rate = setting("learningRate", "learningRateSchedule");
        if let (Some(rate), Some(rates)) = (&mut learning_rate, &node.rates) {
            rate.schedule = describe_policy(&rates.policy);
        }

        Some(Self {
            learning_rate,
            momentum: setting("momentum", "momentumISchedule"),
            penalties: penalties(settings, group, configuration),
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
    let entries: Vec<_> =
        table.iter().map(|(start, value)| format!("{value} from {start}")).collect();
    abridged(&entries, SHOWN)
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

/// Fails if a setting for training keeps DL4J from loading the model.
pub(crate) fn check_loadable(configuration: &Configuration) -> Result<()> {
    let has_old_schedule = |settings: Fields<'_>| {
        UPDATER_KEYS.iter().any(|key| old_momentum_schedule(&settings.0[key]).is_some())
    };

    for node in &configuration.network().nodes {
        // With the old rates beside it, the schedule is in the dialect that it belongs to.
        if node.rates.is_none()
            && settings_of(configuration, node).into_iter().any(has_old_schedule)
        {
            return Err(invalid(format!(
                "layer {} has a momentumSchedule in the form of 0.9.1 in a newer configuration, which DL4J cannot load; converting the model for a release mends it",
                node.name
            )));
        }
    }
    Ok(())
}
