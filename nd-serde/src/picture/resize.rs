//! Bilinear resizing as OpenCV's `INTER_LINEAR` does it. The `image` crate smooths when it shrinks.
//!
//! Each source row that is needed is interpolated across once. Two such rows then give a row of the
//! result, in a loop over plain slices that the compiler vectorizes. With the like loop for
//! the channels, that saves a quarter of the time for a folder of JPEG files.

use multiversion::multiversion;
use nd_core::Result;
use nd_core::internal::{reserve, zeroed_vec};

use super::options::Size;
use super::sample::Sample;

/// A pixel is interpolated together with the samples after it, as that takes one instruction.
pub(super) const LANES: usize = 4;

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

/// Resizes rows of pixels that have `bands` samples each. Neither size is empty.
pub(super) fn resize<T: Sample>(
    mut samples: Vec<T>,
    bands: usize,
    from: Size,
    to: Size,
) -> Result<Vec<T>> {
    reserve(&mut samples, LANES)?;
    samples.extend([T::zeroed(); LANES]);
    let in_samples =
        |tap: Tap<T::Sum>| Tap { positions: tap.positions.map(|pixel| pixel * bands), ..tap };
    let columns: Vec<_> =
        taps::<T>(from.width, to.width, Edge::TakesAllWeight).map(in_samples).collect();
    let row_len = to.width * bands;

    let mut resized = zeroed_vec(to.height * row_len)?;
    let mut sums = [zeroed_vec(row_len + LANES)?, zeroed_vec(row_len + LANES)?];
    let mut summed_rows = [None; 2];

    let rows = taps::<T>(from.height, to.height, Edge::StandsInForIt);
    for (tap, row) in rows.zip(resized.chunks_exact_mut(row_len)) {
        if summed_rows[1] == Some(tap.positions[0]) {
            sums.swap(0, 1);
            summed_rows.swap(0, 1);
        }
        for (slot, position) in tap.positions.into_iter().enumerate() {
            if summed_rows[slot] != Some(position) {
                let source_row = &samples[position * from.width * bands..];
                interpolate_across(source_row, bands, &columns, &mut sums[slot]);
                summed_rows[slot] = Some(position);
            }
        }

        interpolate_down(&sums, tap.weights, row);
    }
    Ok(resized)
}

/// Each pixel overwrites what the one before has left beyond its bands.
#[multiversion(targets("x86_64+avx2"))]
fn interpolate_across<T: Sample>(
    row: &[T],
    bands: usize,
    columns: &[Tap<T::Sum>],
    sums: &mut [T::Sum],
) {
    for (column, tap) in columns.iter().enumerate() {
        let left = &row[tap.positions[0]..][..LANES];
        let right = &row[tap.positions[1]..][..LANES];
        for (lane, sum) in sums[column * bands..][..LANES].iter_mut().enumerate() {
            *sum = T::across([left[lane], right[lane]], tap.weights);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn interpolate_down<T: Sample>(sums: &[Vec<T::Sum>; 2], weights: [T::Sum; 2], row: &mut [T]) {
    for (sample, (&upper, &lower)) in row.iter_mut().zip(sums[0].iter().zip(&sums[1])) {
        *sample = T::down([upper, lower], weights);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resized_row(row: &[u8], width: usize) -> Vec<u8> {
        let size = |width| Size { height: 1, width };
        resize(row.to_vec(), 1, size(row.len()), size(width)).unwrap()
    }

    #[test]
    fn shrinking_takes_the_two_nearest_pixels_and_no_others() {
        assert_eq!(resized_row(&[255, 10, 20, 255, 255, 30, 50, 255], 2), [15, 40]);
    }

    #[test]
    fn lanes_and_kept_rows_give_what_each_sample_by_itself_does() {
        let from = Size { height: 9, width: 7 };
        for (bands, height, width) in [(1, 4, 20), (3, 20, 3), (3, 1, 1)] {
            let noise = nd_testkit::noise(1).map(|share| (share * 256.0) as u8);
            let samples: Vec<_> = noise.take(from.area() * bands).collect();
            let mut expected = Vec::new();
            for row in taps::<u8>(from.height, height, Edge::StandsInForIt) {
                for column in taps::<u8>(from.width, width, Edge::TakesAllWeight) {
                    expected.extend((0..bands).map(|band| {
                        let pair = |y| {
                            column.positions.map(|x| samples[(y * from.width + x) * bands + band])
                        };
                        u8::down(
                            row.positions.map(|y| u8::across(pair(y), column.weights)),
                            row.weights,
                        )
                    }));
                }
            }
            assert_eq!(resize(samples, bands, from, Size { height, width }).unwrap(), expected);
        }
    }

    #[test]
    fn growing_keeps_the_edges() {
        assert_eq!(resized_row(&[0, 100], 4), [0, 25, 75, 100]);
        assert_eq!(resized_row(&[7], 3), [7, 7, 7]);
    }
}
