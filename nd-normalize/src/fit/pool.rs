//! The summaries of one input or output, and how an array of any rank reaches them.

use std::ops::Range;

use nd_core::internal::{Typed, counted};
use nd_core::ndarray::{ArrayD, ArrayViewD, Axis, Zip};
use nd_core::{ArrayView, Code, DType, Error, Result};

use super::summary::{Summand, Summary, add_extremes};
use crate::arithmetic::{padded_max, rounded};
use crate::scaling::check_mask;
use crate::{EPSILON, Method, Statistics};

/// The elements of one share of the work. It is fixed, so the result is the same on any number of threads.
const SHARE: usize = 1 << 20;
const MIN_EXAMPLES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pool {
    pub method: Method,
    /// Whether any data was `float64`, so that the statistics are too.
    pub is_double: bool,
    pub summaries: Vec<Summary>,
}

impl Pool {
    pub fn empty(method: Method) -> Self {
        Self { method, is_double: false, summaries: Vec::new() }
    }

    pub fn of(method: Method, data: &ArrayView<'_>, mask: Option<&ArrayView<'_>>) -> Result<Self> {
        let shape = data.shape();
        let &[count, 1..=usize::MAX, ..] = shape else {
            let message = format!(
                "fitting needs examples along axis 0 and features along axis 1, not the shape {shape:?}"
            );
            return Err(Error::new(Code::Mismatch, message));
        };
        let mask = match mask {
            Some(mask) if data.rank() == 3 => {
                check_mask(shape, mask)?;
                Some(mask.cast(DType::Bool)?.into_typed::<bool>()?)
            }
            _ => None,
        };

        let mut pool = Self { is_double: data.dtype() == DType::F64, ..Self::empty(method) };
        if data.is_empty() {
            return Ok(pool);
        }

        let step = (SHARE / (data.len() / count)).max(MIN_EXAMPLES);
        let shares = (0..count).step_by(step).map(|start| start..count.min(start + step)).collect();
        let bytes = data.len() * data.dtype().size();
        let share_pools = nd_io::parallel::map(shares, bytes as u64, |examples| {
            Self::of_share(method, data, mask.as_ref(), examples)
        })?;
        for share_pool in &share_pools {
            pool.merge(share_pool)?;
        }
        Ok(pool)
    }

    fn of_share(
        method: Method,
        data: &ArrayView<'_>,
        mask: Option<&ArrayD<bool>>,
        examples: Range<usize>,
    ) -> Result<Self> {
        let mask = mask.map(|mask| mask.slice_axis(Axis(0), examples.clone().into()));
        let share = data.view().slice_axis(0, examples)?;

        let summaries = match &share.0 {
            Typed::F32(floats) => summarize(method, floats, mask.as_ref()),
            Typed::F64(doubles) => summarize(method, doubles, mask.as_ref()),
            _ => summarize(method, &share.cast(DType::F64)?.typed::<f64>()?, mask.as_ref()),
        };
        Ok(Self { summaries, ..Self::empty(method) })
    }

    pub fn check_joins(&self, addition: &Self) -> Result<()> {
        let width = self.summaries.len();
        let added_width = addition.summaries.len();
        if width == added_width || width == 0 || added_width == 0 {
            return Ok(());
        }

        let features = counted(width, "feature");
        let message = format!("the data so far had {features}, but this has {added_width}");
        Err(Error::new(Code::Mismatch, message))
    }

    pub fn merge(&mut self, addition: &Self) -> Result<()> {
        self.check_joins(addition)?;
        self.is_double |= addition.is_double;

        if self.summaries.is_empty() {
            self.summaries = vec![Summary::EMPTY; addition.summaries.len()];
        }
        for (summary, added) in self.summaries.iter_mut().zip(&addition.summaries) {
            summary.merge(added);
        }
        Ok(())
    }

    pub fn features_with_nan(&self) -> Vec<usize> {
        (0..self.summaries.len()).filter(|&feature| self.summaries[feature].has_nan).collect()
    }

    pub fn statistics(&self, dtype: Option<DType>) -> Result<Statistics> {
        if self.summaries.is_empty() || self.summaries.iter().any(|summary| summary.count == 0.0) {
            let message = "there is no data to fit, or all of it is masked";
            return Err(Error::new(Code::Mismatch, message));
        }

        let dtype = dtype.unwrap_or(if self.is_double { DType::F64 } else { DType::F32 });
        let pairs = self.summaries.iter().map(|summary| match self.method {
            Method::MinMax => min_and_max(summary, dtype),
            _ => mean_and_deviation(summary),
        });
        let (first, second) = pairs.unzip();
        Statistics::of_values(self.method, dtype, [first, second])
    }
}

fn min_and_max(summary: &Summary, dtype: DType) -> (f64, f64) {
    let is_all_nan = summary.min > summary.max;
    if is_all_nan {
        return (f64::NAN, f64::NAN);
    }

    let max = padded_max(dtype, rounded(dtype, summary.min), rounded(dtype, summary.max));
    (summary.min, max)
}

fn mean_and_deviation(summary: &Summary) -> (f64, f64) {
    let variance = summary.spread.over(summary.count).high;
    (summary.mean().high, variance.sqrt().max(EPSILON))
}

/// A summary of each feature.
fn summarize<T: Summand>(
    method: Method,
    data: &ArrayViewD<'_, T>,
    mask: Option<&ArrayViewD<'_, bool>>,
) -> Vec<Summary> {
    let add = if method == Method::MinMax { add_extremes } else { T::add_moments };
    let mut summaries = vec![Summary::EMPTY; data.len_of(Axis(1))];
    if data.ndim() == 2
        && let Some(rows) = data.as_slice()
    {
        add(rows, &mut summaries);
        return summaries;
    }

    for (feature, summary) in summaries.iter_mut().enumerate() {
        let values = data.index_axis(Axis(1), feature);
        let feature_mask = match mask {
            Some(mask) if mask.ndim() == 2 => Some(mask.view()),
            Some(mask) => Some(mask.index_axis(Axis(1), feature)),
            None => None,
        };
        add(&kept_values(&values, feature_mask), std::slice::from_mut(summary));
    }
    summaries
}

/// The values that a mask keeps. These are `ndarray`'s loops, which are faster than its iterators.
fn kept_values<T: Copy>(values: &ArrayViewD<'_, T>, mask: Option<ArrayViewD<'_, bool>>) -> Vec<T> {
    let mut kept = Vec::with_capacity(values.len());
    match mask {
        Some(mask) => Zip::from(values).and(mask).for_each(|&value, &counts| {
            if counts {
                kept.push(value);
            }
        }),
        None => values.for_each(|&value| kept.push(value)),
    }
    kept
}
