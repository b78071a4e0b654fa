//! Finding the units of a layer whose weights are gone.

use super::tally::sum;

/// A unit is dead if its weights are at most this share of those of a strong unit.
const NEGLIGIBLE: f64 = 1e-6;

/// Sums up the magnitudes of each unit's weights while they pass.
#[derive(Clone, Debug)]
pub(crate) struct Units {
    /// How many stored values in a row belong to one unit.
    run: usize,
    /// After so many runs the first unit comes again.
    count: usize,
    strengths: Vec<f64>,
}

impl Units {
    /// `None` if there is nothing to compare.
    pub fn new(count: usize, run: usize) -> Option<Self> {
        (count > 1 && run > 0).then_some(Self { run, count, strengths: Vec::new() })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// `position` is that of the first of the values.
    pub fn add(&mut self, position: usize, mut values: &[f64]) {
        let mut unit = position / self.run % self.count;
        let mut rest_of_run = self.run - position % self.run;
        while !values.is_empty() {
            let (weights, rest) = values.split_at(rest_of_run.min(values.len()));
            if unit == self.strengths.len() {
                self.strengths.push(0.0);
            }
            self.strengths[unit] += sum(weights, f64::abs);

            values = rest;
            rest_of_run = self.run;
            unit = if unit + 1 == self.count { 0 } else { unit + 1 };
        }
    }

    /// The measure is the upper decile, so that one unit that has exploded does not dwarf the rest.
    pub fn dead(&self) -> Vec<usize> {
        let mut sorted: Vec<_> =
            self.strengths.iter().copied().filter(|strength| strength.is_finite()).collect();
        sorted.sort_by(f64::total_cmp);
        let strong = sorted.get(sorted.len() * 9 / 10).copied().unwrap_or(0.0);

        let is_dead = |unit: &usize| self.strengths[*unit] <= NEGLIGIBLE * strong;
        (0..self.strengths.len()).filter(is_dead).collect()
    }
}
