use nd_core::internal::{Typed, counted};
use nd_core::ndarray::{ArrayViewMutD, Axis};
use nd_core::{ArrayView, ArrayViewMut, Code, DType, Error, Result};

use crate::arithmetic::{Direction, Float, Steps, padded_max, rounded};
use crate::{EPSILON, Method, Statistics, Strategy};

/// What a normalizer does to one input or one output.
#[derive(Clone, Debug)]
pub struct Scaling {
    steps: Steps,
    /// `None` where any number of features will do.
    width: Option<usize>,
    statistics: Option<Statistics>,
}

/// What a deviation of exactly 1e-5, which a constant feature gets, is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConstantRule {
    /// Up to 1.0.0-M1.1.
    Epsilon,
    /// From 1.0.0-M2.
    One,
}

impl Scaling {
    /// Adjusts the statistics as DL4J does on loading, and keeps the originals for writing.
    pub(crate) fn fitted(strategy: Strategy, statistics: Statistics, rule: ConstantRule) -> Self {
        let ([shift, mut scale], dtype) = (statistics.values(), statistics.dtype());
        let (mut stretch, mut lift, floor) = (1.0, None, rounded(dtype, EPSILON));
        if strategy.method == Method::MinMax {
            let (low, high) = Strategy::min_max(strategy.range.0, strategy.range.1).range;
            (stretch, lift) = (high - low, Some(low));
            scale
                .iter_mut()
                .zip(&shift)
                .for_each(|(max, &min)| *max = rounded(dtype, padded_max(dtype, min, *max) - min));
        } else {
            let constant = if rule == ConstantRule::One { 1.0 } else { floor };
            scale = scale.into_iter().map(|std| if std > floor { std } else { constant }).collect();
        }
        Self {
            width: Some(shift.len()),
            steps: Steps { shift, scale, stretch, lift },
            statistics: Some(statistics),
        }
    }

    pub(crate) fn pixels(low: f64, high: f64, brightest: f64) -> Self {
        let steps = Steps {
            shift: vec![0.0],
            scale: vec![brightest],
            stretch: high - low,
            lift: (low != 0.0).then_some(low),
        };
        Self { steps, width: None, statistics: None }
    }

    pub(crate) fn channel_means(means: [f64; 3]) -> Self {
        Self {
            steps: Steps { shift: means.into(), scale: vec![1.0; 3], stretch: 1.0, lift: None },
            width: Some(3),
            statistics: None,
        }
    }

    /// The statistics; `None` for images, where nothing is fitted.
    pub fn statistics(&self) -> Option<&Statistics> {
        self.statistics.as_ref()
    }

    /// The number of features that the data must have, if that is fixed.
    pub fn width(&self) -> Option<usize> {
        self.width
    }

    #[doc(hidden)]
    pub fn steps(&self) -> &Steps {
        &self.steps
    }

    /// Normalizes an array in place. A small one of up to four axes needs no allocation.
    ///
    /// # Errors
    ///
    /// If the array has no floats, or another number of features. Nothing is changed then.
    pub fn transform<'a>(&self, data: impl Into<ArrayViewMut<'a>>) -> Result<()> {
        self.apply(Direction::Transform, data.into(), None)
    }

    /// Undoes [`transform`](Self::transform), up to rounding.
    ///
    /// # Errors
    ///
    /// As for [`transform`](Self::transform).
    pub fn revert<'a>(&self, data: impl Into<ArrayViewMut<'a>>) -> Result<()> {
        self.apply(Direction::Revert, data.into(), None)
    }

    pub(crate) fn check(
        &self,
        dtype: DType,
        shape: &[usize],
        mask: Option<&ArrayView<'_>>,
    ) -> Result<()> {
        if !dtype.is_float() {
            return Err(Error::new(
                Code::Unsupported,
                format!("normalized values do not fit {dtype}; cast the data to floats first"),
            ));
        }
        let found = shape.get(1).or(shape.first()).copied().unwrap_or(1);
        if let Some(width) = self.width.filter(|&width| width != found) {
            let message = format!(
                "the normalizer has {}, but the data has {found} (its shape is {shape:?})",
                counted(width, "feature")
            );
            return Err(Error::new(Code::Mismatch, message));
        }
        self.effective_mask(shape, mask).map_or(Ok(()), |mask| check_mask(shape, mask))
    }

    /// Only fitted normalizers heed a mask, and only that of a sequence.
    fn effective_mask<'m, 'a>(
        &self,
        shape: &[usize],
        mask: Option<&'m ArrayView<'a>>,
    ) -> Option<&'m ArrayView<'a>> {
        mask.filter(|_| shape.len() == 3 && self.statistics.is_some())
    }

    pub(crate) fn apply(
        &self,
        direction: Direction,
        data: ArrayViewMut<'_>,
        mask: Option<&ArrayView<'_>>,
    ) -> Result<()> {
        self.check(data.dtype(), data.shape(), mask)?;
        let mask = self.effective_mask(data.shape(), mask);
        match data.0 {
            Typed::F16(data) => self.apply_typed(direction, data, mask),
            Typed::BF16(data) => self.apply_typed(direction, data, mask),
            Typed::F32(data) => self.apply_typed(direction, data, mask),
            Typed::F64(data) => self.apply_typed(direction, data, mask),
            _ => Ok(()),
        }
    }

    fn apply_typed<T: Float>(
        &self,
        direction: Direction,
        mut data: ArrayViewMutD<'_, T>,
        mask: Option<&ArrayView<'_>>,
    ) -> Result<()> {
        let mask = mask.map(|mask| mask.cast(T::DTYPE)?.into_typed::<T>()).transpose()?;
        self.steps.run(direction, data.view_mut())?;
        if let Some(mask) = mask {
            // Multiplying, as DL4J does, keeps a NaN and gives -0 for a negative value.
            data.zip_mut_with(
                &if mask.ndim() == 2 { mask.insert_axis(Axis(1)) } else { mask },
                |x, &kept| *x = *x * kept,
            );
        }
        Ok(())
    }
}

/// The mask of sequences has a value for each step, or for each element.
pub(crate) fn check_mask(shape: &[usize], mask: &ArrayView<'_>) -> Result<()> {
    if mask.shape() == shape || mask.shape() == [shape[0], shape[2]] {
        return Ok(());
    }
    Err(Error::new(
        Code::Mismatch,
        format!("the mask {:?} does not fit sequences of the shape {shape:?}", mask.shape()),
    ))
}
