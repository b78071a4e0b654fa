//! `ArgMax` and `ArgMin`, which take the first of equal values. rten's take the last.

use nd_core::Result;
use rten::Value;
use rten_tensor::prelude::*;
use rten_tensor::{Tensor, TensorView};

use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Position {
    seeks_largest: bool,
    axis: i64,
    keeps_axis: bool,
}

/// Gives `None` for a node that asks for the last.
pub(super) fn bind(node: &Node) -> Option<Binding> {
    let position = Position {
        seeks_largest: node.op_type == "ArgMax",
        axis: node.int("axis").unwrap_or(0),
        keeps_axis: node.int("keepdims") != Some(0),
    };
    (!node.flag("select_last_index")).then(|| Binding::new(position, &node.input))
}

impl Kernel for Position {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let positions = match operands.floats(0) {
            Ok(floats) => self.search(&floats)?,
            Err(_) => self.search(&operands.ints(0)?)?,
        };
        Ok(vec![positions.into()])
    }
}

impl Position {
    fn search<T: Copy + PartialOrd>(&self, values: &TensorView<'_, T>) -> Result<Tensor<i32>> {
        let from_start = if self.axis < 0 { self.axis + values.ndim() as i64 } else { self.axis };
        let axis = usize::try_from(from_start).ok();
        let axis = axis.filter(|&axis| values.shape().get(axis).is_some_and(|&side| side > 0));
        let axis = axis.ok_or_else(|| failure("its axis is missing or empty"))?;

        let beats =
            |value: T, best: T| if self.seeks_largest { value > best } else { value < best };
        let positions = values.lanes(axis).map(|lane| {
            let candidates = lane.copied().zip(0..);
            let best =
                candidates.reduce(|best, next| if beats(next.0, best.0) { next } else { best });
            best.map_or(0, |(_, position)| position)
        });

        let mut shape = values.shape().to_vec();
        shape[axis] = 1;
        if !self.keeps_axis {
            shape.remove(axis);
        }
        Tensor::try_from_data(shape.as_slice(), positions.collect::<Vec<i32>>()).map_err(failure)
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, tensor};
    use crate::proto;

    #[test]
    fn the_first_of_equal_values_wins() {
        let rows = tensor(&[2, 3], &[1.0, 5.0, 5.0, 2.0, 2.0, 2.0]);
        let result =
            run([rows], |[x]| x.call("ArgMax").with("axis", -1_i64).value().cast(proto::FLOAT));
        assert_eq!(result, tensor(&[2, 1], &[1.0, 0.0]));
    }
}
