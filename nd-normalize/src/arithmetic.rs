//! DL4J's steps, each rounded to the array's type on its own, so that the results have its bits.

use std::ops::{Add, Div, Mul, Sub};

use multiversion::multiversion;
use nd_core::half::{bf16, f16};
use nd_core::internal::Convert;
use nd_core::ndarray::{ArrayViewMutD, Axis};
use nd_core::{DType, Element, Result, Scalar, with_element_type};

use crate::EPSILON;

/// The elements that one thread takes at a time.
const SHARE: usize = 1 << 18;

pub(crate) trait Float:
    Element + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    #[inline]
    fn nearest(value: f64) -> Self {
        Self::from_scalar(Scalar::Float(value))
    }
}

impl Float for f16 {}
impl Float for bf16 {}
impl Float for f32 {}
impl Float for f64 {}

/// Rounds to a float type, and widens again.
pub(crate) fn rounded(dtype: DType, value: f64) -> f64 {
    with_element_type!(dtype, T => T::from_scalar(Scalar::Float(value)).to_scalar().to_f64())
}

/// Widens a range narrower than 1e-5. In `float32` that does nothing from a magnitude of 256 on.
pub(crate) fn padded_max(dtype: DType, min: f64, max: f64) -> f64 {
    let width = rounded(dtype, max - min);
    let padding = rounded(dtype, width.max(rounded(dtype, EPSILON)) - width);
    if padding > 0.0 { rounded(dtype, max + padding) } else { max }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Transform,
    Revert,
}

/// `(x - shift) / scale * stretch + lift`, where `shift` and `scale` have a value per feature or one for all.
#[derive(Clone, Debug)]
pub struct Steps {
    /// What is subtracted first.
    pub shift: Vec<f64>,
    /// What the difference is divided by.
    pub scale: Vec<f64>,
    /// The width of the target range.
    pub stretch: f64,
    /// The start of the target range. `None` leaves the step out, which unlike adding 0 keeps the sign of -0.
    pub lift: Option<f64>,
}

impl Steps {
    pub(crate) fn run<T: Float>(
        &self,
        direction: Direction,
        data: ArrayViewMutD<'_, T>,
    ) -> Result<()> {
        let stretch = T::nearest(self.stretch);
        let lift = self.lift.map(T::nearest);
        match (direction, lift) {
            (Direction::Transform, None) => {
                self.each(data, |x, shift, scale| (x - shift) / scale * stretch)
            }
            (Direction::Transform, Some(lift)) => {
                self.each(data, |x, shift, scale| (x - shift) / scale * stretch + lift)
            }
            (Direction::Revert, None) if self.stretch == 1.0 => {
                self.each(data, |x, shift, scale| x * scale + shift)
            }
            (Direction::Revert, None) => {
                self.each(data, |x, shift, scale| x / stretch * scale + shift)
            }
            (Direction::Revert, Some(lift)) => {
                self.each(data, |x, shift, scale| (x - lift) / stretch * scale + shift)
            }
        }
    }

    fn each<T: Float>(
        &self,
        mut data: ArrayViewMutD<'_, T>,
        step: impl Fn(T, T, T) -> T + Copy + Send + Sync,
    ) -> Result<()> {
        if data.len() <= SHARE || data.ndim() < 2 {
            self.each_on_this_thread(data, step);
            return Ok(());
        }

        let bytes = size_of::<T>() * data.len();
        let example_len = data.len() / data.len_of(Axis(0));
        let examples_per_share = (SHARE / example_len).max(1);
        let shares = data.axis_chunks_iter_mut(Axis(0), examples_per_share).collect();
        nd_io::parallel::map(shares, bytes as u64, |share| {
            self.each_on_this_thread(share, step);
            Ok(())
        })?;
        Ok(())
    }

    fn each_on_this_thread<T: Float>(
        &self,
        mut data: ArrayViewMutD<'_, T>,
        step: impl Fn(T, T, T) -> T + Copy,
    ) {
        let apply = |mut values: ArrayViewMutD<'_, T>, feature: usize| {
            let shift = T::nearest(self.shift[feature]);
            let scale = T::nearest(self.scale[feature]);
            values.mapv_inplace(|x| step(x, shift, scale));
        };

        let rank = data.ndim();
        if self.shift.len() == 1 {
            apply(data, 0);
        } else if rank <= 2
            && let Some(rows) = data.as_slice_mut()
        {
            each_in_rows(rows, &self.shift, &self.scale, step);
        } else {
            let feature_axis = if rank == 1 { Axis(0) } else { Axis(1) };
            for (feature, values) in data.axis_iter_mut(feature_axis).enumerate() {
                apply(values, feature);
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn each_in_rows<T: Float, F: Fn(T, T, T) -> T>(
    rows: &mut [T],
    shift: &[f64],
    scale: &[f64],
    step: F,
) {
    for row in rows.chunks_exact_mut(shift.len()) {
        for ((x, &shift), &scale) in row.iter_mut().zip(shift).zip(scale) {
            *x = step(*x, T::nearest(shift), T::nearest(scale));
        }
    }
}
