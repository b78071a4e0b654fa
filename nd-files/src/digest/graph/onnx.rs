//! An ONNX graph as nodes.

use nd_onnx::OnnxFile;
use nd_onnx::internal::outline::{Operation, Outline, Port};

use super::operations::{Step, connect};
use super::{Family, Graph, Node};
use crate::Document;
use crate::wording::port_shape;

pub(super) fn graph(document: &Document, file: &OnnxFile) -> Graph {
    let outline = Outline::of(file);
    let inputs = outline.inputs.iter().map(input).collect();
    let steps = outline.operations.iter().map(|operation| step(operation, &outline.outputs));
    connect(document, inputs, steps.collect(), |tensor| {
        document.tensors()[tensor].dtype().is_float()
    })
}

fn input(port: &Port<'_>) -> Node {
    let mut node = Node { shape: port_shape(port), ..Node::new(port.name, "input", Family::Input) };
    node.set("type", &port.type_name);
    node
}

/// An operation need not have a name of its own. Only the graph's `outputs` have shapes.
fn step<'f>(operation: &Operation<'f>, outputs: &[Port<'_>]) -> Step<'f> {
    let result = operation.outputs.first().map_or("", String::as_str);
    let name = if operation.name.is_empty() { result } else { operation.name };
    let mut step = Step::new(name, operation.operator, operation.inputs, operation.outputs);
    step.node.shape = outputs.iter().find(|port| port.name == result).and_then(port_shape);
    step
}
