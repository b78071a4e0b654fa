//! Carrying the settings for training over, so that a model trains on as it did.

mod losses;
mod policies;
mod report;
mod steps;

use std::collections::HashMap;
use std::num::NonZeroUsize;

use nd_core::{Array, Release};
use nd_io::Findings;
use serde_json::Value;

use self::policies::Policies;
use self::report::Report;
use self::steps::{Division, StepRule};
use crate::json::Fields;
use crate::json::dialect::{drop_old_momentum_schedule, has_flat_penalties};
use crate::network::Role;
use crate::training::{Group, Location, UPDATER_KEYS, settings_of};
use crate::weights::part_name;
use crate::{Configuration, Layer, flat};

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
            division: Division::of(source.document(), resumption.batch_size),
            has_state: resumption.has_state,
        });

        for layer in source.layers() {
            let node = layer.node();
            let location = Location::of(source, node);
            let Some(conf) = source.document().pointer(&location.conf).map(Fields) else {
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
            if drop_old_momentum_schedule(updater) && updater.get("momentumISchedule").is_some() {
                self.report.changed("the momentum's schedule becomes a MapSchedule", layer);
            }
        }
    }

    fn note_state_factors(&mut self, layer: Layer<'_>, settings: Fields<'_>, rule: &StepRule) {
        for parameter in layer.parameters() {
            let group = if parameter.role == Role::Bias { Group::Biases } else { Group::Weights };
            for (part, factor) in rule.state_factors(settings, group) {
                self.state_factors.insert(part_name(parameter.name(), part), factor);
            }
        }
    }

    /// Brings the source's updater state to the scale of the gradients that it will now meet.
    pub fn rescale(&self, state: &mut [(String, Array)]) {
        for (name, part) in state {
            if let Some(&factor) = self.state_factors.get(name) {
                flat::change_each(part, |value| value * factor);
            }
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
    let mut layers = source.network().nodes.iter().flat_map(|node| settings_of(source, node));

    source.written_by().latest() < Release::Beta4
        && layers.any(|layer| has_flat_penalties(layer) && layer.object("layerParams").is_none())
}
