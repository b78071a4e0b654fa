//! Where the elements of an array lie in a flat buffer.

use std::cmp::Reverse;

use ndarray::{ArrayD, ArrayViewD, ArrayViewMutD, IxDyn, Order, ShapeBuilder, StrideShape};

use super::{Buffer, Slice, SliceMut, counted};
use crate::{Array, ArrayView, ArrayViewMut, Code, Error, Result, map_typed};

/// A shape and its strides, checked so that no index computation can overflow.
#[derive(Clone, Debug)]
pub struct Layout {
    shape: Vec<usize>,
    strides: Vec<usize>,
    len: usize,
    extent: usize,
}

/// Keeps a count of elements small enough to be multiplied by any element's size.
const MAX_LEN: usize = isize::MAX as usize / 8;

impl Layout {
    pub fn packed(shape: &[usize], order: Order) -> Result<Self> {
        let mut strides = vec![0; shape.len()];
        let mut step = 1_usize;
        for axis in fastest_first(shape.len(), order) {
            strides[axis] = step;
            step = step.saturating_mul(shape[axis]);
        }
        Self::strided(shape.to_vec(), strides)
    }

    /// A stride that is never stepped along may be anything.
    pub fn strided(shape: Vec<usize>, mut strides: Vec<usize>) -> Result<Self> {
        let too_large = || {
            Error::new(
                Code::Shape,
                format!("the shape {shape:?} or its strides are too large to be real"),
            )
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

    /// The view's own strides if it has no gaps and does not run backwards; otherwise `C` order.
    pub fn of(view: &ArrayView<'_>) -> Result<Self> {
        let forwards = |(&stride, &side)| usize::try_from(stride).ok().or((side < 2).then_some(1));
        let strides = view.strides().iter().zip(view.shape()).map(forwards).collect::<Option<_>>();
        match strides.map(|strides| Self::strided(view.shape().to_vec(), strides)) {
            Some(Ok(layout)) if layout.is_dense() => Ok(layout),
            _ => Self::packed(view.shape(), Order::C),
        }
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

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

    fn is_packed_along(&self, mut fastest_first: impl Iterator<Item = usize>) -> bool {
        let mut step = 1;
        self.is_empty()
            || fastest_first.all(|axis| {
                let in_step = self.shape[axis] == 1 || self.strides[axis] == step;
                step *= self.shape[axis];
                in_step
            })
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

    pub fn view<'a>(&self, values: Slice<'a>) -> Result<ArrayView<'a>> {
        self.check_fits(values.len())?;
        let shape = self.stride_shape();
        Ok(ArrayView(map_typed!(values.0, values => ArrayViewD::from_shape(shape, values)?)))
    }

    /// Fails if elements overlap.
    pub fn view_mut<'a>(&self, values: SliceMut<'a>) -> Result<ArrayViewMut<'a>> {
        self.check_fits(values.len())?;
        let shape = self.stride_shape();
        Ok(ArrayViewMut(map_typed!(values.0, values => ArrayViewMutD::from_shape(shape, values)?)))
    }

    /// Takes the buffer as it is, unless it has gaps or overlaps; then the elements are packed.
    pub fn array(&self, values: Buffer) -> Result<Array> {
        if !self.is_dense() || values.len() != self.len {
            return self.view(values.as_slice())?.pack_any_order();
        }
        let shape = self.stride_shape();
        Ok(Array(map_typed!(values.0, values => ArrayD::from_shape_vec(shape, values)?)))
    }

    fn stride_shape(&self) -> StrideShape<IxDyn> {
        let shape = IxDyn(&self.shape);
        if self.is_packed(Order::C) {
            shape.into()
        } else if self.is_packed(Order::F) {
            shape.f().into()
        } else {
            shape.strides(IxDyn(&self.strides))
        }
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

fn fastest_first(rank: usize, order: Order) -> impl Iterator<Item = usize> {
    (0..rank).map(move |step| if order.is_column_major() { step } else { rank - 1 - step })
}
