//! Turning the learning-rate policies of up to 0.9.1 into schedules.

use serde_json::Value;

use super::report::Report;
use crate::json::Fields;
use crate::json::dialect::{Decay, Policy, old_momentum_schedule};
use crate::json::schedule::{self, Table};
use crate::training::{Group, UPDATER_KEYS};
use crate::{Configuration, Layer};

/// How many iterations a decay is followed for, and how many changes its table may have.
const MAX_ITERATIONS: u64 = 1_000_000;
const MAX_ENTRIES: usize = 5_000;
/// Once a rate has fallen by this factor, its steps are lost in rounding.
const VANISHED: f64 = 1e-12;
/// A relative change that is too small for an entry of its own.
const RESOLUTION: f64 = 1e-9;

pub(super) struct Policies {
    next_iteration: u64,
    /// The last decay that was followed. Layers share theirs, and following one takes time.
    course: Option<Course>,
}

/// Where a decay takes a rate of 1.
struct Course {
    decay: Decay,
    factors: Table,
    /// The first iteration that the table is wrong for.
    cut_at: Option<u64>,
}

impl Policies {
    pub fn new(source: &Configuration) -> Self {
        let next_iteration = source.iteration().unwrap_or(0).min(i32::MAX as u64);
        Self { next_iteration, course: None }
    }

    /// Gives a layer's updaters the schedule that goes on from their current rates.
    pub fn carry_over(
        &mut self,
        policy: &Policy,
        layer: Layer<'_>,
        settings: &mut Value,
        report: &mut Report,
    ) {
        if !Group::Weights.is_trained_in(layer) {
            return;
        }
        self.check_momentum(layer, &settings["iupdater"], report);

        for key in UPDATER_KEYS {
            let Some(updater) = settings.get_mut(key) else { continue };
            let Some(rate) = Fields(updater).number("learningRate") else { continue };
            if let Some(rates) = self.rates_from(rate, policy, layer, report) {
                updater["learningRateSchedule"] = schedule::of_table(&rates);
                report.changed("the learning rate's policy becomes a MapSchedule", layer);
            }
        }
    }

    /// `None` if the rate stays as it is.
    fn rates_from(
        &mut self,
        rate: f64,
        policy: &Policy,
        layer: Layer<'_>,
        report: &mut Report,
    ) -> Option<Table> {
        let mut rates = match policy {
            Policy::Constant => return None,
            Policy::Score => {
                report.differs("the learning rate no longer falls when the score stalls", layer);
                return None;
            }
            Policy::Schedule(rates) => {
                let mut rates = rates.clone();
                // The old release heeds an entry only in its very iteration.
                if schedule::look_up(&rates, self.next_iteration) != Some(rate) {
                    rates.entry(self.next_iteration).or_insert(rate);
                }
                rates
            }
            Policy::Decay(_) if rate == 0.0 => return None,
            Policy::Decay(decay) => {
                let course = self.follow(*decay);
                if let Some(iteration) = course.cut_at {
                    let difference = format!(
                        "the learning rate follows its policy up to iteration {iteration}, and then stays as it is"
                    );
                    report.differs(difference, layer);
                }
                course.factors.iter().map(|(&start, factor)| (start, rate * factor)).collect()
            }
        };
        rates.entry(0).or_insert(rate);
        Some(rates)
    }

    fn follow(&mut self, decay: Decay) -> &Course {
        self.course.take_if(|course| course.decay != decay);
        self.course.get_or_insert_with(|| Course::new(decay, self.next_iteration))
    }

    /// 0.9.x saves the current momentum with only the first of the layers that share an updater.
    fn check_momentum(&self, layer: Layer<'_>, updater: &Value, report: &mut Report) {
        let Some(momenta) = old_momentum_schedule(updater) else { return };
        let Some(scheduled) = schedule::look_up(&momenta, self.next_iteration) else { return };
        let Some(saved) = Fields(updater).number("momentum") else { return };

        if saved != scheduled && !momenta.contains_key(&self.next_iteration) {
            let difference = format!(
                "the momentum goes on at the schedule's {scheduled}, as before the model was saved, whereas the old release would fall back to {saved} on loading it"
            );
            report.differs(difference, layer);
        }
    }
}

impl Course {
    fn new(decay: Decay, first_iteration: u64) -> Self {
        let mut factors = Table::new();
        let mut factor = 1.0;
        let mut listed_factor = 1.0;

        let end = first_iteration + MAX_ITERATIONS;
        for iteration in first_iteration..end {
            factor *= decay.factor(iteration);
            if !factor.is_finite() || factor < 0.0 || factors.len() == MAX_ENTRIES {
                return Self { decay, factors, cut_at: Some(iteration) };
            }
            if (factor - listed_factor).abs() > listed_factor * RESOLUTION {
                factors.insert(iteration, factor);
                listed_factor = factor;
            }
            if factor < VANISHED || decay.has_ended(iteration) {
                return Self { decay, factors, cut_at: None };
            }
        }
        Self { decay, factors, cut_at: Some(end) }
    }
}
