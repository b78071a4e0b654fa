//! `Softmax` along the last axis, with the exponentials of all rows in one vectorized pass.

use nd_core::Result;
use rten::Value;
use rten_simd::SimdUnaryOp;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;
use rten_vecmath::Exp;

use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Softmax;

/// Gives `None` for any other axis.
pub(super) fn bind(node: &Node) -> Option<Binding> {
    let is_last_axis = node.int("axis").is_none_or(|axis| axis == -1);
    is_last_axis.then(|| Binding::new(Softmax, &node.input))
}

impl Kernel for Softmax {
    fn run(&self, mut operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let scores = operands.take_floats(0)?;
        let shape = scores.shape().to_vec();
        let width = shape.last().map_or(1, |&width| width.max(1));
        let mut values = scores.into_data();

        for row in values.chunks_exact_mut(width) {
            subtract_largest(row);
        }
        Exp {}.map_mut(&mut values);
        for row in values.chunks_exact_mut(width) {
            divide_by_sum(row);
        }
        Ok(vec![Tensor::from_data(shape.as_slice(), values).into()])
    }

    fn is_light(&self) -> bool {
        true
    }
}

/// Keeps the exponentials from overflowing.
fn subtract_largest(row: &mut [f32]) {
    let largest = row.iter().fold(f32::NEG_INFINITY, |max, &x| if x > max { x } else { max });
    for x in row {
        *x -= largest;
    }
}

fn divide_by_sum(row: &mut [f32]) {
    // A row may be a whole vocabulary, of which a sum in `f32` would lose digits.
    let sum = row.iter().map(|&x| f64::from(x)).sum::<f64>() as f32;
    for x in row {
        *x /= sum;
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{assert_close, run, varied};

    /// rten runs the node if its axis is counted from the front.
    #[test]
    fn it_agrees_with_that_of_rten() {
        let [ours, theirs] =
            [-1, 2].map(|axis| run([varied(&[3, 7, 5])], |[x]| (x * 200.0).softmax(axis)));
        assert_close(&ours, &theirs);
    }
}
