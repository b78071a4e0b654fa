//! The area under the ROC curve, in bounded memory.
//!
//! Examples are counted by their score. While the scores are few, each has a bin of its own, and the
//! area is exact. Beyond that, neighbouring scores share a bin and count as tied. The bins depend
//! only on the set of scores, so the result is the same however the data was cut and merged.

use std::collections::BTreeMap;

/// About 4 MB.
const MOST_BINS: usize = 100_000;
/// With this many bits dropped, there are too few possible bins to drop more.
const MOST_DROPPED_BITS: u32 = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Ranks {
    /// How many low bits of each [`key`] have been dropped.
    pub dropped_bits: u32,
    /// The examples of either class, from the lowest score to the highest.
    pub bins: BTreeMap<i64, [u64; 2]>,
}

impl Ranks {
    /// Whether scores can lead to these bins, as those from another process may not.
    pub fn is_possible(&self) -> bool {
        let is_bin = |bin: &i64| {
            let [lowest, highest] = [f32::NEG_INFINITY, f32::INFINITY].map(key);
            (lowest >> self.dropped_bits..=highest >> self.dropped_bits).contains(bin)
        };
        self.dropped_bits <= MOST_DROPPED_BITS && self.bins.keys().all(is_bin)
    }

    pub fn add(&mut self, score: f32, class: usize) {
        let mut counts = [0; 2];
        counts[class] = 1;
        self.add_bin(key(score) >> self.dropped_bits, counts);
        self.coarsen_to_fit();
    }

    pub fn merge(&mut self, addition: &Self) {
        self.drop_bits(addition.dropped_bits.saturating_sub(self.dropped_bits));
        for (&bin, &counts) in &addition.bins {
            self.add_bin(bin >> (self.dropped_bits - addition.dropped_bits), counts);
            self.coarsen_to_fit();
        }
    }

    /// The share of pairs, of one example from each class, that the scores put in the right order.
    /// A tie counts half.
    pub fn area(&self) -> f64 {
        let mut negatives_below = 0.0;
        let mut ordered_pairs = 0.0;
        for &[negatives, positives] in self.bins.values() {
            ordered_pairs += positives as f64 * (negatives_below + negatives as f64 / 2.0);
            negatives_below += negatives as f64;
        }
        ordered_pairs / self.pairs()
    }

    /// The most by which sharing bins can have changed the area.
    pub fn error_bound(&self) -> f64 {
        if self.dropped_bits == 0 {
            return 0.0;
        }
        let tied_pairs = self.bins.values().map(|counts| counts[0] as f64 * counts[1] as f64);
        tied_pairs.sum::<f64>() / 2.0 / self.pairs()
    }

    fn pairs(&self) -> f64 {
        let size =
            |class: usize| self.bins.values().map(|counts| counts[class] as f64).sum::<f64>();
        size(0) * size(1)
    }

    fn add_bin(&mut self, bin: i64, added: [u64; 2]) {
        let counts = self.bins.entry(bin).or_default();
        *counts = [0, 1].map(|class| counts[class].saturating_add(added[class]));
    }

    fn coarsen_to_fit(&mut self) {
        while self.bins.len() > MOST_BINS {
            self.drop_bits(1);
        }
    }

    fn drop_bits(&mut self, bits: u32) {
        if bits == 0 {
            return;
        }
        self.dropped_bits += bits;
        for (bin, counts) in std::mem::take(&mut self.bins) {
            self.add_bin(bin >> bits, counts);
        }
    }
}

/// An integer that sorts as the score does. Probabilities crowd at both ends, but floats only near
/// 0, so the upper half is measured from 1.
fn key(score: f32) -> i64 {
    if score <= 0.5 { ordinal(score) - ordinal(0.5) } else { ordinal(0.5) - ordinal(1.0 - score) }
}

/// How many floats lie between 0 and this one.
fn ordinal(value: f32) -> i64 {
    let steps = i64::from(value.abs().to_bits());
    if value < 0.0 { -steps } else { steps }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_sort_as_the_scores_do() {
        let scores = [
            f32::NEG_INFINITY,
            -3.0,
            0.0,
            1e-30,
            0.5_f32.next_down(),
            0.5,
            0.5_f32.next_up(),
            1.0_f32.next_down(),
            1.0,
            1.0_f32.next_up(),
            7.0,
            f32::INFINITY,
        ];
        assert!(scores.map(key).is_sorted_by(|lower, higher| lower < higher));
        assert_eq!(key(-0.0), key(0.0));

        let span = key(f32::INFINITY) - key(f32::NEG_INFINITY);
        assert!(span >> MOST_DROPPED_BITS < MOST_BINS as i64);
    }

    /// Distinct scores in no order, of which the higher are more often positive.
    fn examples(count: u32) -> Vec<(f32, usize)> {
        let example = |index: u32| {
            let score = (index.wrapping_mul(2_654_435_761) % (1 << 24)) as f32 / 16_777_216.0;
            let chance = (f64::from(index) * std::f64::consts::SQRT_2).fract();
            (score, usize::from(chance < f64::from(score)))
        };
        (0..count).map(example).collect()
    }

    fn ranks_of(examples: &[(f32, usize)]) -> Ranks {
        let mut ranks = Ranks::default();
        for &(score, class) in examples {
            ranks.add(score, class);
        }
        ranks
    }

    #[test]
    fn many_scores_share_bins_alike_however_they_are_cut_and_keep_the_area() {
        let mut examples = examples(150_000);
        let whole = ranks_of(&examples);
        assert!(whole.dropped_bits > 0 && whole.bins.len() <= MOST_BINS);

        let (few, many) = examples.split_at(20_000);
        let mut merged = ranks_of(few);
        merged.merge(&ranks_of(many));
        assert_eq!(merged, whole);

        examples.sort_by(|left, right| left.0.total_cmp(&right.0));
        let mut negatives = 0_u32;
        let mut ordered_pairs = 0.0;
        for (_, class) in examples {
            match class {
                0 => negatives += 1,
                _ => ordered_pairs += f64::from(negatives),
            }
        }
        let error = (whole.area() - ordered_pairs / whole.pairs()).abs();
        assert!(error <= whole.error_bound() && error < 1e-6, "{error}");
    }
}
