//! Summing up a tensor's values in constant memory.

use nd_core::Result;
use nd_io::Tensors;

use crate::Document;
use crate::document::Cursor;

const BINS: usize = 16;

/// A summary of one tensor's values. The range, the moments and the histogram cover the finite ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics {
    finite: u64,
    nans: u64,
    infinities: u64,
    zeros: u64,
    range: Option<(f64, f64)>,
    /// Of the values divided by [`scale`](Self::scale), so that squares cannot overflow.
    mean: f64,
    spread: f64,
    histogram: [u64; BINS],
}

impl Statistics {
    /// The smallest and the largest value; `None` if no value is finite.
    pub fn range(&self) -> Option<(f64, f64)> {
        self.range
    }

    /// The mean.
    pub fn mean(&self) -> Option<f64> {
        self.range.map(|_| self.mean * self.scale())
    }

    /// The deviation of the population.
    pub fn std(&self) -> Option<f64> {
        self.range.map(|_| (self.spread / self.finite as f64).sqrt() * self.scale())
    }

    /// How many values are NaN.
    pub fn nans(&self) -> u64 {
        self.nans
    }

    /// How many values are infinite.
    pub fn infinities(&self) -> u64 {
        self.infinities
    }

    /// How many values are 0.
    pub fn zeros(&self) -> u64 {
        self.zeros
    }

    /// How many values fall into each of some equal parts of the range.
    pub fn histogram(&self) -> &[u64] {
        &self.histogram
    }

    /// A power of two near the largest magnitude, by which values divide exactly.
    fn scale(&self) -> f64 {
        let largest = self.range.map_or(1.0, |(min, max)| min.abs().max(max.abs()));
        largest.log2().floor().clamp(-1000.0, 1023.0).exp2()
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.nans == 0 && self.infinities == 0
    }

    /// The first pass, which finds the range.
    fn count(&mut self, values: &[f64]) {
        for &value in values {
            self.nans += u64::from(value.is_nan());
            self.infinities += u64::from(value.is_infinite());
            self.zeros += u64::from(value == 0.0);
            if value.is_finite() {
                let (min, max) = self.range.unwrap_or((value, value));
                self.range = Some((min.min(value), max.max(value)));
            }
        }
    }

    /// The second pass, which needs the range.
    fn measure(&mut self, mut values: Vec<f64>) {
        values.retain(|value| value.is_finite());
        if values.is_empty() {
            return;
        }
        let scale = self.scale();
        for value in &mut values {
            *value /= scale;
        }

        self.add_to_moments(&values);
        self.add_to_histogram(&values, scale);
    }

    /// Merges the mean and the spread of some scaled values with those so far.
    fn add_to_moments(&mut self, values: &[f64]) {
        let before = self.finite as f64;
        let added = values.len() as f64;
        let mean = values.iter().sum::<f64>() / added;
        let spread: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();

        let shift = mean - self.mean;
        self.spread += spread + shift * shift * before * added / (before + added);
        self.mean += shift * added / (before + added);
        self.finite += values.len() as u64;
    }

    fn add_to_histogram(&mut self, values: &[f64], scale: f64) {
        let (min, max) = self.range.unwrap_or_default();
        let low = min / scale;
        let bin_width = (max / scale - low) / BINS as f64;
        for value in values {
            let bin = ((value - low) / bin_width) as usize;
            self.histogram[bin.min(BINS - 1)] += 1;
        }
    }
}

impl Document {
    /// The statistics of each of the [`tensors`](Self::tensors), from two passes in constant memory.
    ///
    /// # Errors
    ///
    /// If the values cannot be read.
    pub fn statistics(&self) -> Result<Vec<Statistics>> {
        let mut statistics = vec![Statistics::default(); self.tensors().len()];
        self.pass_over_values(|index, values| statistics[index].count(&values))?;
        self.pass_over_values(|index, values| statistics[index].measure(values))?;
        Ok(statistics)
    }

    /// Gives `visit` the values piece by piece, each with the index of its tensor.
    fn pass_over_values(&self, mut visit: impl FnMut(usize, Vec<f64>)) -> Result<()> {
        let mut cursor = Cursor::new(self);
        for index in 0..self.tensors().len() {
            cursor.open(index)?.for_each_unordered(&mut |values| {
                visit(index, values.to_f64s());
                Ok(())
            })?;
        }
        cursor.finish()
    }
}
