//! Operations on the flat storage beneath an array.

use ndarray::{ArrayViewMutD, Axis, Order, aview_mut1, aview1};

use crate::{ArrayView, ArrayViewMut, Code, Element, Error, Result, map_typed, match_typed};

#[allow(clippy::elidable_lifetime_names, reason = "the released interface names it")]
impl<'a> ArrayView<'a> {
    /// The elements as a vector, in the order in which they lie in memory; `None` if there are gaps.
    pub fn storage(&self) -> Option<Self> {
        let values = self.storage_slice()?;
        Some(Self(map_typed!(values.0, values => aview1(values).into_dyn())))
    }

    /// `count` elements of a vector, `stride` apart, from `offset` on.
    ///
    /// ```
    /// use nd_core::{Array, ndarray::array};
    ///
    /// let from = Array::from(array![0, 1, 2, 3, 4, 5]);
    /// let mut to = Array::from(array![9, 9, 9, 9]);
    /// to.view_mut().stepped(0, 3, 2)?.assign(from.view().stepped(1, 4, 2)?)?;
    /// assert_eq!(to, array![1, 9, 9, 5].into());
    /// # Ok::<(), nd_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If this is no vector, the stride is 0, or an element lies outside.
    pub fn stepped(self, offset: usize, stride: usize, count: usize) -> Result<Self> {
        let steps = steps(self.shape(), offset, stride, count)?;
        Ok(Self(map_typed!(self.0, view => view.slice_axis_move(Axis(0), steps))))
    }
}

#[allow(clippy::elidable_lifetime_names, reason = "the released interface names it")]
impl<'a> ArrayViewMut<'a> {
    /// The elements as a vector, in the order in which they lie in memory; `None` if there are gaps.
    pub fn into_storage(self) -> Option<Self> {
        let values = self.into_storage_slice()?;
        Some(Self(map_typed!(values.0, values => aview_mut1(values).into_dyn())))
    }

    /// `count` elements of a vector, `stride` apart, from `offset` on.
    ///
    /// # Errors
    ///
    /// If this is no vector, the stride is 0, or an element lies outside.
    pub fn stepped(self, offset: usize, stride: usize, count: usize) -> Result<Self> {
        let steps = steps(self.shape(), offset, stride, count)?;
        Ok(Self(map_typed!(self.0, view => view.slice_axis_move(Axis(0), steps))))
    }

    /// Copies each element of `source` to the same index here.
    ///
    /// # Errors
    ///
    /// If the shapes or the element types differ. Nothing is changed then.
    pub fn assign<'b>(&mut self, source: impl Into<ArrayView<'b>>) -> Result<()> {
        self.assign_view(&source.into())
    }

    fn assign_view(&mut self, source: &ArrayView<'_>) -> Result<()> {
        fn assign<T: Element>(
            target: &mut ArrayViewMutD<'_, T>,
            source: &ArrayView<'_>,
        ) -> Result<()> {
            target.assign(&source.typed::<T>()?);
            Ok(())
        }
        if self.shape() != source.shape() {
            let message =
                format!("cannot assign the shape {:?} to {:?}", source.shape(), self.shape());
            return Err(Error::new(Code::Argument, message));
        }
        match_typed!(&mut self.0, target => assign(target, source))
    }

    /// Fills a vector with the elements of `parts`, one part after another, each walked in `order`.
    ///
    /// # Errors
    ///
    /// If this is no vector, the lengths do not add up, or an element type differs. Nothing is
    /// changed then.
    pub fn fill_from(&mut self, parts: &[ArrayView<'_>], order: Order) -> Result<()> {
        let total = parts.iter().map(ArrayView::len).fold(0, usize::saturating_add);
        let wrong_dtype = parts.iter().map(ArrayView::dtype).find(|&dtype| dtype != self.dtype());
        if self.shape() != [total] || wrong_dtype.is_some() {
            let message = format!(
                "cannot fill {} {:?} with {total} values of {}",
                self.dtype(),
                self.shape(),
                wrong_dtype.unwrap_or(self.dtype())
            );
            return Err(Error::new(Code::Argument, message));
        }

        let mut start = 0;
        for part in parts {
            part.for_each_chunk(order, &mut |chunk| {
                let end = start + chunk.len();
                let chunk = ArrayView(map_typed!(chunk.0, values => aview1(values).into_dyn()));
                self.view_mut().slice_axis(0, start..end)?.assign(chunk)?;
                start = end;
                Ok(())
            })?;
        }
        Ok(())
    }
}

fn steps(shape: &[usize], offset: usize, stride: usize, count: usize) -> Result<ndarray::Slice> {
    if let &[len] = shape
        && let Ok(step @ 1..) = isize::try_from(stride)
        && let Some(end) = end_of_steps(offset, stride, count)
        && end <= len
    {
        return Ok(ndarray::Slice::from(offset..end).step_by(step));
    }

    let message = format!(
        "cannot take {count} elements at offset {offset} and stride {stride} from the shape {shape:?}"
    );
    Err(Error::new(Code::Argument, message))
}

/// One past the last element that is taken, unless that overflows.
fn end_of_steps(offset: usize, stride: usize, count: usize) -> Option<usize> {
    if count == 0 {
        return Some(offset);
    }
    let last = (count - 1).checked_mul(stride)?.checked_add(offset)?;
    last.checked_add(1)
}
