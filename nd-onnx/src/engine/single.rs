//! Running one node by itself, on arrays of `float32` or `int64`.

use nd_core::ndarray::ArrayD;
use nd_core::{Array, Result};
use rten::{Value, ValueOrView};
use rten_tensor::prelude::*;

use super::arrays::{to_array, to_tensor};
use super::{Plan, Threads};
use crate::proto::{self, Graph, Node, ValueInfo};

/// An operand of more values is lent to the kernel, which would copy and pack it as a constant.
const LARGEST_CONSTANT: usize = 1 << 16;
const PEEPHOLES: usize = 7;

/// There is an operand for each of the node's inputs, or `None` for one that is left out,
/// and then for each of its captures.
pub(crate) fn run_node(
    node: &Node,
    operands: &[Option<&Array>],
    threads: &Threads,
) -> Result<Vec<Array>> {
    let mut node = Node { name: node.op_type.clone(), ..node.clone() };
    // Only our kernel has peepholes, and it takes no weights but constants.
    let needs_constants =
        node.op_type == "LSTM" && matches!(operands.get(PEEPHOLES), Some(Some(_)));
    if let ("Conv" | "ConvTranspose", Some(Some(weights))) =
        (node.op_type.as_str(), operands.get(1))
    {
        node.set("kernel_shape", weights.shape().get(2..).unwrap_or_default());
    }

    let mut graph = Graph::default();
    let mut lent = Vec::new();
    for (slot, (name, operand)) in node.input.iter_mut().zip(operands).enumerate() {
        let Some(array) = operand else { continue };
        *name = format!("operand {slot}");
        match array.typed::<f32>() {
            Ok(floats) if slot == 0 || (floats.len() > LARGEST_CONSTANT && !needs_constants) => {
                graph.input.push(ValueInfo::floats(name.clone(), None));
                lent.push(floats);
            }
            _ => graph.initializer.push(proto::Tensor::of_array(name, array)),
        }
    }
    for (name, operand) in node.captures().zip(operands.iter().skip(node.input.len())) {
        graph.initializer.extend(operand.map(|array| proto::Tensor::of_array(name, array)));
    }
    for (index, name) in node.output.iter_mut().enumerate() {
        *name = format!("result {index}");
        graph.output.push(ValueInfo::floats(name.clone(), None));
    }
    graph.node.push(node);

    threads.run(|| {
        let inputs: Vec<ValueOrView<'_>> = lent.iter().map(to_tensor).collect();
        Plan::new(graph)?.run(inputs, threads)?.into_iter().map(of_any_type).collect()
    })
}

fn of_any_type(result: Value) -> Result<Array> {
    let Value::Int32Tensor(ints) = result else { return Ok(to_array(result)?.into()) };
    let widened = ints.iter().map(|&int| i64::from(int)).collect();
    Ok(ArrayD::from_shape_vec(ints.shape(), widened)?.into())
}
