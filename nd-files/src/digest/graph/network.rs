//! The layers of a MultiLayerNetwork or a ComputationGraph as nodes.

use std::collections::HashMap;

use nd_model_io::internal::network::{Op, Shown};
use nd_model_io::internal::{ConfigurationExt, LayerExt};
use nd_model_io::{Configuration, Layer};

use super::example::Example;
use super::{Family, Graph, Node, work};
use crate::Document;
use crate::kinds::model::parameter_count;
use crate::wording::{layer_shape, layer_title};

pub(super) fn graph(document: &Document, configuration: &Configuration) -> Graph {
    let network = configuration.network();
    let names = network.inputs.iter().chain(network.nodes.iter().map(|node| &node.name));
    let positions: HashMap<_, _> = names.zip(0..).collect();
    let example = Example::of(configuration);

    let mut nodes = Vec::new();
    for input in configuration.inputs() {
        let shape = input.shape().map(|dims| layer_shape(Some(dims)));
        nodes.push(Node { shape, ..Node::new(input.name(), "input", Family::Input) });
    }

    let mut first_tensor = 0;
    for (layer, computed) in configuration.layers().zip(&network.nodes) {
        let op = &computed.unit.core().op;
        let operations =
            example.as_ref().and_then(|example| work::multiply_adds(layer, op, example));
        let tensors = first_tensor..first_tensor + layer.parameters().len();
        first_tensor = tensors.end;

        let mut node = Node {
            title: layer_title(layer),
            activation: layer.activation().filter(|&name| name != "identity").map(str::to_owned),
            inputs: layer.inputs().iter().filter_map(|name| positions.get(name).copied()).collect(),
            shape: layer.output_shape().map(|dims| layer_shape(Some(dims))),
            tensors: tensors.collect(),
            parameters: parameter_count(layer.parameters()),
            operations: operations.filter(|count| count.is_finite()).unwrap_or(0.0),
            ..Node::new(layer.name(), &layer.type_name(), family_of(op))
        };
        add_settings(&mut node, layer, example.as_ref());
        nodes.push(node);
    }

    let is_runnable = document.model().is_some()
        && network.all_units().all(|(_, unit)| unit.obstacle().is_none());
    Graph {
        noun: "layer",
        nodes,
        is_example_assumed: example.as_ref().is_some_and(|example| example.is_assumed),
        example: example.map(|example| example.inputs),
        is_runnable,
    }
}

fn add_settings(node: &mut Node, layer: Layer<'_>, example: Option<&Example>) {
    if let Some(example) = example.filter(|example| example.is_assumed)
        && let Some(dims) = example.shapes.get(layer.name())
    {
        node.set("result for the example", Shown(dims).to_string());
    }
    if layer.is_frozen() {
        node.set("frozen", "training leaves it unchanged");
    }
    if layer.is_user_defined() {
        node.set("user-defined", "what it computes is not in the file");
    }
    if let Some(preprocessor) = layer.preprocessor() {
        node.set("preprocessor", preprocessor);
    }
    node.settings.extend(layer.settings());
}

fn family_of(op: &Op) -> Family {
    match op {
        Op::Dense(_) | Op::OneClass(_) | Op::Variational(_) | Op::Embedding(_) => Family::Dense,
        Op::Convolution(_) | Op::LocallyConnected(_) | Op::PrimaryCapsules(_) => {
            Family::Convolution
        }
        Op::Recurrent(_) | Op::Attention(_) | Op::RecurrentAttention(_) => Family::Recurrent,
        Op::Pooling(_) | Op::GlobalPooling(_) => Family::Pooling,
        Op::BatchNorm(_) | Op::LocalResponse(_) | Op::L2Normalize(_) => Family::Normalization,
        Op::Merge(_) | Op::Combine(_) => Family::Join,
        _ => Family::Other,
    }
}
