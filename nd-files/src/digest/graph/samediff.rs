//! A SameDiff graph as nodes.

use nd_model_io::samediff::{self, Operation, Variable};

use super::operations::{Step, connect};
use super::{Family, Graph, Node};
use crate::Document;
use crate::wording::variable_shape;

pub(super) fn graph(document: &Document, graph: &samediff::Graph) -> Graph {
    let inputs = graph.placeholders().map(input).collect();
    let steps = graph.operations().iter().map(step).collect();
    let is_trained = |tensor: usize| document.content.is_trained(document.tensors()[tensor].name());
    connect(document, inputs, steps, is_trained)
}

fn input(placeholder: &Variable) -> Node {
    let mut node = Node::new(placeholder.name(), "placeholder", Family::Input);
    node.shape = placeholder.shape().is_some().then(|| variable_shape(placeholder));
    node.set("type", placeholder.type_name());
    node
}

fn step(operation: &Operation) -> Step<'_> {
    let mut step =
        Step::new(operation.name(), operation.type_name(), operation.inputs(), operation.outputs());
    if !operation.arguments().is_empty() {
        step.node.set("arguments", operation.arguments().to_string());
    }
    for (name, property) in operation.properties() {
        step.node.set(name, property.to_string());
    }
    step
}
