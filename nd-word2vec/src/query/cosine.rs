//! The arithmetic of queries, in `f64`.

use multiversion::multiversion;

const LANES: usize = 8;

pub(super) fn widened(vector: &[f32]) -> Vec<f64> {
    vector.iter().copied().map(f64::from).collect()
}

/// The vector at length 1, unless it is zero.
pub(super) fn unit(mut vector: Vec<f64>) -> Vec<f64> {
    let length = vector.iter().map(|value| value * value).sum::<f64>().sqrt();
    if length > 0.0 {
        for value in &mut vector {
            *value /= length;
        }
    }
    vector
}

/// `direction` has length 1. The sums run in lanes so that they vectorize.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn cosine(direction: &[f64], vector: &[f32]) -> f64 {
    let mut dots = [0.0; LANES];
    let mut squares = [0.0; LANES];
    let mut add = |direction: &[f64], vector: &[f32]| {
        let lanes = dots.iter_mut().zip(&mut squares);
        for ((dot, square), (toward, &value)) in lanes.zip(direction.iter().zip(vector)) {
            *dot += toward * f64::from(value);
            *square += f64::from(value) * f64::from(value);
        }
    };

    let (direction_chunks, direction_rest) = direction.as_chunks::<LANES>();
    let (vector_chunks, vector_rest) = vector.as_chunks::<LANES>();
    for (direction, vector) in direction_chunks.iter().zip(vector_chunks) {
        add(direction, vector);
    }
    add(direction_rest, vector_rest);

    match squares.iter().sum::<f64>() {
        0.0 => 0.0,
        square => (dots.iter().sum::<f64>() / square.sqrt()).clamp(-1.0, 1.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summing_in_lanes_equals_summing_in_turn() {
        for len in 1..40 {
            let direction = unit(nd_testkit::noise(1).take(len).collect());
            let vector: Vec<_> =
                nd_testkit::noise(2).take(len).map(|share| share as f32 - 0.5).collect();
            let plain: f64 =
                unit(widened(&vector)).iter().zip(&direction).map(|(a, b)| a * b).sum();
            assert!((cosine(&direction, &vector) - plain).abs() < 1e-14);
        }
    }
}
