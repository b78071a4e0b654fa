//! Time series, between DL4J's `[N, C, T]` and the `[T * N, C]` rows that dense layers take.
//!
//! N is the batch, C the channels and T the time steps. Row `t * N + n` is step `t` of example `n`.
//!
//! ```
//! use nd_core::{ndarray::array, time_series};
//!
//! let series = array![[[1, 2, 3]], [[4, 5, 6]]];
//! let rows = time_series::to_rows(&series);
//! assert_eq!(rows, array![[1], [4], [2], [5], [3], [6]]);
//! assert_eq!(time_series::from_rows(&rows, 2)?, series);
//! # Ok::<(), nd_core::Error>(())
//! ```

use ndarray::{Array2, Array3, ArrayRef2, ArrayRef3};

use crate::{Code, Error, Result};

/// Folds time into the batch: `[N, C, T]` becomes `[T * N, C]`.
pub fn to_rows<T: Clone>(series: &ArrayRef3<T>) -> Array2<T> {
    let (batch, channels, steps) = series.dim();
    Array2::from_shape_fn((steps * batch, channels), |(row, channel)| {
        series[[row % batch, channel, row / batch]].clone()
    })
}

/// Unfolds time from the batch: `[T * N, C]` becomes `[N, C, T]`.
///
/// # Errors
///
/// If the number of rows is no multiple of `batch`.
pub fn from_rows<T: Clone>(rows: &ArrayRef2<T>, batch: usize) -> Result<Array3<T>> {
    let (count, channels) = rows.dim();
    if count.checked_rem(batch) != Some(0) {
        let message = format!("{count} rows are no whole number of steps for a batch of {batch}");
        return Err(Error::new(Code::Argument, message));
    }
    Ok(Array3::from_shape_fn((batch, channels, count / batch), |(example, channel, step)| {
        rows[[step * batch + example, channel]].clone()
    }))
}
