//! The statistics of values that pass only once.

use serde::Serialize;

use super::histogram::{Histogram, power_of_two_below};

/// What [`Statistics`](crate::Statistics) says, without its second pass. For that, the bins of the
/// histogram reach a little beyond the range.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    pub finite: u64,
    pub nans: u64,
    pub infinities: u64,
    pub zeros: u64,
    /// `None` if no value is finite. The rest then says nothing.
    pub range: Option<(f64, f64)>,
    pub mean: f64,
    /// The deviation of the population.
    pub std: f64,
    pub histogram: Histogram,
}

impl Tally {
    pub(crate) fn add(&mut self, values: &[f64]) {
        let not_finite = values.iter().filter(|value| !value.is_finite()).count();
        if not_finite == 0 {
            return self.add_finite(values);
        }

        let nans = values.iter().filter(|value| value.is_nan()).count();
        self.nans += nans as u64;
        self.infinities += (not_finite - nans) as u64;
        let finite: Vec<_> = values.iter().copied().filter(|value| value.is_finite()).collect();
        self.add_finite(&finite);
    }

    pub(crate) fn not_finite(&self) -> u64 {
        self.nans + self.infinities
    }

    pub(crate) fn is_all_zeros(&self) -> bool {
        self.zeros > 0 && self.zeros == self.finite + self.not_finite()
    }

    fn add_finite(&mut self, values: &[f64]) {
        let Some(&first) = values.first() else { return };
        let min = reduce(values, first, |value| value, |a, b| if b < a { b } else { a });
        let max = reduce(values, first, |value| value, |a, b| if b > a { b } else { a });
        let range = self.range.map_or((min, max), |(low, high)| (low.min(min), high.max(max)));
        self.range = Some(range);
        self.histogram.add(values, range);
        self.zeros += values.iter().filter(|&&value| value == 0.0).count() as u64;

        // Scaled values cannot overflow when they are squared.
        let scale = power_of_two_below(min.abs().max(max.abs()));
        let per_scale = scale.recip();
        let count = values.len() as f64;
        let mean = sum(values, |value| value * per_scale) / count;
        let variance = sum(values, |value| (value * per_scale - mean).powi(2)) / count;
        self.merge_moments(values.len() as u64, mean * scale, variance.sqrt() * scale);
    }

    fn merge_moments(&mut self, count: u64, mean: f64, std: f64) {
        self.finite += count;
        let new_share = count as f64 / self.finite as f64;
        let old_share = 1.0 - new_share;

        let within = (self.std * old_share.sqrt()).hypot(std * new_share.sqrt());
        let weight = (old_share * new_share).sqrt();
        self.std = within.hypot(mean * weight - self.mean * weight);
        self.mean += mean * new_share - self.mean * new_share;
    }
}

/// The sum of a term of each value.
pub(super) fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    reduce(values, 0.0, term, |a, b| a + b)
}

/// Runs in lanes, so that it vectorizes. Each lane begins at `start`.
fn reduce(
    values: &[f64],
    start: f64,
    term: impl Fn(f64) -> f64,
    combine: impl Fn(f64, f64) -> f64,
) -> f64 {
    const LANES: usize = 8;
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = combine(*lane, term(value));
        }
    }
    lanes.into_iter().chain(rest.iter().map(|&value| term(value))).fold(start, combine)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally_of(pieces: &[&[f64]]) -> Tally {
        let mut tally = Tally::default();
        for piece in pieces {
            tally.add(piece);
        }
        tally
    }

    #[test]
    fn pieces_add_up_to_the_whole() {
        let tally = tally_of(&[&[2.0, 4.0, f64::NAN], &[], &[4.0, 4.0, 5.0, 5.0], &[7.0, 9.0]]);
        assert_eq!((tally.range, tally.finite, tally.nans), (Some((2.0, 9.0)), 8, 1));
        assert!((tally.mean - 5.0).abs() < 1e-14 && (tally.std - 2.0).abs() < 1e-14);
        assert_eq!(tally.histogram.counts.iter().sum::<u64>(), 8);
    }

    #[test]
    fn the_ends_of_float64_do_not_overflow() {
        let tally = tally_of(&[&[5e-324], &[f64::MAX], &[f64::MIN], &[0.0, f64::INFINITY]]);
        assert!((tally.std / f64::MAX - 0.5_f64.sqrt()).abs() < 1e-14);
        assert_eq!((tally.zeros, tally.infinities), (1, 1));
        assert_eq!(tally.histogram.counts.iter().sum::<u64>(), 4);
    }
}
