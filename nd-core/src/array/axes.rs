//! Operations that move elements or axes, and change no value.

use std::ops::Range;

use ndarray::{Axis, Order};

use crate::layout::Layout;
use crate::{Array, ArrayView, ArrayViewMut, Code, Error, Result, map_typed, match_typed};

impl ArrayView<'_> {
    /// Whether the elements lie without gaps in this order. A vector does in both.
    pub fn is_packed(&self, order: Order) -> bool {
        match_typed!(self.clone().row_major_for(order).0, view => view.is_standard_layout())
    }

    /// The view's own order: `F` if its strides grow from the first axis to the last, otherwise `C`.
    pub fn order(&self) -> Order {
        let axes = self.shape().iter().zip(self.strides());
        let long_axes = axes.filter(|(side, _)| **side > 1);
        let strides: Vec<_> = long_axes.map(|(_, stride)| stride.abs()).collect();
        Order::column_major(!self.is_empty() && strides.len() > 1 && strides.is_sorted())
    }

    /// A copy without gaps, in the given order.
    ///
    /// # Errors
    ///
    /// If the memory cannot be had.
    pub fn pack(&self, order: Order) -> Result<Array> {
        let mut packed = Array::zeros(self.dtype(), self.shape(), order)?;
        packed.view_mut().assign(self)?;
        Ok(packed)
    }

    /// A copy without gaps, in the view's own [`order`](ArrayView::order).
    ///
    /// # Errors
    ///
    /// If the memory cannot be had.
    pub fn pack_any_order(&self) -> Result<Array> {
        self.pack(self.order())
    }

    /// The same elements with the axes rearranged: axis `i` of the result is `axes[i]` of this view.
    ///
    /// # Errors
    ///
    /// Unless `axes` names each axis once.
    pub fn permute(self, axes: &[usize]) -> Result<Self> {
        if axes.len() != self.rank() || !(0..self.rank()).all(|axis| axes.contains(&axis)) {
            let message = format!("{axes:?} is no permutation of the axes of {:?}", self.shape());
            return Err(Error::new(Code::Argument, message));
        }
        Ok(Self(map_typed!(self.0, view => view.permuted_axes(axes))))
    }

    /// The part that lies in `range` along one axis.
    ///
    /// # Errors
    ///
    /// If the axis or the range is outside the array.
    pub fn slice_axis(self, axis: usize, range: Range<usize>) -> Result<Self> {
        check_range(self.shape(), axis, &range)?;
        Ok(Self(map_typed!(self.0, view => view.slice_axis_move(Axis(axis), range.into()))))
    }

    /// A view whose row-major order is this view's `order`.
    pub(super) fn row_major_for(self, order: Order) -> Self {
        if order.is_row_major() {
            self
        } else {
            Self(map_typed!(self.0, view => view.reversed_axes()))
        }
    }
}

impl ArrayViewMut<'_> {
    /// The part that lies in `range` along one axis.
    ///
    /// # Errors
    ///
    /// If the axis or the range is outside the array.
    pub fn slice_axis(self, axis: usize, range: Range<usize>) -> Result<Self> {
        check_range(self.shape(), axis, &range)?;
        Ok(Self(map_typed!(self.0, view => view.slice_axis_move(Axis(axis), range.into()))))
    }
}

fn check_range(shape: &[usize], axis: usize, range: &Range<usize>) -> Result<()> {
    if shape.get(axis).is_some_and(|&side| range.start <= range.end && range.end <= side) {
        return Ok(());
    }
    let message = format!("{range:?} on axis {axis} is outside the shape {shape:?}");
    Err(Error::new(Code::Argument, message))
}

impl Array {
    /// The same elements under another shape, both walked in `order`.
    ///
    /// Nothing is copied if the array is packed in that order.
    ///
    /// ```
    /// use nd_core::{Array, Order, ndarray::array};
    ///
    /// let matrix = Array::from(array![1, 2, 3, 4, 5, 6]).reshape(&[2, 3], Order::F)?;
    /// assert_eq!(matrix, array![[1, 3, 5], [2, 4, 6]].into());
    /// # Ok::<(), nd_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shapes have different numbers of elements, or the memory cannot be had.
    pub fn reshape(self, shape: &[usize], order: Order) -> Result<Self> {
        if !Layout::packed(shape, order).is_ok_and(|layout| layout.len() == self.len()) {
            let message = format!("cannot reshape {:?} to {shape:?}", self.shape());
            return Err(Error::new(Code::Argument, message));
        }
        let packed = if self.view().is_packed(order) { self } else { self.view().pack(order)? };
        Ok(Self(map_typed!(packed.0, array => array.into_shape_with_order((shape, order))?)))
    }

    /// Joins arrays along an axis into a new one in `C` order.
    ///
    /// # Errors
    ///
    /// If there are none, or they differ in element type or along another axis.
    pub fn concatenate(axis: usize, parts: &[ArrayView<'_>]) -> Result<Self> {
        let Some(first) = parts.first().filter(|first| axis < first.rank()) else {
            let message = format!("joining needs at least one array with an axis {axis}");
            return Err(Error::new(Code::Argument, message));
        };

        let mut shape = first.shape().to_vec();
        shape[axis] = 0;
        for part in parts {
            check_joinable(first, part, axis)?;
            shape[axis] = shape[axis].saturating_add(part.shape()[axis]);
        }

        let mut joined = Self::zeros(first.dtype(), &shape, Order::C)?;
        let mut start = 0;
        for part in parts {
            let end = start + part.shape()[axis];
            joined.view_mut().slice_axis(axis, start..end)?.assign(part)?;
            start = end;
        }
        Ok(joined)
    }
}

fn check_joinable(first: &ArrayView<'_>, part: &ArrayView<'_>, axis: usize) -> Result<()> {
    let agree_on = |index| index == axis || part.shape()[index] == first.shape()[index];
    let shapes_agree = part.rank() == first.rank() && (0..part.rank()).all(agree_on);
    if shapes_agree && part.dtype() == first.dtype() {
        return Ok(());
    }

    let describe = |array: &ArrayView<'_>| format!("{} {:?}", array.dtype(), array.shape());
    let message =
        format!("cannot join {} and {} along axis {axis}", describe(first), describe(part));
    Err(Error::new(Code::Argument, message))
}
