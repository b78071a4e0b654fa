//! An array's values as flat runs, which is how the nd crates read and write them.

use ndarray::{ArrayViewD, Order};

use crate::cast::{Loss, cast_slice};
use crate::layout::Layout;
use crate::slice::{Buffer, CHUNK_LEN, Slice, SliceMut};
use crate::{Array, ArrayView, ArrayViewMut, DType, Element, Result, map_typed, match_typed};

/// For the nd crates: these methods deal in types that are not public.
#[doc(hidden)]
impl<'a> ArrayView<'a> {
    /// The elements in the order in which they lie in memory; `None` if there are gaps.
    pub fn storage_slice(&self) -> Option<Slice<'a>> {
        Some(Slice(map_typed!(&self.0, view => view.to_slice_memory_order()?)))
    }

    /// Lends the elements in `order`, a cache-sized run at a time, copying only where it must.
    pub fn for_each_chunk(
        &self,
        order: Order,
        visit: &mut dyn FnMut(Slice<'_>) -> Result<()>,
    ) -> Result<()> {
        match_typed!(self.clone().row_major_for(order).0, view => visit_row_major(&view, visit))
    }

    /// Like [`cast`](ArrayView::cast), and counts the values that it changes.
    pub fn cast_counting(&self, dtype: DType) -> Result<(Array, Loss)> {
        let order = self.order();
        let mut values = Buffer::zeros(dtype, self.len())?;
        let mut loss = Loss::default();

        let mut start = 0;
        self.for_each_chunk(order, &mut |chunk| {
            let end = start + chunk.len();
            loss += cast_slice(chunk, values.as_slice_mut().range(start..end));
            start = end;
            Ok(())
        })?;

        let array = Layout::packed(self.shape(), order)?.array(values)?;
        Ok((array, loss))
    }
}

/// For the nd crates: this method deals in a type that is not public.
#[doc(hidden)]
impl<'a> ArrayViewMut<'a> {
    /// The elements in the order in which they lie in memory; `None` if there are gaps.
    pub fn into_storage_slice(self) -> Option<SliceMut<'a>> {
        Some(SliceMut(map_typed!(self.0, view => view.into_slice_memory_order()?)))
    }
}

fn visit_row_major<T: Element>(
    view: &ArrayViewD<'_, T>,
    visit: &mut dyn FnMut(Slice<'_>) -> Result<()>,
) -> Result<()> {
    if let Some(values) = view.as_slice() {
        for chunk in Slice::new(values).chunks() {
            visit(chunk)?;
        }
        return Ok(());
    }

    let mut chunk = Vec::with_capacity(view.len().min(CHUNK_LEN));
    for row in view.rows() {
        for &value in row {
            if chunk.len() == CHUNK_LEN {
                visit(Slice::new(&chunk))?;
                chunk.clear();
            }
            chunk.push(value);
        }
    }
    visit(Slice::new(&chunk))
}
