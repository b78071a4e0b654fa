//! A SameDiff graph as nodes.

use nd_model_io::internal::network::Shown;
use nd_model_io::samediff::{self, Operation, Variable};
use nd_onnx::internal::Preview;

use super::operations::{Step, connect};
use super::{Family, Graph, Node};
use crate::Document;
use crate::wording::variable_shape;

/// Finding the shapes takes the graph with its weights, so it is not done for more bytes of those.
const LARGEST_LOADED: usize = 128 << 20;

pub(super) fn graph(document: &Document, graph: &samediff::Graph) -> Graph {
    let preview = preview(document).unwrap_or_default();
    let inputs = graph.placeholders().map(input).collect();
    let steps = graph.operations().iter().map(|operation| step(operation, &preview)).collect();
    let is_trained = |tensor: usize| document.content.is_trained(document.tensors()[tensor].name());
    let is_runnable = preview.example.is_some();
    Graph { is_runnable, example: preview.example, ..connect(document, inputs, steps, is_trained) }
}

/// `None` for a graph that nd cannot run, which is drawn without the shapes.
fn preview(document: &Document) -> Option<Preview> {
    let sizes = document
        .tensors()
        .iter()
        .map(|tensor| tensor.info.count.saturating_mul(tensor.dtype().size()));
    if sizes.fold(0, usize::saturating_add) > LARGEST_LOADED {
        return None;
    }
    Preview::of(document.samediff_for_inference().ok()??).ok()
}

fn input(placeholder: &Variable) -> Node {
    let mut node = Node::new(placeholder.name(), "placeholder", Family::Input);
    node.shape = placeholder.shape().is_some().then(|| variable_shape(placeholder));
    node.set("type", placeholder.type_name());
    node
}

fn step<'g>(operation: &'g Operation, preview: &Preview) -> Step<'g> {
    let mut step =
        Step::new(operation.name(), operation.type_name(), operation.inputs(), operation.outputs());
    if let [result] = operation.outputs() {
        step.node.shape = preview.shapes.get(result).map(|dims| Shown(dims).to_string());
    }
    if !operation.arguments().is_empty() {
        step.node.set("arguments", operation.arguments().to_string());
    }
    for (name, property) in operation.properties() {
        step.node.set(name, property.to_string());
    }
    step
}
