//! Between arrays and the [`Layout`] of their values in a flat buffer.

#![allow(clippy::missing_errors_doc, reason = "only the nd crates see these items")]

use ndarray::{ArrayD, ArrayViewD, ArrayViewMutD, IxDyn, Order, ShapeBuilder, StrideShape};

use crate::layout::Layout;
use crate::slice::{Buffer, Slice, SliceMut};
use crate::{Array, ArrayView, ArrayViewMut, Result, map_typed};

impl Layout {
    /// The view's own strides if it has no gaps and does not run backwards; otherwise `C` order.
    pub fn of(view: &ArrayView<'_>) -> Result<Self> {
        if let Some(strides) = forward_strides(view)
            && let Ok(layout) = Self::strided(view.shape().to_vec(), strides)
            && layout.is_dense()
        {
            return Ok(layout);
        }
        Self::packed(view.shape(), Order::C)
    }

    /// Sees `values` as an array of this layout.
    pub fn view<'a>(&self, values: Slice<'a>) -> Result<ArrayView<'a>> {
        self.check_fits(values.len())?;
        let shape = self.stride_shape();
        Ok(ArrayView(map_typed!(values.0, values => ArrayViewD::from_shape(shape, values)?)))
    }

    /// Like [`view`](Self::view), for changing. Fails if elements overlap.
    pub fn view_mut<'a>(&self, values: SliceMut<'a>) -> Result<ArrayViewMut<'a>> {
        self.check_fits(values.len())?;
        let shape = self.stride_shape();
        Ok(ArrayViewMut(map_typed!(values.0, values => ArrayViewMutD::from_shape(shape, values)?)))
    }

    /// Takes the buffer as it is, unless it has gaps or overlaps; then the elements are packed.
    pub fn array(&self, values: Buffer) -> Result<Array> {
        if !self.is_dense() || values.len() != self.len() {
            return self.view(values.as_slice())?.pack_any_order();
        }
        let shape = self.stride_shape();
        Ok(Array(map_typed!(values.0, values => ArrayD::from_shape_vec(shape, values)?)))
    }

    fn stride_shape(&self) -> StrideShape<IxDyn> {
        let shape = IxDyn(self.shape());
        if self.is_packed(Order::C) {
            shape.into()
        } else if self.is_packed(Order::F) {
            shape.f().into()
        } else {
            shape.strides(IxDyn(self.strides()))
        }
    }
}

/// The view's strides, unless it runs backwards along some axis.
fn forward_strides(view: &ArrayView<'_>) -> Option<Vec<usize>> {
    let mut strides = Vec::with_capacity(view.rank());
    for (&stride, &side) in view.strides().iter().zip(view.shape()) {
        match usize::try_from(stride) {
            Ok(stride) => strides.push(stride),
            Err(_) if side < 2 => strides.push(1),
            Err(_) => return None,
        }
    }
    Some(strides)
}
