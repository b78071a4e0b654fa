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

    fn count(&mut self, values: &[f64]) {
        for &value in values {
            self.nans += u64::from(value.is_nan());
            self.infinities += u64::from(value.is_infinite());
            self.zeros += u64::from(value == 0.0);
            if value.is_finite() {
                self.range = Some(
                    self.range
                        .map_or((value, value), |(min, max)| (min.min(value), max.max(value))),
                );
            }
        }
    }

    fn measure(&mut self, mut values: Vec<f64>) {
        let (scale, (min, max)) = (self.scale(), self.range.unwrap_or_default());
        values.retain(|value| value.is_finite());
        values.iter_mut().for_each(|value| *value /= scale);
        if values.is_empty() {
            return;
        }
        let (before, added) = (self.finite as f64, values.len() as f64);
        let mean = values.iter().sum::<f64>() / added;
        let apart = mean - self.mean;
        self.spread += values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
            + apart * apart * before * added / (before + added);
        self.mean += apart * added / (before + added);
        self.finite += values.len() as u64;
        let (low, width) = (min / scale, (max / scale - min / scale) / BINS as f64);
        values.iter().for_each(|value| {
            self.histogram[(((value - low) / width) as usize).min(BINS - 1)] += 1
        });
    }
}

impl Document {
    /// The statistics of each of the [`tensors`](Self::tensors), from two passes in constant memory.
    ///
    /// # Errors
    ///
    /// If the values cannot be read.
    pub fn statistics(&self) -> Result<Vec<Statistics>> {
        let (mut cursor, mut all) =
            (Cursor::new(self), vec![Statistics::default(); self.tensors().len()]);
        for pass in
            [|own: &mut Statistics, values: Vec<f64>| own.count(&values), Statistics::measure]
        {
            for (index, own) in all.iter_mut().enumerate() {
                cursor.open(index)?.for_each_unordered(&mut |values| {
                    pass(own, values.to_f64s());
                    Ok(())
                })?;
            }
            cursor.finish()?;
        }
        Ok(all)
    }
}
