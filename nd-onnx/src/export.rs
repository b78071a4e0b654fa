//! A whole network as a graph: its inputs, its layers in order, and its outputs.

use std::collections::{HashMap, HashSet};

use nd_core::internal::{counted, list};
use nd_core::{Code, DType, Error, Place, Release, Result, Warning};
use nd_model_io::network::{Channels, Dims, Network, Node, Op, Unit, Wrapper};
use nd_model_io::{Model, NetworkKind};

use crate::graph::Graph;
use crate::layers::{Flow, Layer, Scope, Shown};
use crate::normalizer::Scalings;
use crate::proto::{self, Dimension};
use crate::{ExportOptions, obstacles};

pub(crate) fn export(
    model: &Model,
    options: &ExportOptions,
) -> Result<(proto::Model, Vec<Warning>)> {
    let (network, mut warnings) = (model.configuration().network(), preflight(model, options)?);
    let outputs = match network.kind {
        NetworkKind::MultiLayerNetwork => vec!["output".to_owned()],
        _ => network.outputs.clone(),
    };
    let mut names = HashSet::new();
    if let Some(name) =
        network.inputs.iter().chain(&outputs).find(|name| name.is_empty() || !names.insert(*name))
    {
        let message = format!(
            "ONNX needs a name of its own for each input and output, which {name:?} is not"
        );
        return Err(Error::new(Code::Unsupported, message));
    }
    let graph = Graph::new(network.inputs.iter().chain(&outputs));
    let of_layers = build(&graph, model, &outputs, options).map_err(|error| {
        let is_about_shapes = error.code() == Code::Mismatch && !options.input_shapes.is_empty();
        if is_about_shapes { error.about(both_shapes(model, options)) } else { error }
    })?;
    let proto = proto::Model {
        ir_version: proto::IR_VERSION,
        producer_name: "nd".into(),
        graph: graph.finish(network.kind.to_string()),
        opset_import: vec![proto::OperatorSet { version: proto::OPSET }],
    };
    warnings.extend(of_layers);
    Ok((proto, warnings))
}

/// The refusals and the warnings that hold for any shape of input.
pub(crate) fn preflight(model: &Model, options: &ExportOptions) -> Result<Vec<Warning>> {
    let configuration = model.configuration();
    obstacles::check(configuration.network())?;
    let has_old_masks = configuration.written_by().latest() < Release::Beta7
        && (configuration.network().nodes.iter().flat_map(|node| node.unit.nested()))
            .any(|unit| matches!(unit.op, Op::Wrapper(Wrapper::MaskZero(_), _)));
    let cautions = [
        (
            model.dtype() == DType::F64,
            Code::Lossy,
            "the weights are rounded from float64 to float32",
        ),
        (
            has_old_masks,
            Code::Compatibility,
            "masked steps are treated as in 1.0.0-beta7; older releases differ for SimpleRnn and LastTimeStep",
        ),
        (
            Scalings::of(model, options)?.is_absent() && !options.omits_normalizer,
            Code::Ambiguous,
            "the model holds no normalizer, so inputs are taken as they are; scale them as in training",
        ),
    ];
    let cautions = cautions.into_iter().filter(|(holds, ..)| *holds);
    Ok(cautions.map(|(_, code, message)| Warning::new(code, Place::default(), message)).collect())
}

fn build(
    graph: &Graph,
    model: &Model,
    outputs: &[String],
    options: &ExportOptions,
) -> Result<Vec<Warning>> {
    let (network, scalings) = (model.configuration().network(), Scalings::of(model, options)?);
    let (shapes, mut flows) = (input_shapes(model, options)?, HashMap::new());
    for (index, (name, dims)) in network.inputs.iter().zip(&shapes).enumerate() {
        graph.enter(name);
        let dims = dims.clone().unwrap_or_else(|| vec![None; 2]);
        let raw = Flow::new(graph.input(name, declared_input(name, &dims)), dims);
        flows.insert(name.as_str(), Flow { value: scalings.transform(index, &raw)?, ..raw });
    }
    let first = network.inputs.first().ok_or_else(|| invalid("the network has no input"))?;
    let first_input = flows[first.as_str()].value;
    let scope =
        Scope { graph, model, inputs: flows.clone(), first_input, warnings: Vec::new().into() };

    for (index, node) in network.nodes.iter().enumerate() {
        graph.enter(&node.name);
        let inputs =
            node.inputs.iter().filter_map(|name| flows.get(name.as_str()).cloned()).collect();
        flows.insert(&node.name, lower(&scope, index, inputs)?);
    }

    let batch = shapes[0].as_ref().and_then(|dims| dims[0]);
    let batch = keeps_batch(network).then(|| dimension(batch, || Some("batch".into())));
    for (index, (name, source)) in outputs.iter().zip(&network.outputs).enumerate() {
        let flow = flows.get(source.as_str()).filter(|_| !network.inputs.contains(source));
        let flow = flow.ok_or_else(|| invalid(format!("the output {source} is no layer")))?;
        let sides = flow.dims[1..].iter().map(|&side| dimension(side, || None));
        let shape = [batch.clone().unwrap_or_default()].into_iter().chain(sides).collect();
        graph.enter(name);
        graph.output(name, scalings.revert(index, flow)?, shape);
    }

    for (name, _) in network.inputs.iter().zip(&shapes).filter(|(_, dims)| dims.is_none()) {
        let message = format!(
            "nothing shows the shape of {name}, so it is taken to be rows; --input-shape sets another"
        );
        scope.warn(Code::Ambiguous, message);
    }
    Ok(scope.warnings.into_inner())
}

