//! Casting flat runs of values, and counting what that changes.

use std::ops::AddAssign;

use crate::slice::{Slice, SliceMut};
use crate::wording::counted;
use crate::{DType, Element, Scalar, match_typed};

/// How many values a cast changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Loss {
    /// Values that moved to a neighbour.
    pub rounded: u64,
    /// Values that the target has no neighbour for: too large, too small, or NaN as an integer.
    pub out_of_range: u64,
}

impl Loss {
    /// What was lost in words, or `None` if nothing was.
    pub fn describe(self, from: DType, to: DType) -> Option<String> {
        let rounded = format!("rounded {}", counted(self.rounded, "value"));
        let replaced = format!("replaced {} out of its range", counted(self.out_of_range, "value"));
        let lost = match (self.rounded, self.out_of_range) {
            (0, 0) => return None,
            (_, 0) => rounded,
            (0, _) => replaced,
            _ => format!("{rounded} and {replaced}"),
        };
        Some(format!("casting {from} to {to} {lost}"))
    }
}

impl AddAssign for Loss {
    fn add_assign(&mut self, other: Self) {
        self.rounded += other.rounded;
        self.out_of_range += other.out_of_range;
    }
}

/// Casts `from` into `to`, which has the same length.
pub fn cast_slice(from: Slice<'_>, to: SliceMut<'_>) -> Loss {
    match_typed!(to.0, to => cast_into(from, to))
}

fn cast_into<T: Element>(from: Slice<'_>, to: &mut [T]) -> Loss {
    if let Some(same) = from.typed::<T>() {
        // Also keeps the payload bits of a NaN.
        to.copy_from_slice(same);
        return Loss::default();
    }
    match_typed!(from.0, from => cast_values(from, to))
}

fn cast_values<S: Element, T: Element>(from: &[S], to: &mut [T]) -> Loss {
    let mut loss = Loss::default();
    for (before, after) in from.iter().zip(to) {
        let before = before.to_scalar();
        *after = T::from_scalar(before);
        let after = after.to_scalar();
        if !before.is_same_number(after) {
            if is_rounding(before, after) {
                loss.rounded += 1;
            } else {
                loss.out_of_range += 1;
            }
        }
    }
    loss
}

#[inline]
fn is_rounding(before: Scalar, after: Scalar) -> bool {
    match after {
        Scalar::Float(after) => after.is_finite(),
        _ => before.distance(after) < 1.0,
    }
}
