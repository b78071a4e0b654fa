//! Moves transpositions towards the outputs, until they meet and cancel.
//!
//! Each layer turns its input to the layout of ONNX's operator and its result back, so a network
//! of sequences, or of images with their channels last, is full of such pairs.

use std::collections::{HashMap, HashSet};
use std::mem;

use crate::proto::{Graph, Node};

/// The operators that treat every cell alike, wherever it lies.
const CELLWISE: &[&str] = &[
    "Abs",
    "Add",
    "Clip",
    "Div",
    "Elu",
    "HardSigmoid",
    "LeakyRelu",
    "Max",
    "Min",
    "Mul",
    "Relu",
    "Selu",
    "Sigmoid",
    "Softplus",
    "Softsign",
    "Sub",
    "Tanh",
    "ThresholdedRelu",
];

/// A tensor as a transposition of another.
#[derive(Clone)]
struct Transposed {
    source: String,
    axes: Vec<usize>,
}

struct Rewriter {
    nodes: Vec<Node>,
    transposed: HashMap<String, Transposed>,
    scalars: HashSet<String>,
    taken: HashSet<String>,
}

/// It leaves behind the transpositions that nothing reads any more.
pub(super) fn cancel(graph: &mut Graph) {
    let scalars = graph.initializer.iter().filter(|tensor| tensor.dims.is_empty());
    let mut rewriter = Rewriter {
        nodes: Vec::new(),
        transposed: HashMap::new(),
        scalars: scalars.map(|tensor| tensor.name.clone()).collect(),
        taken: graph.names().map(str::to_owned).collect(),
    };
    for node in mem::take(&mut graph.node) {
        rewriter.add(node);
    }
    graph.node = rewriter.nodes;
}

impl Rewriter {
    fn add(&mut self, node: Node) {
        if let Some(transposed) = self.as_transposition(&node) {
            self.add_transposition(&node.output[0], transposed);
        } else if let Some(axes) = self.common_axes(&node) {
            self.add_before_transposition(node, axes);
        } else {
            self.nodes.push(node);
        }
    }

    /// What a `Transpose` gives, traced back through any transposition before it.
    fn as_transposition(&self, node: &Node) -> Option<Transposed> {
        if node.op_type != "Transpose" || node.output.len() != 1 {
            return None;
        }
        let axes = node.sizes("perm")?;
        let input = node.input.first()?;
        let Some(earlier) = self.transposed.get(input) else {
            return Some(Transposed { source: input.clone(), axes });
        };
        let axes =
            axes.iter().map(|&axis| earlier.axes.get(axis).copied()).collect::<Option<_>>()?;
        Some(Transposed { source: earlier.source.clone(), axes })
    }

    fn add_transposition(&mut self, name: &str, transposed: Transposed) {
        let mut node = Node {
            name: name.to_owned(),
            op_type: "Identity".into(),
            input: vec![transposed.source.clone()],
            output: vec![name.to_owned()],
            attribute: Vec::new(),
        };
        if !transposed.axes.is_sorted() {
            node.op_type = "Transpose".into();
            node.set("perm", transposed.axes.as_slice());
            self.transposed.insert(name.to_owned(), transposed);
        }
        self.nodes.push(node);
    }

    /// The transposition that all of a node's inputs have had, if it can as well follow the node.
    fn common_axes(&self, node: &Node) -> Option<Vec<usize>> {
        let is_movable = node.op_type == "Concat" || CELLWISE.contains(&node.op_type.as_str());
        if !is_movable || node.output.len() != 1 {
            return None;
        }

        let tensors = node.input.iter().filter(|name| !self.scalars.contains(*name));
        let mut all_axes = tensors.map(|name| Some(&self.transposed.get(name)?.axes));
        let axes = all_axes.next()??;
        let has_its_axis =
            node.op_type != "Concat" || node.size("axis").is_some_and(|axis| axis < axes.len());
        (has_its_axis && all_axes.all(|next| next == Some(axes))).then(|| axes.clone())
    }

    fn add_before_transposition(&mut self, mut node: Node, axes: Vec<usize>) {
        for name in &mut node.input {
            if let Some(transposed) = self.transposed.get(name) {
                name.clone_from(&transposed.source);
            }
        }
        if let Some(axis) = node.size("axis") {
            node.set("axis", axes[axis]);
        }

        let mut source = format!("{}/untransposed", node.output[0]);
        while !self.taken.insert(source.clone()) {
            source.push('_');
        }
        let name = mem::replace(&mut node.output[0], source.clone());
        node.name.clone_from(&source);
        self.nodes.push(node);
        self.add_transposition(&name, Transposed { source, axes });
    }
}

#[cfg(test)]
mod tests {
    use crate::passes::testing::{operators, optimized};

    const THERE: &[usize] = &[0, 2, 3, 1];
    const BACK: &[usize] = &[0, 3, 1, 2];

    #[test]
    fn two_in_a_row_become_one() {
        let graph = optimized(|x| x.transpose(&[1, 2, 0]).transpose(&[0, 2, 1]));
        assert_eq!(operators(&graph), ["Transpose"]);
        assert_eq!(graph.node[0].sizes("perm").unwrap(), [1, 0, 2]);
    }

    #[test]
    fn a_pair_cancels_across_activations_sums_and_merges() {
        let graph = optimized(|x| {
            let left = x.transpose(THERE).unary("Relu");
            let right = x.transpose(THERE) * 2.0 + left;
            x.graph.concat(3, &[left, right]).transpose(BACK)
        });
        assert_eq!(operators(&graph), ["Relu", "Mul", "Add", "Concat"]);
        assert_eq!(graph.node[3].size("axis"), Some(1));
    }

    #[test]
    fn a_pair_stays_around_what_depends_on_the_layout() {
        let softmax = optimized(|x| x.transpose(THERE).softmax(-1).transpose(BACK));
        assert_eq!(operators(&softmax), ["Transpose", "Softmax", "Transpose"]);

        let bias =
            optimized(|x| (x.transpose(THERE) + x.graph.floats(&[1.0, 2.0])).transpose(BACK));
        assert_eq!(operators(&bias), ["Transpose", "Add", "Transpose"]);
    }
}
