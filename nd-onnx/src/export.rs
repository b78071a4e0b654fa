//! A whole network as a graph: its inputs, its layers in order, and its outputs.

use std::collections::{HashMap, HashSet};

use nd_core::internal::counted;
use nd_core::{Code, DType, Error, Hint, Place, Result, Setting, Warning};
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::layers::wrappers::Wrapping;
use nd_model_io::internal::network::{Dims, Network, NetworkInputs, Node, Op, Shapes};
use nd_model_io::{Model, NetworkKind};

use crate::graph::Graph;
use crate::layers::{Flow, Layer, Scope};
use crate::normalizer::Scalings;
use crate::proto::{self, Dimension, Entry};
use crate::{ExportOptions, obstacles, passes};

pub(crate) fn export(
    model: &Model,
    options: &ExportOptions,
) -> Result<(proto::Model, Vec<Warning>)> {
    let network = model.configuration().network();
    let mut warnings = preflight(model, options)?;
    let output_names = output_names(network)?;
    let input_shapes = input_shapes(model, options, &mut warnings)?;
    let scalings = Scalings::of(model, options)?;

    let graph = Graph::new(network.inputs.iter().chain(&output_names));
    let flows = add_layers(&graph, model, &input_shapes, &scalings)?;
    let batch = output_batch(network, &input_shapes);
    for (index, (name, layer)) in output_names.iter().zip(&network.outputs).enumerate() {
        let flow = &flows[layer.as_str()];
        let mut shape = vec![batch.clone()];
        shape.extend(flow.dims[1..].iter().map(|&side| dimension(side, None)));
        graph.enter(name);
        graph.output(name, scalings.revert(index, flow)?, shape);
    }

    let mut graph = graph.finish(network.kind.to_string());
    passes::optimize(&mut graph);

    let metadata = [
        ("dl4j.written_by", model.configuration().written_by().to_string()),
        ("dl4j.normalizer", scalings.description()),
    ];
    let proto = proto::Model {
        ir_version: proto::IR_VERSION,
        producer_name: "nd".into(),
        graph,
        opset_import: vec![proto::OperatorSet { version: proto::OPSET }],
        metadata_props: metadata.map(|(key, value)| Entry { key: key.into(), value }).into(),
    };
    Ok((proto, warnings))
}

/// The refusals and the warnings that hold for any shape of input.
pub(crate) fn preflight(model: &Model, options: &ExportOptions) -> Result<Vec<Warning>> {
    let network = model.configuration().network();
    obstacles::check(network)?;
    model.configuration().shapes().require_known_writer(network)?;

    let mut warnings = Vec::new();
    let mut warn = |code, message| warnings.push(Warning::new(code, Place::default(), message));
    if model.dtype() == DType::F64 {
        warn(Code::Lossy, "the weights are rounded from float64 to float32");
    }
    let mut wrappings = network.nodes.iter().flat_map(|node| node.unit.wrappings());
    if wrappings
        .any(|wrapping| matches!(wrapping, Wrapping::MaskZero { is_of_old_release: true, .. }))
    {
        let message = "masked steps are treated as in 1.0.0-beta7; older releases differ for SimpleRnn and LastTimeStep";
        warn(Code::Compatibility, message);
    }
    if network.all_units().any(|(_, unit)| unit.is_implied && matches!(unit.op, Op::Flatten(_))) {
        let message =
            "a dense layer lacks the preprocessor that flattens its images, so the export adds it";
        warn(Code::Compatibility, message);
    }
    if Scalings::of(model, options)?.is_absent() && !options.omits_normalizer {
        let message = "the model holds no normalizer, so inputs are taken as they are; scale them as in training";
        warn(Code::Ambiguous, message);
    }
    Ok(warnings)
}

fn output_names(network: &Network) -> Result<Vec<String>> {
    let outputs = match network.kind {
        NetworkKind::MultiLayerNetwork => vec!["output".to_owned()],
        _ => network.outputs.clone(),
    };
    let mut taken = HashSet::new();
    for name in network.inputs.iter().chain(&outputs) {
        if name.is_empty() || !taken.insert(name) {
            let message = format!(
                "ONNX needs a name of its own for each input and output, which {name:?} is not"
            );
            return Err(Error::new(Code::Unsupported, message));
        }
    }
    Ok(outputs)
}

