//! A histogram of values whose range is not known beforehand.

use serde::Serialize;

const MOST_BINS: f64 = 64.0;
/// No bin is narrower than this share of the largest magnitude, so that bins are numbered exactly.
const FINEST: f64 = 1e-14;

/// Each bin is as wide as a power of two, and starts at a multiple of that. When the range grows,
/// whole bins merge, so no count is an estimate.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Histogram {
    /// Where the first bin starts, in widths.
    pub first: f64,
    pub width: f64,
    pub counts: Vec<u64>,
}

impl Histogram {
    /// `range` is that of all values so far, these among them.
    pub(super) fn add(&mut self, values: &[f64], range: (f64, f64)) {
        self.cover(range);
        let per_width = self.width.recip();
        let last = self.counts.len() - 1;
        for value in values {
            let bin = (value * per_width - self.first) as u32;
            self.counts[last.min(bin as usize)] += 1;
        }
    }

    fn cover(&mut self, (min, max): (f64, f64)) {
        let narrowest = (max / MOST_BINS - min / MOST_BINS).max(min.abs().max(max.abs()) * FINEST);
        let mut width = power_of_two_below(narrowest).max(self.width);
        let bins_of = |width: f64| (max / width).floor() - (min / width).floor() + 1.0;
        while bins_of(width) > MOST_BINS {
            width *= 2.0;
        }

        let first = (min / width).floor();
        let mut counts = vec![0; bins_of(width) as usize];
        let last = counts.len() - 1;
        for (bin, count) in self.counts.iter().enumerate() {
            let start = (self.first + bin as f64) * (self.width / width);
            counts[last.min((start.floor() - first) as usize)] += count;
        }
        *self = Self { first, width, counts };
    }
}

/// It stays far enough from the ends of `f64` to have an exact reciprocal.
pub(super) fn power_of_two_below(magnitude: f64) -> f64 {
    magnitude.log2().floor().clamp(-1000.0, 1000.0).exp2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_merge_as_the_range_grows() {
        let mut histogram = Histogram::default();
        histogram.add(&[0.25, 0.5], (0.25, 0.5));
        histogram.add(&[-3.0, 100.0], (-3.0, 100.0));

        assert_eq!((histogram.first, histogram.width), (-2.0, 2.0));
        let filled = histogram.counts.iter().copied().enumerate().filter(|&(_, count)| count > 0);
        assert_eq!(filled.collect::<Vec<_>>(), [(0, 1), (2, 2), (52, 1)]);
    }
}
