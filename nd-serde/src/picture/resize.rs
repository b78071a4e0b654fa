//! Bilinear resizing as OpenCV's `INTER_LINEAR` does it. The `image` crate smooths when it shrinks.
//!
//! Each source row that is needed is interpolated across once. Two such rows then give a row of the
//! result, in a loop over plain slices that the compiler vectorizes.

use nd_core::Result;
use nd_core::internal::zeroed_vec;

use super::options::Size;
use super::sample::Sample;

/// The two neighbours in the source that one row or column of the result lies between.
#[derive(Clone, Copy)]
struct Tap<W> {
    positions: [usize; 2],
    weights: [W; 2],
}

/// What an edge does about a neighbour beyond it. OpenCV rounds the two ways differently.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    TakesAllWeight,
    StandsInForIt,
}

fn taps<T: Sample>(from: usize, to: usize, edge: Edge) -> impl Iterator<Item = Tap<T::Sum>> {
    let scale = 1.0 / (to as f64 / from as f64);
    (0..to).map(move |index| {
        let centre = ((index as f64 + 0.5) * scale - 0.5) as f32;
        let before = centre.floor();
        let positions = [0, 1].map(|step| (before as isize + step).clamp(0, from as isize - 1));

        let is_alone = positions[0] == positions[1] && edge == Edge::TakesAllWeight;
        let share = if is_alone { 0.0 } else { centre - before };
        Tap {
            positions: positions.map(|position| position as usize),
            weights: [T::weight(1.0 - share), T::weight(share)],
        }
    })
}

/// Resizes rows of pixels that have `BANDS` samples each. Neither size is empty.
pub(super) fn resize<T: Sample, const BANDS: usize>(
    samples: &[T],
    from: Size,
    to: Size,
) -> Result<Vec<T>> {
    let (pixels, _) = samples.as_chunks::<BANDS>();
    let columns: Vec<_> = taps::<T>(from.width, to.width, Edge::TakesAllWeight).collect();
    let row_len = to.width * BANDS;

    let mut resized = zeroed_vec(to.height * row_len)?;
    let mut sums = [zeroed_vec(row_len)?, zeroed_vec(row_len)?];
    let mut summed_rows = [None; 2];

    let rows = taps::<T>(from.height, to.height, Edge::StandsInForIt);
    for (tap, row) in rows.zip(resized.chunks_exact_mut(row_len)) {
        if summed_rows[1] == Some(tap.positions[0]) {
            sums.swap(0, 1);
            summed_rows.swap(0, 1);
        }
        for (slot, position) in tap.positions.into_iter().enumerate() {
            if summed_rows[slot] != Some(position) {
                let source_row = &pixels[position * from.width..][..from.width];
                interpolate_across(source_row, &columns, &mut sums[slot]);
                summed_rows[slot] = Some(position);
            }
        }

        for (sample, (&upper, &lower)) in row.iter_mut().zip(sums[0].iter().zip(&sums[1])) {
            *sample = T::down([upper, lower], tap.weights);
        }
    }
    Ok(resized)
}

fn interpolate_across<T: Sample, const BANDS: usize>(
    row: &[[T; BANDS]],
    columns: &[Tap<T::Sum>],
    sums: &mut [T::Sum],
) {
    let (sums, _) = sums.as_chunks_mut::<BANDS>();
    for (sum, tap) in sums.iter_mut().zip(columns) {
        let [left, right] = tap.positions.map(|position| row[position]);
        *sum = std::array::from_fn(|band| T::across([left[band], right[band]], tap.weights));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resized_row(row: &[u8], width: usize) -> Vec<u8> {
        let size = |width| Size { height: 1, width };
        resize::<u8, 1>(row, size(row.len()), size(width)).unwrap()
    }

    #[test]
    fn shrinking_takes_the_two_nearest_pixels_and_no_others() {
        assert_eq!(resized_row(&[255, 10, 20, 255, 255, 30, 50, 255], 2), [15, 40]);
    }

    #[test]
    fn growing_keeps_the_edges() {
        assert_eq!(resized_row(&[0, 100], 4), [0, 25, 75, 100]);
        assert_eq!(resized_row(&[7], 3), [7, 7, 7]);
    }
}
