//! `MatMul` of any two tensors, with the same bits for one row as for many.
//!
//! rten has a routine of its own for one row, whose rounding depends on the number of threads.

use nd_core::Result;
use rten::Value;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use super::delegated::Delegated;
use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct MatMul(Delegated);

pub(super) fn bind(node: &Node) -> Result<Binding> {
    Ok(Binding::new(MatMul(Delegated::new(node)?), &node.input))
}

impl Kernel for MatMul {
    fn run(&self, mut operands: Operands<'_>, threads: &Threads) -> Result<Vec<Value>> {
        let Some(doubled) = with_row_doubled(&operands) else {
            return self.0.run(operands, threads);
        };
        operands.0[0] = Some(doubled.into());

        let product = self.0.run(operands, threads)?.remove(0);
        let product = Tensor::<f32>::try_from(product).map_err(failure)?;
        Ok(vec![product.slice_axis(product.ndim() - 2, 0..1).to_tensor().into()])
    }
}

/// The left factor with two rows in each matrix, if it has one.
fn with_row_doubled(operands: &Operands<'_>) -> Option<Tensor> {
    let left = operands.floats(0).ok()?;
    let right = operands.floats(1).ok()?;
    let row_axis = left.ndim().checked_sub(2)?;
    if left.size(row_axis) != 1 || right.ndim() < 2 {
        return None;
    }

    let mut shape = left.shape().to_vec();
    shape[row_axis] = 2;
    Some(left.broadcast(shape.as_slice()).to_tensor())
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, varied};

    #[test]
    fn a_row_gives_the_same_bits_alone() {
        let factors = || [varied(&[2, 3, 40]), varied(&[2, 40, 300])];
        let alone = run(factors(), |[left, right]| left.slice(1, 0..1).matmul(right));
        let among_others = run(factors(), |[left, right]| left.matmul(right).slice(1, 0..1));
        assert_eq!(alone, among_others);
    }
}
