//! Where the elements of an array lie in a flat buffer.

#![allow(clippy::missing_errors_doc, reason = "only the nd crates see these items")]

use std::cmp::Reverse;

use ndarray::Order;

use crate::wording::counted;
use crate::{Code, Error, Result};

/// A shape and its strides, checked so that no index computation can overflow.
#[derive(Clone, Debug)]
pub struct Layout {
    shape: Vec<usize>,
    strides: Vec<usize>,
    len: usize,
    /// One past the last index that an element has.
    extent: usize,
}

/// Keeps a count of elements small enough to be multiplied by any element's size.
const MAX_LEN: usize = isize::MAX as usize / 8;

impl Layout {
    /// Without gaps, in `order`.
    pub fn packed(shape: &[usize], order: Order) -> Result<Self> {
        let mut strides = vec![0; shape.len()];
        let mut step = 1_usize;
        for axis in fastest_first(shape.len(), order) {
            strides[axis] = step;
            step = step.saturating_mul(shape[axis]);
        }
        Self::strided(shape.to_vec(), strides)
    }

    /// Any strides, in elements. One that is never stepped along may be anything.
    pub fn strided(shape: Vec<usize>, mut strides: Vec<usize>) -> Result<Self> {
        let too_large = || {
            let message = format!("the shape {shape:?} or its strides are too large to be real");
            Error::new(Code::Shape, message)
        };
        let within_reach = |len: &usize| *len <= MAX_LEN;

        let cells = shape.iter().try_fold(1_usize, |cells, &side| cells.checked_mul(side.max(1)));
        let cells = cells.filter(within_reach).ok_or_else(too_large)?;
        if shape.contains(&0) {
            strides.fill(0);
            return Ok(Self { shape, strides, len: 0, extent: 0 });
        }

        let mut extent = 1_usize;
        for (&side, stride) in shape.iter().zip(&mut strides) {
            if side == 1 {
                *stride = (*stride).clamp(1, cells);
            }
            let reach = (side - 1).checked_mul(*stride).and_then(|reach| reach.checked_add(extent));
            extent = reach.filter(within_reach).ok_or_else(too_large)?;
        }
        Ok(Self { shape, strides, len: cells, extent })
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The step, in elements, along each axis.
    pub fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether some axis has length 0.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether the first `len()` values of the buffer are the elements, in this order.
    pub fn is_packed(&self, order: Order) -> bool {
        self.is_packed_along(fastest_first(self.shape.len(), order))
    }

    /// Whether some permutation of the axes is packed.
    pub fn is_dense(&self) -> bool {
        self.is_packed_along(self.slowest_first().into_iter().rev())
    }

    fn is_packed_along(&self, fastest_first: impl Iterator<Item = usize>) -> bool {
        if self.is_empty() {
            return true;
        }

        let mut step = 1;
        for axis in fastest_first {
            if self.shape[axis] != 1 && self.strides[axis] != step {
                return false;
            }
            step *= self.shape[axis];
        }
        true
    }

    /// The axes by falling stride.
    pub fn slowest_first(&self) -> Vec<usize> {
        let mut axes: Vec<_> = (0..self.shape.len()).collect();
        axes.sort_by_key(|&axis| (self.shape[axis] > 1, Reverse(self.strides[axis])));
        axes
    }

    /// Checks that a buffer of `count` values holds the array.
    ///
    /// Strides that revisit values could make a few bytes stand for any number of elements, so the
    /// buffer must have a value for each.
    pub fn check_fits(&self, count: usize) -> Result<()> {
        let Self { shape, strides, .. } = self;
        let problem = if self.len > count {
            format!("the shape {shape:?} needs {}", counted(self.len, "value"))
        } else if self.extent > count {
            format!(
                "the strides {strides:?} of the shape {shape:?} reach index {}",
                self.extent - 1
            )
        } else {
            return Ok(());
        };
        Err(Error::new(Code::Shape, format!("{problem}, but the buffer holds {count}")))
    }
}

/// Equal layouts put every element in the same place.
impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        let agree =
            |axis: usize| self.shape[axis] == 1 || self.strides[axis] == other.strides[axis];
        self.shape == other.shape && (0..self.shape.len()).all(agree)
    }
}

/// The axes, from the one whose index changes fastest in `order`.
pub(crate) fn fastest_first(rank: usize, order: Order) -> impl Iterator<Item = usize> {
    (0..rank).map(move |step| if order.is_column_major() { step } else { rank - 1 - step })
}
