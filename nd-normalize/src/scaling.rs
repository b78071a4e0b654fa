//! The arithmetic for one input or output, and the checks of the array that it is applied to.

use nd_core::internal::{Typed, counted};
use nd_core::ndarray::{ArrayViewMutD, Axis};
use nd_core::{ArrayView, ArrayViewMut, Code, DType, Error, Release, Result};

use crate::arithmetic::{Direction, Float, Steps, padded_max, rounded};
use crate::{EPSILON, Statistics, Strategy};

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

impl ConstantRule {
    pub fn of(release: Release) -> Self {
        if release >= Release::M2 { Self::One } else { Self::Epsilon }
    }
}

impl Scaling {
    /// Adjusts the statistics as DL4J does on loading, and keeps the originals for writing.
    pub(crate) fn fitted(strategy: Strategy, statistics: Statistics, rule: ConstantRule) -> Self {
        let steps = match strategy.range() {
            Some(range) => min_max_steps(&statistics, range),
            None => standardizing_steps(&statistics, rule),
        };
        Self { steps, width: Some(statistics.width()), statistics: Some(statistics) }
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
            let message =
                format!("normalized values do not fit {dtype}; cast the data to floats first");
            return Err(Error::new(Code::Unsupported, message));
        }

        let data_width = match *shape {
            [] => 1,
            [features] | [_, features, ..] => features,
        };
        if let Some(width) = self.width
            && width != data_width
        {
            let features = counted(width, "feature");
            let message = format!(
                "the normalizer has {features}, but the data has {data_width} (its shape is {shape:?})"
            );
            return Err(Error::new(Code::Mismatch, message));
        }

        if let Some(mask) = self.effective_mask(shape, mask) {
            check_mask(shape, mask)?;
        }
        Ok(())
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
        let Some(mask) = mask else {
            return self.steps.run(direction, data);
        };
        let mut mask = mask.cast(T::DTYPE)?.into_typed::<T>()?;
        if mask.ndim() == 2 {
            mask.insert_axis_inplace(Axis(1));
        }

        self.steps.run(direction, data.view_mut())?;
        // Multiplying, as DL4J does, keeps a NaN and gives -0 for a negative value.
        data.zip_mut_with(&mask, |x, &kept| *x = *x * kept);
        Ok(())
    }
}

/// The arithmetic of a scaling, for a graph that does the same.
pub fn steps(scaling: &Scaling) -> &Steps {
    &scaling.steps
}

fn min_max_steps(statistics: &Statistics, (low, high): (f64, f64)) -> Steps {
    // A file may hold a narrower range than DL4J uses.
    let (low, high) = Strategy::min_max(low, high).range;
    let dtype = statistics.dtype();
    let [minima, maxima] = statistics.values();

    let width = |(&min, max): (&f64, f64)| rounded(dtype, padded_max(dtype, min, max) - min);
    let scale = minima.iter().zip(maxima).map(width).collect();
    Steps { shift: minima, scale, stretch: high - low, lift: Some(low) }
}

fn standardizing_steps(statistics: &Statistics, rule: ConstantRule) -> Steps {
    let floor = rounded(statistics.dtype(), EPSILON);
    let for_constant = match rule {
        ConstantRule::Epsilon => floor,
        ConstantRule::One => 1.0,
    };

    let [means, deviations] = statistics.values();
    let scale =
        deviations.into_iter().map(|std| if std > floor { std } else { for_constant }).collect();
    Steps { shift: means, scale, stretch: 1.0, lift: None }
}

/// The mask of sequences has a value for each step, or for each element.
pub(crate) fn check_mask(shape: &[usize], mask: &ArrayView<'_>) -> Result<()> {
    if mask.shape() == shape || mask.shape() == [shape[0], shape[2]] {
        return Ok(());
    }

    let message =
        format!("the mask {:?} does not fit sequences of the shape {shape:?}", mask.shape());
    Err(Error::new(Code::Mismatch, message))
}
