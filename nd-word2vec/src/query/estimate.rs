//! Cosines in `f32`, which are quick and good enough to rule out nearly every row.
//!
//! As one matrix product, those of many queries take less than a tenth of the time of a search for each.

use std::array::from_fn;

use multiversion::multiversion;
use nd_core::Result;
use nd_core::ndarray::linalg::general_mat_mul;
use nd_core::ndarray::{Array2, ArrayView2, s};

/// Beyond these squared lengths, `f32` may overflow or lose its precision.
const SAFE_SQUARES: std::ops::Range<f32> = 1e-20..1e30;

/// No estimate is further from its cosine, in whatever order it was summed.
///
/// Rounding costs the dot product half an epsilon for each term, and the length half as much.
pub(super) fn tolerance(width: usize) -> f64 {
    2.0 * (width + 8) as f64 * f64::from(f32::EPSILON)
}

/// `direction` has length 1. The estimate is NaN where it cannot be trusted.
pub(super) fn estimate(direction: &[f32], vector: &[f32]) -> f32 {
    let (dot, square) = dot_and_square(direction, vector);
    dot * inverse_length(square)
}

/// Fills the first rows of `estimates` with those of each vector, for each of the directions.
pub(super) fn estimate_all(
    directions: &Array2<f32>,
    vectors: &[f32],
    estimates: &mut Array2<f32>,
) -> Result<()> {
    let width = directions.ncols();
    let matrix = ArrayView2::from_shape((vectors.len() / width, width), vectors)?;
    let mut estimates = estimates.slice_mut(s![..matrix.nrows(), ..]);
    general_mat_mul(1.0, &matrix, &directions.t(), 0.0, &mut estimates);

    for (mut row, vector) in estimates.rows_mut().into_iter().zip(vectors.chunks(width)) {
        let (_, square) = dot_and_square(vector, vector);
        row *= inverse_length(square);
    }
    Ok(())
}

fn inverse_length(square: f32) -> f32 {
    if SAFE_SQUARES.contains(&square) { square.sqrt().recip() } else { f32::NAN }
}

/// Sums in lanes, which are folded together as the rest gets short.
fn dot_and_square(direction: &[f32], vector: &[f32]) -> (f32, f32) {
    let mut rest = (direction, vector);
    let wide = wide_sums(&mut rest);
    let narrow = wide.folded::<4>().plus_start(&mut rest);
    let single = narrow.folded::<1>().plus_start(&mut rest);
    (single.dots[0], single.squares[0])
}

/// If the compiler saw the folding too, it would pair the two kinds of sum and not the lanes.
#[multiversion(targets("x86_64+avx2"))]
#[inline(never)]
fn wide_sums(rest: &mut (&[f32], &[f32])) -> Sums<16> {
    Sums::ZERO.plus_start(rest)
}

struct Sums<const LANES: usize> {
    dots: [f32; LANES],
    squares: [f32; LANES],
}

#[expect(clippy::inline_always, reason = "these must get the caller's vector instructions")]
impl<const LANES: usize> Sums<LANES> {
    const ZERO: Self = Self { dots: [0.0; LANES], squares: [0.0; LANES] };

    /// Takes as much of a direction and a vector as fills all lanes.
    #[inline(always)]
    fn plus_start(mut self, rest: &mut (&[f32], &[f32])) -> Self {
        let (direction, direction_rest) = rest.0.as_chunks::<LANES>();
        let (vector, vector_rest) = rest.1.as_chunks::<LANES>();
        for (direction, vector) in direction.iter().zip(vector) {
            self.dots = from_fn(|lane| self.dots[lane] + direction[lane] * vector[lane]);
            self.squares = from_fn(|lane| self.squares[lane] + vector[lane] * vector[lane]);
        }
        *rest = (direction_rest, vector_rest);
        self
    }

    /// Into a quarter of the lanes.
    fn folded<const FEWER: usize>(&self) -> Sums<FEWER> {
        let fold = |sums: &[f32; LANES]| {
            from_fn(|lane| {
                (sums[lane] + sums[lane + 2 * FEWER])
                    + (sums[lane + FEWER] + sums[lane + 3 * FEWER])
            })
        };
        Sums { dots: fold(&self.dots), squares: fold(&self.squares) }
    }
}