fn lower<'g>(scope: &Scope<'g>, index: usize, mut inputs: Vec<Flow<'g>>) -> Result<Flow<'g>> {
    let node = &scope.model.configuration().network().nodes[index];
    let lower_unit = |unit: &'g Unit, inputs: Vec<Flow<'g>>| {
        let flow = if inputs.is_empty() {
            Err(invalid("it has no input"))
        } else {
            Layer { scope, unit, prefix: format!("{}_", node.name), inputs }.lower()
        };
        let flow =
            flow.map_err(|error| error.about(format!("layer {} ({})", node.name, unit.class)))?;
        // A mask does not leave the layer that made it.
        Ok::<_, Error>(Flow { mask: None, ..flow })
    };
    if let Some(preprocessor) = &node.preprocessor {
        inputs = vec![lower_unit(preprocessor, inputs)?];
    }
    if let [Flow { value, dims, .. }] = inputs.as_mut_slice()
        && dims.len() == 3
        && is_transposed_before(scope.model, index)
    {
        *value = value.transpose(&[0, 2, 1]);
        dims.swap(1, 2);
    }
    lower_unit(&node.unit, inputs)
}

/// From 1.0.0-M1 a chain transposes the sequences between some layers whose formats differ.
fn is_transposed_before(model: &Model, index: usize) -> bool {
    let format = |node: &Node| -> Option<Channels> {
        match (&node.unit.op, node.unit.class.as_str()) {
            (Op::Recurrent(layer), "LSTM" | "SimpleRnn") => Some(layer.channels),
            (Op::Convolution(layer), "Convolution1D" | "Convolution1DLayer") => {
                Some(layer.window.channels)
            }
            (Op::Pooling { window, .. }, "Subsampling1DLayer") => Some(window.channels),
            (Op::Embedding { sequence, .. }, _) => *sequence,
            _ => None,
        }
    };
    let (configuration, nodes) = (model.configuration(), &model.configuration().network().nodes);
    configuration.kind() == NetworkKind::MultiLayerNetwork
        && configuration.written_by().latest() >= Release::M1
        && index > 0
        && format(&nodes[index - 1])
            .zip(format(&nodes[index]))
            .is_some_and(|(before, own)| before != own)
}

/// The shapes that were given, and for the other inputs those that the layers expect.
fn input_shapes(model: &Model, options: &ExportOptions) -> Result<Vec<Option<Dims>>> {
    let (inputs, given) = (model.configuration().inputs(), &options.input_shapes);
    if given.len() > inputs.len() {
        let message = format!(
            "the model has {}, but there are {}",
            counted(inputs.len(), "input"),
            counted(given.len(), "shape")
        );
        return Err(Error::new(Code::Argument, message));
    }
    let is_side =
        |side: &Option<usize>| side.is_none_or(|side| side > 0 && i32::try_from(side).is_ok());
    if given.iter().any(|dims| dims.is_empty() || !dims.iter().all(is_side)) {
        return Err(Error::new(
            Code::Mismatch,
            "an input needs a batch, and sides from 1 to 2147483647",
        ));
    }
    let derived =
        inputs.map(|input| input.shape().filter(|dims| !dims.is_empty()).map(<[_]>::to_vec));
    Ok(given.iter().cloned().map(Some).chain(derived.skip(given.len())).collect())
}

fn both_shapes(model: &Model, options: &ExportOptions) -> String {
    let both = model.configuration().inputs().zip(&options.input_shapes).map(|(input, given)| {
        let derived = input.shape().map(|dims| format!(" where the model takes {}", Shown(dims)));
        format!("{} has the shape {}{}", input.name(), Shown(given), derived.unwrap_or_default())
    });
    list(both)
}

fn declared_input(name: &str, dims: &Dims) -> Vec<Dimension> {
    let symbol = |axis| match (axis, dims.len()) {
        (0, _) => "batch".to_owned(),
        (_, 3) if dims.iter().skip(1).flatten().count() == 1 => format!("{name}_time"),
        _ => format!("{name}_axis_{axis}"),
    };
    dims.iter().enumerate().map(|(axis, &side)| dimension(side, || Some(symbol(axis)))).collect()
}

fn dimension(side: Option<usize>, symbol: impl FnOnce() -> Option<String>) -> Dimension {
    Dimension { value: side.map(|side| side as i64), param: side.is_none().then(symbol).flatten() }
}

/// Whether every output surely has one row for each example. Engines trust a declared size.
fn keeps_batch(network: &Network) -> bool {
    network.nodes.iter().flat_map(Node::units).all(|unit| {
        !matches!(
            unit.core().op,
            Op::Stack
                | Op::Unstack { .. }
                | Op::SpaceToBatch { .. }
                | Op::Reshape { .. }
                | Op::Permute { .. }
                | Op::FoldTime { .. }
                | Op::Chain(_)
        )
    })
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::Configuration, message)
}
