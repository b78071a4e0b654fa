//! Changing the element type.

use crate::internal::{Buffer, Layout, Loss, cast_slice};
use crate::{Array, ArrayView, Code, DType, Error, Result};

impl ArrayView<'_> {
    /// A packed copy with another element type, in the view's own [`order`](ArrayView::order).
    ///
    /// | To | Rounding | Out of range | NaN |
    /// | --- | --- | --- | --- |
    /// | a float | once, to nearest, ties to even | infinity | NaN |
    /// | an integer | toward zero | the type's minimum or maximum | 0 |
    /// | `bool` | anything but zero is `true` | | `true` |
    ///
    /// From `bool`, `true` is 1. ND4J and NumPy wrap integers around instead of saturating.
    ///
    /// ```
    /// use nd_core::{Array, DType, ndarray::array};
    ///
    /// let floats = Array::from(array![-1.9, 300.0, f64::NAN]);
    /// assert_eq!(floats.view().cast(DType::I8)?, array![-1_i8, 127, 0].into());
    /// # Ok::<(), nd_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the memory cannot be had.
    pub fn cast(&self, dtype: DType) -> Result<Array> {
        Ok(self.cast_counting(dtype)?.0)
    }

    /// Like [`cast`](ArrayView::cast), but refuses to change any value.
    ///
    /// # Errors
    ///
    /// If a value has no exact form in `dtype`; the error says how many.
    pub fn cast_exact(&self, dtype: DType) -> Result<Array> {
        let (array, loss) = self.cast_counting(dtype)?;
        match loss.describe(self.dtype(), dtype) {
            Some(lost) => Err(Error::new(Code::Lossy, lost)),
            None => Ok(array),
        }
    }

    #[doc(hidden)]
    pub fn cast_counting(&self, dtype: DType) -> Result<(Array, Loss)> {
        let order = self.order();
        let mut values = Buffer::zeros(dtype, self.len())?;
        let (mut start, mut loss) = (0, Loss::default());
        self.for_each_chunk(order, &mut |chunk| {
            let range = start..start + chunk.len();
            start = range.end;
            loss += cast_slice(chunk, values.as_slice_mut().range(range));
            Ok(())
        })?;
        Ok((Layout::packed(self.shape(), order)?.array(values)?, loss))
    }
}

impl Array {
    /// Like [`ArrayView::cast`], but free when the array has that type already.
    ///
    /// # Errors
    ///
    /// If the memory cannot be had.
    pub fn into_cast(self, dtype: DType) -> Result<Self> {
        if self.dtype() == dtype { Ok(self) } else { self.view().cast(dtype) }
    }
}
