//! The summaries of one input or output, and how an array of any rank reaches them.

use nd_core::internal::{Typed, counted};
use nd_core::ndarray::{ArrayViewD, Axis, Zip};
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
    pub fn of(method: Method, data: &ArrayView<'_>, mask: Option<&ArrayView<'_>>) -> Result<Self> {
        let Some(&width) = data.shape().get(1).filter(|&&width| width > 0) else {
            let message = format!(
                "fitting needs examples along axis 0 and features along axis 1, not the shape {:?}",
                data.shape()
            );
            return Err(Error::new(Code::Mismatch, message));
        };
        let mask = mask.filter(|_| data.rank() == 3);
        let mask = mask
            .map(|mask| {
                check_mask(data.shape(), mask)
                    .and_then(|()| mask.cast(DType::Bool)?.into_typed::<bool>())
            })
            .transpose()?;
        let mut pool =
            Self { method, is_double: data.dtype() == DType::F64, summaries: Vec::new() };
        if data.is_empty() {
            return Ok(pool);
        }
        let count = data.shape()[0];
        let step = (SHARE / (data.len() / count)).max(MIN_EXAMPLES);
        let shares = (0..count).step_by(step).map(|start| start..count.min(start + step)).collect();
        let parts =
            nd_io::parallel::map(shares, (data.len() * data.dtype().size()) as u64, |examples| {
                let mask =
                    mask.as_ref().map(|mask| mask.slice_axis(Axis(0), examples.clone().into()));
                let (share, mut summaries) =
                    (data.view().slice_axis(0, examples)?, vec![Summary::EMPTY; width]);
                match &share.0 {
                    Typed::F32(share) => summarize(method, share, mask.as_ref(), &mut summaries),
                    Typed::F64(share) => summarize(method, share, mask.as_ref(), &mut summaries),
                    _ => summarize(
                        method,
                        &share.cast(DType::F64)?.typed::<f64>()?,
                        mask.as_ref(),
                        &mut summaries,
                    ),
                }
                Ok(Self { summaries, ..pool })
            })?;
        parts.iter().try_for_each(|part| pool.merge(part)).map(|()| pool)
    }

    pub fn check_joins(&self, other: &Self) -> Result<()> {
        match (self.summaries.len(), other.summaries.len()) {
            (ours @ 1.., theirs @ 1..) if ours != theirs => Err(Error::new(
                Code::Mismatch,
                format!("the data so far had {}, but this has {theirs}", counted(ours, "feature")),
            )),
            _ => Ok(()),
        }
    }

    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.check_joins(other)?;
        self.is_double |= other.is_double;
        self.summaries.resize(self.summaries.len().max(other.summaries.len()), Summary::EMPTY);
        self.summaries
            .iter_mut()
            .zip(&other.summaries)
            .for_each(|(summary, other)| summary.merge(other));
        Ok(())
    }

    pub fn features_with_nan(&self) -> Vec<usize> {
        (0..self.summaries.len()).filter(|&feature| self.summaries[feature].has_nan).collect()
    }

    pub fn statistics(&self, dtype: Option<DType>) -> Result<Statistics> {
        if self.summaries.is_empty() || self.summaries.iter().any(|summary| summary.count == 0.0) {
            return Err(Error::new(
                Code::Mismatch,
                "there is no data to fit, or all of it is masked",
            ));
        }
        let dtype = dtype.unwrap_or(if self.is_double { DType::F64 } else { DType::F32 });
        let pair = |summary: &Summary| match self.method {
            Method::MinMax if summary.min > summary.max => (f64::NAN, f64::NAN),
            Method::MinMax => (
                summary.min,
                padded_max(dtype, rounded(dtype, summary.min), rounded(dtype, summary.max)),
            ),
            _ => (summary.mean().high, summary.spread.over(summary.count).high.sqrt().max(EPSILON)),
        };
        let (first, second) = self.summaries.iter().map(pair).unzip();
        Statistics::of_values(self.method, dtype, [first, second])
    }
}

fn summarize<T: Summand>(
    method: Method,
    data: &ArrayViewD<'_, T>,
    mask: Option<&ArrayViewD<'_, bool>>,
    summaries: &mut [Summary],
) {
    let add = if method == Method::MinMax { add_extremes } else { T::add_moments };
    if let (Some(rows), 2) = (data.as_slice(), data.ndim()) {
        return add(rows, summaries);
    }
    for (feature, (values, summary)) in data.axis_iter(Axis(1)).zip(summaries).enumerate() {
        let mut kept = Vec::with_capacity(values.len());
        match mask {
            Some(mask) if mask.ndim() == 2 => Zip::from(&values)
                .and(mask)
                .for_each(|&x, &counts| kept.extend(counts.then_some(x))),
            Some(mask) => Zip::from(&values)
                .and(mask.index_axis(Axis(1), feature))
                .for_each(|&x, &counts| kept.extend(counts.then_some(x))),
            None => values.for_each(|&x| kept.push(x)),
        }
        add(&kept, std::slice::from_mut(summary));
    }
}
