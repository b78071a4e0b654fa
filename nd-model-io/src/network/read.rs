//! From the JSON of a whole configuration, in today's dialect, to its [`Network`].

use nd_core::{Code, Error, Release, ReleaseRange, Result};
use serde_json::Value;

use super::layers::wrappers::Wrapper;
use super::layers::{pooling, reshaping};
use super::source::{Origin, Source};
use super::transposition::Formats;
use super::{Network, NetworkKind, Node, Op, Unit, order};
use crate::json::dialect::Rates;
use crate::json::{Fields, invalid};

/// The name of a chain's input, which its configuration leaves unnamed.
const CHAIN_INPUT: &str = "input";

impl Network {
    pub(crate) fn parse(json: &Value, written_by: ReleaseRange) -> Result<Self> {
        let (mut network, formats) = match (&json["confs"], &json["vertices"]) {
            (Value::Array(confs), _) if confs.iter().all(|conf| conf["layer"].is_object()) => {
                parse_chain(json, confs, written_by)?
            }
            (_, Value::Object(_)) => parse_graph(Fields(json), written_by)?,
            (Value::Array(_), _) => return Err(invalid("one of the confs has no layer")),
            _ => {
                let message =
                    "expected the configuration of a network, which has confs or vertices";
                return Err(Error::new(Code::UnknownFormat, message));
            }
        };

        network.add_transpositions(&formats);
        pooling::drop_idle_zero_padding(&mut network.nodes);
        if written_by.latest() <= Release::V0_5_0 {
            reshaping::add_missing_flattening(&mut network.nodes);
        }
        Ok(network)
    }
}

/// Also gives the formats of each node, by its position in the document.
fn parse_chain(
    json: &Value,
    confs: &[Value],
    written_by: ReleaseRange,
) -> Result<(Network, Vec<Formats>)> {
    let first = confs.first().ok_or_else(|| invalid("the network has no layers"))?;
    let has_minibatches = Fields(first).flag("miniBatch", true);
    let origin = Origin { release: written_by.latest(), has_minibatches };

    let mut nodes = Vec::new();
    let mut formats = Vec::new();
    let mut previous = CHAIN_INPUT.to_owned();
    for (position, conf) in confs.iter().enumerate() {
        let name = position.to_string();
        let (layer, layer_formats) =
            parse_layer(Fields(conf), &json["inputPreProcessors"][&name], origin)
                .map_err(|error| error.about(format!("layer {name}")))?;
        nodes.push(Node { name: name.clone(), inputs: vec![previous], position, ..layer });
        formats.push(layer_formats);
        previous = name;
    }

    let network = Network {
        kind: NetworkKind::MultiLayerNetwork,
        inputs: vec![CHAIN_INPUT.to_owned()],
        outputs: vec![previous],
        nodes,
        is_order_inferred: false,
        written_by,
    };
    Ok((network, formats))
}

fn parse_graph(json: Fields<'_>, written_by: ReleaseRange) -> Result<(Network, Vec<Formats>)> {
    let origin = Origin { release: written_by.latest(), has_minibatches: true };
    let edges = json.required_object("vertexInputs")?;
    let vertices = json.required_object("vertices")?;

    let mut nodes = Vec::new();
    let mut formats = Vec::new();
    for (position, name) in vertices.keys().enumerate() {
        let in_vertex = |error: Error| error.about(format!("vertex {name}"));
        let inputs = edges.names(name).map_err(in_vertex)?;
        let (vertex, vertex_formats) =
            parse_vertex(Fields(&vertices.0[name]), origin).map_err(in_vertex)?;
        nodes.push(Node { name: name.to_owned(), inputs, position, ..vertex });
        formats.push(vertex_formats);
    }

    let inputs = json.names("networkInputs")?;
    let outputs = json.names("networkOutputs")?;
    let stored_order = order::stored(json)?;
    let is_order_inferred = stored_order.is_none();
    let nodes = order::sort(nodes, &inputs, &outputs, stored_order)?;
    let kind = NetworkKind::ComputationGraph;
    Ok((Network { kind, inputs, outputs, nodes, is_order_inferred, written_by }, formats))
}

fn parse_vertex(vertex: Fields<'_>, origin: Origin) -> Result<(Node, Formats)> {
    match vertex.builtin() {
        "LayerVertex" => {
            parse_layer(vertex.required_object("layerConf")?, &vertex.0["preProcessor"], origin)
        }
        "FrozenVertex" => {
            let (inner, formats) = parse_vertex(vertex.required_object("underlying")?, origin)?;
            let unit = Unit::new(vertex, Op::Wrapper(Wrapper::frozen_vertex(inner.unit)));
            Ok((Node { unit, ..inner }, formats))
        }
        _ => Ok((unplaced(Unit::parse(vertex, origin)?), Formats::default())),
    }
}

fn parse_layer(conf: Fields<'_>, preprocessor: &Value, origin: Origin) -> Result<(Node, Formats)> {
    let layer = conf.required_object("layer")?;
    let mut adapters = Vec::new();
    if preprocessor.is_object() {
        adapters.push(Unit::parse_preprocessor(Fields(preprocessor), origin)?);
    }
    let node = Node {
        adapters,
        label: layer.text("layerName").map(str::to_owned),
        variables: conf.names("variables").unwrap_or_default(),
        rates: Rates::of(conf),
        ..unplaced(Unit::parse(layer, origin)?)
    };
    Ok((node, Formats::of(Source::new(layer, origin))))
}

/// A node that has no name and no edges yet.
fn unplaced(unit: Unit) -> Node {
    Node::new(String::new(), Vec::new(), unit)
}