/// The shapes that were given, and for the other inputs those that the layers expect, once checked.
fn input_shapes(
    model: &Model,
    options: &ExportOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Dims>> {
    let inputs = model.configuration().inputs();
    let mut shapes = options.input_shapes.clone();
    if shapes.len() > inputs.len() {
        let message = format!(
            "the model has {}, but there are {}",
            counted(inputs.len(), "input"),
            counted(shapes.len(), "shape")
        );
        return Err(Error::new(Code::Argument, message));
    }

    let mut guesses = Vec::new();
    for input in inputs.skip(shapes.len()) {
        let expected = input.shape().map(<[_]>::to_vec);
        if expected.is_none() {
            let message =
                format!("nothing shows the shape of {}, so it is taken to be rows", input.name());
            let hint = Hint::new(Setting::InputShape, "sets another");
            guesses.push(Warning::new(Code::Ambiguous, Place::default(), message).with_hint(hint));
        }
        shapes.push(expected.unwrap_or_else(|| vec![None; 2]));
    }

    if let Err(fault) = Shapes::of_inputs(model.configuration().network(), &shapes) {
        // A wrong guess is no fault of the model.
        let is_sound = model.configuration().shapes().check().is_ok();
        return Err(match guesses.into_iter().next() {
            Some(guess) if is_sound => Error::from(guess).about(fault),
            _ => fault,
        });
    }
    warnings.extend(guesses);
    Ok(shapes)
}

/// Gives the result of every input and node by its name.
fn add_layers<'g>(
    graph: &'g Graph,
    model: &'g Model,
    input_shapes: &[Dims],
    scalings: &Scalings,
) -> Result<HashMap<&'g str, Flow<'g>>> {
    let network = model.configuration().network();
    let mut flows = HashMap::new();
    for (index, (name, dims)) in network.inputs.iter().zip(input_shapes).enumerate() {
        graph.enter(name);
        let raw = Flow::new(graph.input(name, declared_input(name, dims)), dims.clone());
        flows.insert(name.as_str(), Flow { value: scalings.transform(index, &raw)?, ..raw });
    }

    let shapes = network.inputs.iter().map(|name| Some(flows[name.as_str()].dims.clone()));
    let scope = Scope {
        graph,
        model,
        inputs: flows.iter().map(|(&name, flow)| (name, flow.value)).collect(),
        input_shapes: NetworkInputs::new(&network.inputs, shapes),
        first_input: flows[network.inputs[0].as_str()].value,
    };
    for node in &network.nodes {
        graph.enter(&node.name);
        let inputs = node.inputs.iter().map(|name| flows[name.as_str()].clone()).collect();
        flows.insert(&node.name, add_node(&scope, node, inputs)?);
    }
    Ok(flows)
}

fn add_node<'g>(scope: &Scope<'g>, node: &'g Node, mut flows: Vec<Flow<'g>>) -> Result<Flow<'g>> {
    for unit in node.units() {
        let layer = Layer { scope, unit, prefix: format!("{}_", node.name), inputs: flows };
        let flow = layer.lower().map_err(|error| error.about(node.title(unit)))?;
        // A mask does not leave the layer that made it.
        flows = vec![Flow { mask: None, ..flow }];
    }
    Ok(flows.remove(0))
}

fn declared_input(name: &str, dims: &Dims) -> Vec<Dimension> {
    let has_one_open_side = dims.iter().skip(1).flatten().count() == 1;
    let symbol = |axis| match axis {
        0 => "batch".to_owned(),
        _ if dims.len() == 3 && has_one_open_side => format!("{name}_time"),
        _ => format!("{name}_axis_{axis}"),
    };
    dims.iter().enumerate().map(|(axis, &side)| dimension(side, Some(symbol(axis)))).collect()
}

/// Engines trust a declared size, so it is the inputs' only if each example surely gives one row.
fn output_batch(network: &Network, input_shapes: &[Dims]) -> Dimension {
    let mut two_examples = input_shapes.to_vec();
    for dims in &mut two_examples {
        dims[0] = Some(2);
    }
    let shapes = Shapes::of_inputs(network, &two_examples);
    if shapes.is_ok_and(|shapes| shapes.has_independent_examples(network)) {
        dimension(input_shapes[0][0], Some("batch".into()))
    } else {
        Dimension::default()
    }
}

fn dimension(side: Option<usize>, symbol: Option<String>) -> Dimension {
    match side {
        Some(side) => Dimension { value: Some(side as i64), param: None },
        None => Dimension { value: None, param: symbol },
    }
}
