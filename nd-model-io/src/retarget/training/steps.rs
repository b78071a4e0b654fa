//! Making today's update rule take the steps of the one of up to 1.0.0-beta3.
//!
//! With G the gradient summed over a batch of N examples, and w the weights, a step is
//!
//! ```text
//! up to beta2    (updater(normalize(G)) + l1 sign(w) + l2 w) / N
//! in beta3        updater(normalize(G / N)) + l1 sign(w) + l2 w
//! from beta4 on   updater(normalize(G / N) + l1 sign(w)) + decay w
//! ```

use std::num::NonZeroUsize;

use serde_json::{Value, json};

use super::report::Report;
use crate::Layer;
use crate::json::dialect::divides_steps;
use crate::json::{Fields, schedule};
use crate::training::{Group, UPDATER_KEYS, applies_penalties};

/// Whether the old release divides a finished step by the batch size.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Division {
    /// It divides the gradient, as later releases do, or nothing at all.
    None,
    By(f64),
    ByUnknownSize,
}

impl Division {
    pub fn of(json: &Value, batch_size: Option<NonZeroUsize>) -> Self {
        if !divides_steps(json) {
            return Self::None;
        }
        match batch_size.map(NonZeroUsize::get) {
            Some(1) => Self::None,
            Some(size) => Self::By(size as f64),
            None => Self::ByUnknownSize,
        }
    }

    fn divisor(self) -> f64 {
        match self {
            Self::By(size) => size,
            Self::None | Self::ByUnknownSize => 1.0,
        }
    }
}

/// What a layer does to its gradient before the updater sees it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Normalization {
    None,
    Clip,
    ToUnitLength,
}

impl Normalization {
    pub fn of(settings: Fields<'_>) -> Self {
        match settings.text("gradientNormalization").unwrap_or_default() {
            name if name.starts_with("Clip") => Self::Clip,
            name if name.starts_with("Renormalize") => Self::ToUnitLength,
            _ => Self::None,
        }
    }
}

pub(super) struct StepRule {
    pub division: Division,
    pub has_state: bool,
}

impl StepRule {
    /// How many times as large the old updater's input was as the new one's will be.
    fn input_ratio(&self, normalization: Normalization) -> f64 {
        if normalization == Normalization::ToUnitLength { 1.0 } else { self.division.divisor() }
    }

    /// What to multiply each part of the updater's state by.
    pub fn state_factors(&self, settings: Fields<'_>, group: Group) -> Vec<(&'static str, f64)> {
        let Division::By(batch_size) = self.division else { return Vec::new() };
        let linear = self.input_ratio(Normalization::of(settings)).recip();
        let squared = linear * linear;

        match group.updater(settings).map(Fields::builtin).unwrap_or_default() {
            // The velocity is a step, and not a gradient.
            "Nesterovs" => vec![("v", batch_size.recip())],
            "Adam" | "Nadam" | "AMSGrad" => vec![("m", linear), ("v", squared), ("vHat", squared)],
            "AdaMax" => vec![("m", linear), ("u", linear)],
            "AdaGrad" => vec![("grad", squared)],
            "RmsProp" => vec![("g", squared)],
            "AdaDelta" => vec![("msg", squared), ("msdx", batch_size.powi(-2))],
            _ => Vec::new(),
        }
    }

    pub fn convert(&self, layer: Layer<'_>, settings: &mut Value, report: &mut Report) {
        let normalization = Normalization::of(Fields(settings));
        let groups = [Group::Weights, Group::Biases].into_iter();
        let updated_groups: Vec<_> = groups.filter(|group| group.is_updated_in(layer)).collect();
        if updated_groups.is_empty() {
            return;
        }

        for updater in updated_groups.iter().filter_map(|group| group.updater(Fields(settings))) {
            self.check_updater(layer, updater, normalization, report);
        }
        if let Division::By(batch_size) = self.division {
            let before = settings.clone();
            self.divide(settings, batch_size, normalization);
            if *settings != before {
                report.changed(format!("training is rescaled for batches of {batch_size}"), layer);
            }
        }
        if applies_penalties(Fields(settings)) {
            for group in updated_groups {
                self.convert_penalties(layer, settings, group, report);
            }
        }
    }

