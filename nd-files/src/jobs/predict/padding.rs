//! Where the values lie in an array that has been padded.

use std::ops::Range;

use nd_core::Result;

/// The first cells along each axis, as many as `shape` says. `slice_axis` is that of the kind of view.
pub(super) fn corner<View>(
    mut view: View,
    shape: &[usize],
    slice_axis: fn(View, usize, Range<usize>) -> Result<View>,
) -> Result<View> {
    for (axis, &side) in shape.iter().enumerate() {
        view = slice_axis(view, axis, 0..side)?;
    }
    Ok(view)
}
