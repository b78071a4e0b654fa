//! A foreign graph in the one dialect that the engine and the import read.

use nd_core::internal::list_first;
use nd_core::{Code, DType, Error, Result};

use super::{OnnxFile, element_type};
use crate::passes;
use crate::proto::{self, Attribute, Graph, Node, ValueInfo};

/// Before this opset, a softmax runs over all axes from the stated one on.
const SOFTMAX_ALONG_ONE_AXIS: i64 = 13;
const SHOWN_NAMES: usize = 20;

impl OnnxFile {
    /// The nodes on which an output depends. The tensors stay in the file.
    pub(crate) fn standard_graph(&self) -> Graph {
        self.standardized(self.graph.clone())
    }

    fn standardized(&self, mut graph: Graph) -> Graph {
        passes::remove_unused(&mut graph);
        let counts = graph.read_counts();

        let mut nodes = Vec::new();
        for mut node in graph.node {
            while node.output.len() > 1
                && node.output.last().is_some_and(|name| !counts.contains_key(name))
                && node.op_type != "Split"
            {
                node.output.pop();
            }
            let title = node.title();
            for (index, name) in
                node.output.iter_mut().enumerate().filter(|(_, name)| name.is_empty())
            {
                *name = format!("result {index} of {title}");
            }

            match node.op_type.as_str() {
                "Softmax" | "LogSoftmax"
                    if self.opset < Some(SOFTMAX_ALONG_ONE_AXIS)
                        && node.int("axis") != Some(-1) =>
                {
                    nodes.extend(over_later_axes(node));
                }
                "LSTM" | "RNN" | "GRU" if node.flag("layout") => nodes.extend(time_first(node)),
                "If" => nodes.push(squeezing(&node).unwrap_or(node)),
                "Cast" => nodes.push(to_our_types(node)),
                _ => nodes.push(node),
            }
        }
        graph.node = nodes;
        passes::remove_unused(&mut graph);
        graph
    }

    /// The graph with its tensors, for a plan. Any `wanted` values are its outputs.
    pub(crate) fn runnable_graph(&self, wanted: &[String]) -> Result<Graph> {
        let mut graph = self.graph.clone();
        if !wanted.is_empty() {
            let results = || graph.node.iter().flat_map(|node| &node.output);
            if let Some(name) = wanted.iter().find(|name| !results().any(|result| result == *name))
            {
                let message = format!(
                    "no node gives {name:?}; they give {}",
                    list_first(SHOWN_NAMES, results())
                );
                return Err(Error::new(Code::Argument, message));
            }
            let declared = |name: &String| {
                self.graph.output.iter().find(|output| output.name == *name).cloned()
            };
            let output = |name: &String| {
                declared(name).unwrap_or_else(|| ValueInfo::floats(name.clone(), None))
            };
            graph.output = wanted.iter().map(output).collect();
        }

        let mut graph = self.standardized(graph);
        let reads = graph.read_counts();
        graph.input.retain(|input| wanted.is_empty() || reads.contains_key(&input.name));
        for tensor in reads.keys().filter_map(|name| self.constants.get(name)) {
            graph.initializer.push(tensor.to_proto()?);
        }
        Ok(graph)
    }

    pub(crate) fn has_floats_beside_float32(&self) -> bool {
        let inputs = self
            .graph
            .input
            .iter()
            .map(|input| element_type(input.kind.tensor_type.elem_type.into()));
        let mut dtypes =
            inputs.chain(self.constants.values().map(|tensor| tensor.dtype.clone())).flatten();
        dtypes.any(|dtype| dtype.is_float() && dtype != DType::F32)
    }
}

fn helper(operator: &str, inputs: &[&str], output: &str) -> Node {
    let input = inputs.iter().map(|&name| name.to_owned()).collect();
    Node { op_type: operator.into(), input, output: vec![output.into()], ..Node::default() }
}

/// The engine computes all floats as `float32`.
fn to_our_types(mut cast: Node) -> Node {
    if cast.int("to").is_some_and(|to| element_type(to).is_ok_and(|dtype| dtype.is_float())) {
        cast.set("to", i64::from(proto::FLOAT));
    }
    cast
}

fn over_later_axes(mut softmax: Node) -> Vec<Node> {
    let input = softmax.input.first().cloned().unwrap_or_default();
    let output = softmax.output[0].clone();
    let [shape, scores, shares] =
        ["shape", "scores", "shares"].map(|role| format!("{role} of {output}"));

    let mut flatten = helper("Flatten", &[&input], &scores);
    flatten.set("axis", softmax.int("axis").unwrap_or(1));
    softmax.set("axis", -1_i64);
    softmax.input = vec![scores];
    softmax.output = vec![shares.clone()];
    vec![
        helper("Shape", &[&input], &shape),
        flatten,
        softmax,
        helper("Reshape", &[&shares, &shape], &output),
    ]
}

/// A recurrent node that has the batch first, between transpositions.
fn time_first(mut layer: Node) -> Vec<Node> {
    const SWAP: &[usize] = &[1, 0, 2];
    const SEQUENCES_AND_STATES: [usize; 3] = [0, 5, 6];
    let transposition = |input: &str, output: &str, order: &[usize]| {
        let mut node = helper("Transpose", &[input], output);
        node.set("perm", order);
        node
    };
    layer.attribute.retain(|attribute| attribute.name != "layout");

    let mut nodes = Vec::new();
    for slot in SEQUENCES_AND_STATES {
        if let Some(name) = layer.input.get_mut(slot).filter(|name| !name.is_empty()) {
            let swapped = format!("operand {slot} of {}", layer.output[0]);
            nodes.push(transposition(name, &swapped, SWAP));
            *name = swapped;
        }
    }
    let mut after = Vec::new();
    for (index, name) in layer.output.iter_mut().enumerate() {
        let swapped = format!("{name}, with time first");
        after.push(transposition(&swapped, name, if index == 0 { &[2, 0, 1, 3] } else { SWAP }));
        *name = swapped;
    }
    [nodes, vec![layer], after].concat()
}

/// PyTorch squeezes an axis of unknown length only if that is 1. Any other length then fails here.
fn squeezing(branching: &Node) -> Option<Node> {
    let branch = |name: &str| {
        branching.attribute.iter().find(|attribute| attribute.name == name)?.graph.as_ref()
    };
    let then_branch = branch("then_branch")?;
    let ([squeeze], [identity]) = (&then_branch.node[..], &branch("else_branch")?.node[..]) else {
        return None;
    };
    let input = squeeze.input.first()?;
    if squeeze.op_type != "Squeeze"
        || identity.op_type != "Identity"
        || identity.input.first()? != input
    {
        return None;
    }

    let mut node =
        Node { name: branching.name.clone(), ..helper("Squeeze", &[input], &branching.output[0]) };
    let axes = match squeeze.ints("axes") {
        Some(axes) => axes.to_vec(),
        None => then_branch
            .initializer
            .iter()
            .find(|tensor| Some(&tensor.name) == squeeze.input.get(1))?
            .ints()?,
    };
    node.set("axes", Attribute { ints: axes, ..Attribute::from(&[][..]) });
    Some(node)
}
