//! The learning rates of up to 0.9.1, which are kept by parameter and changed by a policy.

use serde_json::Value;

use crate::json::Fields;
use crate::json::schedule::{self, Table};

/// The rates of one layer.
#[derive(Clone, Debug)]
pub(crate) struct Rates {
    /// As they were when the model was saved.
    by_parameter: Value,
    initial_rate: Option<f64>,
    initial_bias_rate: Option<f64>,
    pub(crate) policy: Policy,
}

/// How a rate changes in each iteration.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Policy {
    Constant,
    /// The rate is set anew at some iterations.
    Schedule(Table),
    /// The rate falls when the score stalls.
    Score,
    Decay(Decay),
}

/// A formula that DL4J applies to the last iteration's rate, and not to the initial one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Decay {
    Exponential { rate: f64 },
    Inverse { rate: f64, power: f64 },
    Step { rate: f64, steps: f64 },
    TorchStep { rate: f64, steps: f64 },
    Poly { power: f64, iterations: f64 },
    Sigmoid { rate: f64, steps: f64 },
}

impl Rates {
    pub(crate) fn of(conf: Fields<'_>) -> Option<Self> {
        let layer = Fields(&conf.0["layer"]);
        Some(Self {
            by_parameter: conf.get("learningRateByParam")?.clone(),
            initial_rate: layer.number("learningRate"),
            initial_bias_rate: layer.number("biasLearningRate"),
            policy: Policy::of(conf, layer),
        })
    }

    /// Whether two parameters have had the same rate at every step.
    pub(crate) fn agree(&self, key: &str, neighbor: &Self, neighbor_key: &str) -> bool {
        let started_alike = self.initial_rate == neighbor.initial_rate
            && self.initial_rate_of(key) == neighbor.initial_rate_of(neighbor_key);
        let have_same_past = match self.policy {
            Policy::Constant => true,
            Policy::Score => false,
            Policy::Schedule(_) | Policy::Decay(_) => started_alike,
        };
        have_same_past
            && self.policy == neighbor.policy
            && self.by_parameter[key] == neighbor.by_parameter[neighbor_key]
    }

    fn initial_rate_of(&self, key: &str) -> Option<f64> {
        let is_bias = key.ends_with('b') || ["bF", "bB"].contains(&key);
        self.initial_bias_rate.filter(|_| is_bias).or(self.initial_rate)
    }
}

impl Policy {
    pub(super) fn of(conf: Fields<'_>, layer: Fields<'_>) -> Self {
        let setting = |key| conf.number(key).unwrap_or(0.0);
        let rate = setting("lrPolicyDecayRate");
        let power = setting("lrPolicyPower");
        let steps = setting("lrPolicySteps");

        match conf.text("learningRatePolicy").unwrap_or_default() {
            "Schedule" => Self::Schedule(schedule::table(&layer.0["learningRateSchedule"])),
            "Score" => Self::Score,
            "Exponential" => Self::Decay(Decay::Exponential { rate }),
            "Inverse" => Self::Decay(Decay::Inverse { rate, power }),
            "Step" => Self::Decay(Decay::Step { rate, steps }),
            "TorchStep" => Self::Decay(Decay::TorchStep { rate, steps }),
            "Poly" => Self::Decay(Decay::Poly { power, iterations: setting("numIterations") }),
            "Sigmoid" => Self::Decay(Decay::Sigmoid { rate, steps }),
            _ => Self::Constant,
        }
    }
}

impl Decay {
    /// What the rate is multiplied by in this iteration.
    pub fn factor(self, iteration: u64) -> f64 {
        let time = iteration as f64;
        match self {
            Self::Exponential { rate } => rate.powf(time),
            Self::Inverse { rate, power } => (1.0 + rate * time).powf(-power),
            Self::Step { steps, .. } if time < steps => 1.0,
            Self::Step { rate, steps } => rate.powf((time / steps).floor()),
            Self::TorchStep { rate, steps } if iteration > 1 && steps % time == 0.0 => rate,
            Self::TorchStep { .. } => 1.0,
            Self::Poly { power, iterations } => (1.0 - time / iterations).powf(power),
            Self::Sigmoid { rate, steps } => 1.0 / (1.0 + (rate * (steps - time)).exp()),
        }
    }

    /// Whether the rate stays as it is in every iteration after this one.
    pub fn has_ended(self, iteration: u64) -> bool {
        match self {
            Self::TorchStep { steps, .. } => steps != 0.0 && iteration as f64 >= steps,
            // The others are monotonic, and DL4J counts in an `int`.
            _ => self.factor(iteration + 1) == 1.0 && self.factor(i32::MAX as u64) == 1.0,
        }
    }
}
