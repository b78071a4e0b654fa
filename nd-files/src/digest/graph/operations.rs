//! A graph of operations on named values as nodes. Each holds the stored tensors that it uses.

use std::collections::{HashMap, HashSet};

use super::{Family, Graph, Node};
use crate::Document;

/// A node that does not know yet what feeds it.
pub(super) struct Step<'d> {
    pub node: Node,
    pub inputs: &'d [String],
    pub outputs: &'d [String],
}

impl<'d> Step<'d> {
    pub fn new(name: &str, type_name: &str, inputs: &'d [String], outputs: &'d [String]) -> Self {
        let mut node = Node::new(name, type_name, family_of(type_name));
        node.set("inputs", inputs.join(", "));
        node.set("outputs", outputs.join(", "));
        Self { node, inputs, outputs }
    }
}

/// The `inputs` are named as their values. The `steps` may come in any order.
pub(super) fn connect(
    document: &Document,
    inputs: Vec<Node>,
    steps: Vec<Step<'_>>,
    is_parameter: impl Fn(usize) -> bool,
) -> Graph {
    let tensors: HashMap<_, _> =
        document.tensors().iter().map(|tensor| tensor.name()).zip(0..).collect();
    let mut makers: HashMap<_, _> = inputs.iter().map(|node| node.name.clone()).zip(0..).collect();
    for (step, position) in steps.iter().zip(inputs.len()..) {
        // An optional value that is left out has an empty name.
        let named = step.outputs.iter().filter(|name| !name.is_empty());
        makers.extend(named.map(|name| (name.clone(), position)));
    }

    // Shared weights count for the first operation that uses them.
    let mut counted = HashSet::new();
    let mut nodes = inputs;
    for Step { mut node, inputs, .. } in steps {
        for input in inputs {
            if let Some(&maker) = makers.get(input) {
                node.inputs.push(maker);
            } else if let Some(&tensor) = tensors.get(input.as_str()) {
                node.tensors.push(tensor);
                if is_parameter(tensor) && counted.insert(tensor) {
                    let len = document.tensors()[tensor].info.layout.len();
                    node.parameters = node.parameters.saturating_add(len);
                }
            }
        }
        nodes.push(node);
    }
    Graph { noun: "operation", nodes, example: None, is_example_assumed: false, is_runnable: false }
}

/// It only chooses a color, so a part of the name is evidence enough.
fn family_of(type_name: &str) -> Family {
    const PARTS: [(Family, &[&str]); 6] = [
        (Family::Convolution, &["conv"]),
        (Family::Dense, &["matmul", "mmul", "gemm", "xw_plus_b"]),
        (Family::Recurrent, &["lstm", "gru", "rnn", "attention"]),
        (Family::Pooling, &["pool"]),
        (Family::Normalization, &["batchnorm", "layer_norm", "normalization", "lrn"]),
        (Family::Join, &["concat", "merge", "stack"]),
    ];
    let name = type_name.to_lowercase();
    let row = PARTS.iter().find(|(_, parts)| parts.iter().any(|part| name.contains(part)));
    row.map_or(Family::Other, |&(family, _)| family)
}
