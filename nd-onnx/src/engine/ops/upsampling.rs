//! `Resize` where it repeats each cell a whole number of times, along any number of axes.

use std::borrow::Cow;

use nd_core::Result;
use rten::Value;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use crate::engine::constants::Constants;
use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Upsampling {
    factors: Vec<usize>,
}

/// Gives `None` for any other way to resize.
pub(super) fn bind(node: &Node, constants: &Constants) -> Option<Binding> {
    let repeats_cells = node.text("mode") == Some("nearest")
        && node.text("nearest_mode") == Some("floor")
        && node.text("coordinate_transformation_mode") == Some("asymmetric");
    let scales = constants.floats(node.input.get(2)?).filter(|_| repeats_cells)?;

    let whole = |&scale: &f32| (scale >= 1.0 && scale.fract() == 0.0).then_some(scale as usize);
    let factors = scales.iter().map(whole).collect::<Option<_>>()?;
    Some(Binding::new(Upsampling { factors }, &node.input[..1]))
}

impl Kernel for Upsampling {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let input = operands.floats(0)?;
        let mut shape = input.shape().to_vec();
        if shape.len() != self.factors.len() || input.is_empty() {
            return Err(failure(format!("its factors do not fit the shape {shape:?}")));
        }

        let mut cells = input.to_slice();
        for (axis, &factor) in self.factors.iter().enumerate().rev() {
            if factor > 1 {
                cells = Cow::Owned(repeat_runs(&cells, shape[axis + 1..].iter().product(), factor));
                shape[axis] *= factor;
            }
        }
        Ok(vec![Tensor::from_data(shape.as_slice(), cells.into_owned()).into()])
    }
}

fn repeat_runs(cells: &[f32], run_len: usize, times: usize) -> Vec<f32> {
    let mut repeated = Vec::with_capacity(cells.len() * times);
    for run in cells.chunks_exact(run_len) {
        for _ in 0..times {
            repeated.extend_from_slice(run);
        }
    }
    repeated
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, tensor};

    #[test]
    fn each_axis_has_its_own_factor() {
        let result = run([tensor(&[2, 2], &[1.0, 2.0, 3.0, 4.0])], |[x]| {
            let call = x.graph.call("Resize", &[x, x.graph.absent(), x.graph.floats(&[2.0, 3.0])]);
            let call = call.with("mode", "nearest").with("nearest_mode", "floor");
            call.with("coordinate_transformation_mode", "asymmetric").value()
        });
        let [top, bottom] = [[1.0, 1.0, 1.0, 2.0, 2.0, 2.0], [3.0, 3.0, 3.0, 4.0, 4.0, 4.0]];
        assert_eq!(result, tensor(&[4, 6], [top, top, bottom, bottom].as_flattened()));
    }
}
