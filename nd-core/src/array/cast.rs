//! Changing the element type.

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
        let (array, _) = self.cast_counting(dtype)?;
        Ok(array)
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
