//! `Add`, `Sub`, `Mul` and `Div` with one number or one row, as in a normalizer or a bias.
//!
//! For a divisor of one value rten would multiply by the reciprocal, which rounds otherwise, so an
//! example would give other bits alone than in a batch.

use nd_core::Result;
use rten::Value;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use super::delegated::Delegated;
use crate::engine::constants::Constants;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Arithmetic {
    operation: Operation,
    has_constant_row: bool,
    /// For any other operands.
    general: Delegated,
}

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
}

pub(super) fn bind(operation: Operation, node: &Node, constants: &Constants) -> Result<Binding> {
    let constant = node.input.get(1).and_then(|name| constants.get(name));
    let has_constant_row = constant.is_some_and(|constant| constant.shape().len() <= 1);
    let arithmetic = Arithmetic { operation, has_constant_row, general: Delegated::new(node)? };
    Ok(Binding::new(arithmetic, &node.input))
}

impl Kernel for Arithmetic {
    fn run(&self, mut operands: Operands<'_>, threads: &Threads) -> Result<Vec<Value>> {
        let Some(row) = only_row(&operands) else { return self.general.run(operands, threads) };
        let left = operands.take_floats(0)?;
        let shape = left.shape().to_vec();
        let mut values = left.into_data();

        match self.operation {
            Operation::Add => combine(&mut values, &row, |x, y| x + y),
            Operation::Subtract => combine(&mut values, &row, |x, y| x - y),
            Operation::Multiply => combine(&mut values, &row, |x, y| x * y),
            Operation::Divide => combine(&mut values, &row, |x, y| x / y),
        }
        Ok(vec![Tensor::from_data(shape.as_slice(), values).into()])
    }

    fn is_light(&self) -> bool {
        self.has_constant_row
    }
}

/// The right operand, if it is one float or a row of them, and leaves the left one's shape as it is.
fn only_row(operands: &Operands<'_>) -> Option<Vec<f32>> {
    let left = operands.floats(0).ok()?;
    let right = operands.floats(1).ok()?;

    let is_number = right.len() == 1 && right.ndim() <= left.ndim();
    let is_row = right.ndim() == 1 && !right.is_empty() && left.shape().ends_with(right.shape());
    (is_number || is_row).then(|| right.to_vec())
}

fn combine(values: &mut [f32], row: &[f32], operation: impl Fn(f32, f32) -> f32) {
    if let &[number] = row {
        for x in values {
            *x = operation(*x, number);
        }
        return;
    }
    for line in values.chunks_exact_mut(row.len()) {
        for (x, &y) in line.iter_mut().zip(row) {
            *x = operation(*x, y);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, tensor};

    #[test]
    fn a_number_divided_by_itself_is_one() {
        assert_eq!(run([tensor(&[2], &[41.0, 82.0])], |[x]| x / 41.0), tensor(&[2], &[1.0, 2.0]));
    }

    #[test]
    fn a_row_meets_each_row() {
        let operands = [tensor(&[2, 2], &[4.0, 8.0, 6.0, 12.0]), tensor(&[2], &[2.0, 4.0])];
        let result = run(operands, |[x, row]| ((x - row) / row + row) * row);
        assert_eq!(result, tensor(&[2, 2], &[6.0, 20.0, 8.0, 24.0]));
    }

    #[test]
    fn a_row_widens_a_column() {
        let operands = [tensor(&[2, 1], &[10.0, 20.0]), tensor(&[2], &[1.0, 2.0])];
        let result = run(operands, |[column, row]| column - row);
        assert_eq!(result, tensor(&[2, 2], &[9.0, 8.0, 19.0, 18.0]));
    }
}
