//! Products with a matrix of weights, which is packed once for the processor.

use std::sync::Arc;

use nd_core::Result;
use rten::Value;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, Tensor};

use crate::engine::constants::Constants;
use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

/// rten does not share out a product of up to this many columns.
const FEW_COLUMNS: usize = 128;

/// Takes rows to `rows * weights + bias`.
pub(super) struct Affine {
    weights: Arc<PackedBMatrix<f32>>,
    bias: Option<Vec<f32>>,
}

/// Gives `None` unless the product is one of rows with constant weights.
pub(super) fn bind(node: &Node, constants: &Constants) -> Option<Binding> {
    if !node.has_only(&["transB"]) {
        return None;
    }
    let weights = constants.floats(node.input.get(1)?)?;
    let weights = Matrix::try_from(weights.view()).ok().filter(|matrix| !matrix.is_empty())?;
    let weights = if node.flag("transB") { weights.transposed() } else { weights };

    let bias = match node.input.get(2) {
        Some(name) => {
            Some(constants.floats(name).filter(|bias| bias.shape() == [weights.size(1)])?)
        }
        None => None,
    };
    let affine =
        Affine::new(constants, &node.input[1], weights, bias.map(Tensor::into_data)).ok()?;
    Some(Binding::new(affine, &node.input[..1]))
}

impl Affine {
    /// The weights are a view of the constant of this name, and must not be empty.
    pub fn new(
        constants: &Constants,
        name: &str,
        weights: Matrix<'_>,
        bias: Option<Vec<f32>>,
    ) -> Result<Self> {
        let constant = constants.get(name).ok_or_else(|| failure("it has no weights"))?;
        let pack = || Ok(GemmExecutor::<f32>::new().prepack_b(weights));
        Ok(Self {
            weights: constants.shared.get_or_make(constant, &weights.strides(), pack)?,
            bias,
        })
    }

    pub fn inputs(&self) -> usize {
        self.weights.rows()
    }

    pub fn outputs(&self) -> usize {
        self.weights.cols()
    }

    pub fn write(&self, rows: &[f32], results: &mut [f32]) -> Result<()> {
        self.multiply(rows, results, 0.0)
    }

    pub fn add(&self, rows: &[f32], sums: &mut [f32]) -> Result<()> {
        self.multiply(rows, sums, 1.0)
    }

    /// `kept` is the factor on what `results` held before.
    fn multiply(&self, rows: &[f32], results: &mut [f32], kept: f32) -> Result<()> {
        let rows = Matrix::from_data([rows.len() / self.inputs(), self.inputs()], rows);
        let bias = self.bias.as_deref().map(BiasVector::Row);
        let options = GemmOptions { beta: kept, bias, ..GemmOptions::default() };

        let weights = GemmInputB::Packed(&self.weights);
        let executor = GemmExecutor::<f32>::new();
        executor.gemm(results, GemmInputA::Unpacked(rows), weights, options).map_err(failure)
    }
}

impl Kernel for Affine {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let rows = operands.floats(0)?;
        let mut shape = rows.shape().to_vec();
        if shape.pop() != Some(self.inputs()) {
            let width = self.inputs();
            let shape = rows.shape();
            return Err(failure(format!("it takes rows of {width}, but gets {shape:?}")));
        }
        shape.push(self.outputs());

        let mut results = vec![0.0; shape.iter().product()];
        self.write(&rows.to_slice(), &mut results)?;
        Ok(vec![Tensor::from_data(shape.as_slice(), results).into()])
    }

    fn is_light(&self) -> bool {
        self.outputs() <= FEW_COLUMNS
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{assert_close, run, varied, weight};

    #[test]
    fn packed_weights_give_what_an_operand_does() {
        let weights = varied(&[300, 35]);
        let packed = run([varied(&[2, 7, 300])], |[x]| x.matmul(weight(x.graph, &weights)));
        let plain = run([varied(&[2, 7, 300]), weights], |[x, weights]| x.matmul(weights));
        assert_close(&packed, &plain);
    }
}