    /// Reports what the division by the batch size does to an updater, unless it is made up for.
    fn check_updater(
        &self,
        layer: Layer<'_>,
        updater: Fields<'_>,
        normalization: Normalization,
        report: &mut Report,
    ) {
        if self.division == Division::None {
            return;
        }
        let class = updater.builtin();
        let name = updater.simple_name();
        let is_unit_length = normalization == Normalization::ToUnitLength;
        let rates = updater.object("learningRateSchedule");
        let has_opaque_rates = rates.is_some_and(|rates| rates.builtin().is_empty());
        let needs_lower_rate = is_unit_length || !is_linear(class);

        if class.is_empty() || (has_opaque_rates && needs_lower_rate) {
            let difference = format!(
                "the steps of {name} are no longer divided by the batch size, and only a user's class knows how to make up for that"
            );
            return report.differs(difference, layer);
        }
        if class == "AdaDelta" && is_unit_length {
            let difference = "AdaDelta would need two epsilons for renormalized gradients, so its steps are larger where gradients are tiny";
            report.differs(difference, layer);
        }
        if ["AdaGrad", "RmsProp"].contains(&class) && !self.has_state && !is_unit_length {
            let difference = format!(
                "{name} starts without saved state, from a value that now weighs more, so that its first steps are smaller where gradients are tiny"
            );
            report.differs(difference, layer);
        }

        if self.division != Division::ByUnknownSize {
            return;
        }
        if needs_lower_rate {
            report.needs_batch_size(format!("{name}'s steps grow to N times their size"), layer);
        } else if class == "Nesterovs" && self.has_state {
            report.needs_batch_size("the saved velocity of Nesterovs is N times too large", layer);
        }
        if normalization == Normalization::Clip {
            report.needs_batch_size("gradients are clipped only at N times the size", layer);
        }
    }

    /// Puts the division by the batch size into the threshold and the updaters.
    fn divide(&self, settings: &mut Value, batch_size: f64, normalization: Normalization) {
        let input_ratio = self.input_ratio(normalization);
        if normalization == Normalization::Clip {
            divide_number(settings, "gradientNormalizationThreshold", batch_size);
        }

        for key in UPDATER_KEYS {
            let Some(updater) = settings.get_mut(key) else { continue };
            match Fields(updater).builtin() {
                class if is_linear(class) && input_ratio == batch_size => {}
                "NoOp" => {
                    let class = "org.nd4j.linalg.learning.config.Sgd";
                    *updater = json!({ "@class": class, "learningRate": batch_size.recip() });
                }
                "Sgd" | "Nesterovs" | "AdaMax" => divide_rate(updater, batch_size),
                "Adam" | "Nadam" | "AMSGrad" | "AdaGrad" | "RmsProp" => {
                    divide_rate(updater, batch_size);
                    divide_number(updater, "epsilon", input_ratio);
                }
                // Its epsilon is added to squares.
                "AdaDelta" => divide_number(updater, "epsilon", batch_size * batch_size),
                _ => {}
            }
        }
    }

    fn convert_penalties(
        &self,
        layer: Layer<'_>,
        settings: &mut Value,
        group: Group,
        report: &mut Report,
    ) {
        let inverse_rate = group.updater(Fields(settings)).and_then(inverse_rate);
        let penalties = settings.get_mut(group.penalties_key()).and_then(Value::as_array_mut);

        for penalty in penalties.into_iter().flatten() {
            let (name, key) = match Fields(penalty).builtin() {
                "L1Regularization" => ("L1", "l1"),
                "WeightDecay" => ("L2", "coeff"),
                _ => continue,
            };
            let Some(old_size) = Fields(&penalty[key]).number("value") else { continue };
            let size = old_size / self.division.divisor();
            penalty[key] = schedule::fixed(size);

            if name == "L1" {
                let divided = inverse_rate.as_ref().and_then(|rate| schedule::scaled(rate, size));
                let Some(divided) = divided else {
                    let difference = "L1 now passes through the updater along with the gradient, whereas it was added to the step, and no setting makes up for that";
                    report.differs(difference, layer);
                    continue;
                };
                penalty[key] = divided;
                report
                    .changed("L1 is divided by the learning rate, which now applies to it", layer);
            }
            match self.division {
                Division::None => {}
                Division::By(batch_size) => report
                    .changed(format!("{name} is divided by the batch size, {batch_size}"), layer),
                Division::ByUnknownSize => {
                    report.needs_batch_size(format!("{name} is N times as strong"), layer);
                }
            }
        }
    }
}

/// Whether twice the gradients give twice the steps.
fn is_linear(class: &str) -> bool {
    ["Sgd", "Nesterovs", "NoOp"].contains(&class)
}

/// The schedule that undoes an updater, for those that only multiply by a rate.
fn inverse_rate(updater: Fields<'_>) -> Option<Value> {
    match (updater.builtin(), updater.get("learningRateSchedule")) {
        ("NoOp", _) => Some(schedule::fixed(1.0)),
        ("Sgd", Some(rates)) => schedule::reciprocal(rates),
        ("Sgd", None) => schedule::reciprocal(&schedule::fixed(updater.number("learningRate")?)),
        _ => None,
    }
}

fn divide_rate(updater: &mut Value, divisor: f64) {
    divide_number(updater, "learningRate", divisor);
    if let Some(rates) = schedule::scaled(&updater["learningRateSchedule"], divisor.recip()) {
        updater["learningRateSchedule"] = rates;
    }
}

fn divide_number(object: &mut Value, key: &str, divisor: f64) {
    if let Some(number) = Fields(object).number(key).filter(|number| number.is_finite()) {
        object[key] = (number / divisor).into();
    }
}
