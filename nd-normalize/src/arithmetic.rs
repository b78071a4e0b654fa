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
#[allow(missing_docs)]
pub struct Steps {
    pub shift: Vec<f64>,
    pub scale: Vec<f64>,
    pub stretch: f64,
    /// `None` leaves the step out, which unlike adding 0 keeps the sign of -0.
    pub lift: Option<f64>,
}

impl Steps {
    pub(crate) fn run<T: Float>(
        &self,
        direction: Direction,
        data: ArrayViewMutD<'_, T>,
    ) -> Result<()> {
        let (stretch, lift) = (T::nearest(self.stretch), self.lift.map(T::nearest));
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
        let (width, bytes) = (self.shift.len(), size_of::<T>() * data.len());
        if data.len() > SHARE && data.ndim() > 1 {
            let rows = (SHARE / (data.len() / data.len_of(Axis(0)))).max(1);
            let shares = data.axis_chunks_iter_mut(Axis(0), rows).collect();
            return nd_io::parallel::map(shares, bytes as u64, |share| {
                self.each_here(share, width, step);
                Ok(())
            })
            .map(drop);
        }
        self.each_here(data, width, step);
        Ok(())
    }

    fn each_here<T: Float>(
        &self,
        mut data: ArrayViewMutD<'_, T>,
        width: usize,
        step: impl Fn(T, T, T) -> T + Copy,
    ) {
        let apply = |mut values: ArrayViewMutD<'_, T>, feature: usize| {
            let (shift, scale) = (T::nearest(self.shift[feature]), T::nearest(self.scale[feature]));
            values.mapv_inplace(|x| step(x, shift, scale));
        };
        let rank = data.ndim();
        match data.as_slice_mut() {
            _ if width == 1 => apply(data, 0),
            Some(rows) if rank <= 2 => each_in_rows(rows, &self.shift, &self.scale, step),
            _ => data
                .axis_iter_mut(Axis(1.min(rank - 1)))
                .enumerate()
                .for_each(|(feature, values)| apply(values, feature)),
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
