//! Carrying the settings for training over, so that a model trains on as it did.

mod losses;
mod policies;
mod report;
mod steps;

use std::collections::HashMap;
use std::num::NonZeroUsize;

use nd_core::internal::Convert;
use nd_core::{Array, Release, Scalar};
use nd_io::Findings;
use serde_json::Value;

use self::policies::Policies;
use self::report::Report;
use self::steps::{Division, StepRule};
use crate::config::dialect::{drop_keys, old_momentum_schedule};
use crate::config::fields::Fields;
use crate::params::Role;
use crate::training::{Group, Location, UPDATER_KEYS, has_flat_penalties};
use crate::{Configuration, Layer};

/// What a conversion knows about the training that is to go on.
#[derive(Clone, Copy)]
pub(super) struct Resumption {
    pub batch_size: Option<NonZeroUsize>,
    /// Whether the updater's state comes along.
    pub has_state: bool,
}

/// What is left to do once the configuration is converted.
#[derive(Default)]
pub(super) struct TrainingPlan {
    /// What to multiply the updater's state by, by names such as `0_W/m`.
    state_factors: HashMap<String, f64>,
    report: Report,
}

impl TrainingPlan {
    /// Converts the settings in `json`, which is still a copy of the source's document.
    pub fn new(source: &Configuration, json: &mut Value, resumption: Resumption) -> Self {
        let mut plan = Self::default();
        let mut policies = Policies::new(source);
        let rule = has_old_steps(source).then(|| StepRule {
            division: Division::of(&source.parsed.json, resumption.batch_size),
            has_state: resumption.has_state,
        });

        for (layer, node) in source.layers().zip(&source.network().nodes) {
            let location = Location::of(source, node);
            let Some(conf) = source.parsed.json.pointer(&location.conf).map(Fields) else {
                continue;
            };
            for pointer in &location.layers {
                let Some(settings) = json.pointer_mut(pointer) else { continue };
                if let Some(rates) = &node.rates {
                    policies.carry_over(&rates.policy, layer, settings, &mut plan.report);
                }
                plan.drop_old_momentum_schedules(layer, settings);

                if let Some(rule) = &rule {
                    losses::of_layer(layer, conf, settings, rule.division, &mut plan.report);
                    plan.note_state_factors(layer, Fields(settings), rule);
                    rule.convert(layer, settings, &mut plan.report);
                }
            }
        }
        if rule.is_some() {
            losses::of_network(source, &mut plan.report);
        }
        plan
    }

    /// The dialect has put today's form beside each.
    fn drop_old_momentum_schedules(&mut self, layer: Layer<'_>, settings: &mut Value) {
        for key in UPDATER_KEYS {
            let Some(updater) = settings.get_mut(key) else { continue };
            if old_momentum_schedule(updater).is_none() {
                continue;
            }
            drop_keys(updater, "momentumSchedule");
            if updater.get("momentumISchedule").is_some() {
                self.report.changed("the momentum's schedule becomes a MapSchedule", layer);
            }
        }
    }

    fn note_state_factors(&mut self, layer: Layer<'_>, settings: Fields<'_>, rule: &StepRule) {
        for parameter in layer.parameters() {
            let group = if parameter.role == Role::Bias { Group::Biases } else { Group::Weights };
            for (part, factor) in rule.state_factors(settings, group) {
                self.state_factors.insert(format!("{}/{part}", parameter.name()), factor);
            }
        }
    }

    /// Brings the source's updater state to the scale of the gradients that it will now meet.
    pub fn rescale(&self, state: &mut [(String, Array)]) {
        for (name, part) in state {
            let Some(&factor) = self.state_factors.get(name) else { continue };
            nd_core::match_typed!(&mut part.0, values => values.mapv_inplace(|value| {
                Convert::from_scalar(Scalar::Float(value.to_scalar().to_f64() * factor))
            }));
        }
    }

    /// Says what was changed, and what will differ.
    pub fn announce(&self, source: &Configuration, release: Release, findings: &Findings) {
        self.report.announce(source.written_by(), release, findings);
    }
}

/// Whether the model takes its steps as releases up to 1.0.0-beta3 do.
///
/// The keys tell, since a conversion drops them from every layer but a SameDiff layer.
fn has_old_steps(source: &Configuration) -> bool {
    let json = &source.parsed.json;
    let pointers = source.network().nodes.iter().flat_map(|node| Location::of(source, node).layers);
    let mut layers = pointers.filter_map(|pointer| json.pointer(&pointer)).map(Fields);

    source.written_by().latest() < Release::Beta4
        && layers.any(|layer| has_flat_penalties(layer) && layer.object("layerParams").is_none())
}

/// The conf whose settings hold for the whole network.
fn main_conf(json: &Value) -> Fields<'_> {
    Fields(json).object("defaultConfiguration").unwrap_or(Fields(&json["confs"][0]))
}
