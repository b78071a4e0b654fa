//! The typed view of a configuration, for the other nd crates. It is not public API.

#![allow(missing_docs, clippy::missing_errors_doc)]

mod activation;
mod layers;
mod op;
mod order;
mod shapes;
mod vertices;

use nd_core::{Code, Error, ReleaseRange, Result};
use serde_json::Value;

pub use self::activation::Activation;
pub use self::op::*;
pub use self::shapes::{Dims, Shapes};
use crate::NetworkKind;
use crate::config::dialect::Rates;
use crate::config::fields::{Fields, invalid};

/// The name of a chain's input, which its configuration leaves unnamed.
pub const CHAIN_INPUT: &str = "input";

#[derive(Clone, Debug)]
pub struct Network {
    pub kind: NetworkKind,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// In the order of the flat vector, in which every node follows its inputs.
    pub nodes: Vec<Node>,
}

/// A layer with its preprocessor, or another vertex.
#[derive(Clone, Debug)]
pub struct Node {
    /// A vertex's name, or a layer's index in a chain.
    pub name: String,
    pub inputs: Vec<String>,
    /// The position in the document.
    pub position: usize,
    pub preprocessor: Option<Unit>,
    pub unit: Unit,
    /// The `layerName`.
    pub label: Option<String>,
    /// The parameters that DL4J listed when it built the layer.
    pub variables: Vec<String>,
    pub rates: Option<Rates>,
}

/// A layer, a vertex or a preprocessor.
#[derive(Clone, Debug)]
pub struct Unit {
    /// The simple name of the Java class.
    pub class: String,
    pub op: Op,
    /// Only where the unit applies one.
    pub activation: Option<Activation>,
    pub updater: Option<Value>,
    pub bias_updater: Option<Value>,
}

impl Unit {
    fn new(fields: Fields<'_>, op: Op) -> Self {
        let updater =
            fields.object("iupdater").or(fields.object("updater")).map(|updater| updater.0.clone());
        let bias_updater = fields.object("biasUpdater").map(|updater| updater.0.clone());
        Self { class: fields.simple_name().to_owned(), op, activation: None, updater, bias_updater }
    }

    /// The unit that a wrapper wraps; for `Bidirectional`, the forward one.
    pub fn inner(&self) -> Option<&Self> {
        if let Op::Wrapper(_, inner) = &self.op { Some(inner) } else { None }
    }

    /// This unit and all that it wraps, outermost first.
    pub fn nested(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |unit| unit.inner())
    }

    /// The unit beneath all wrappers.
    pub fn core(&self) -> &Self {
        self.nested().last().unwrap_or(self)
    }
}

impl Network {
    pub(crate) fn parse(json: &Value, written_by: ReleaseRange) -> Result<Self> {
        match (&json["confs"], &json["vertices"]) {
            (confs, _) if [json, &confs[0]].iter().any(|conf| conf.get("nIn").is_some()) => {
                Err(Error::new(
                    Code::Unsupported,
                    "this configuration is from 2015 or earlier, before DL4J described its layers or wrote model zips",
                ))
            }
            (Value::Array(confs), _) if confs.iter().all(|conf| conf["layer"].is_object()) => {
                Self::parse_chain(json, confs, written_by)
            }
            (_, Value::Object(_)) => Self::parse_graph(Fields(json), written_by),
            (Value::Array(_), _) => Err(invalid("one of the confs has no layer")),
            _ => Err(Error::new(
                Code::UnknownFormat,
                "expected the configuration of a network, which has confs or vertices",
            )),
        }
    }

    fn parse_chain(json: &Value, confs: &[Value], written_by: ReleaseRange) -> Result<Self> {
        let node = |(position, conf): (usize, &Value)| {
            let name = position.to_string();
            let input =
                position.checked_sub(1).map_or(CHAIN_INPUT.to_owned(), |before| before.to_string());
            let node = Node::of_layer(Fields(conf), &json["inputPreProcessors"][&name], written_by);
            Ok(Node {
                inputs: vec![input],
                position,
                name: name.clone(),
                ..node.map_err(|error| error.about(format!("layer {name}")))?
            })
        };
        let nodes = confs.iter().enumerate().map(node).collect::<Result<Vec<_>>>()?;
        let last = nodes.last().ok_or_else(|| invalid("the network has no layers"))?;
        Ok(Self {
            kind: NetworkKind::MultiLayerNetwork,
            inputs: vec![CHAIN_INPUT.to_owned()],
            outputs: vec![last.name.clone()],
            nodes,
        })
    }

    fn parse_graph(json: Fields<'_>, written_by: ReleaseRange) -> Result<Self> {
        let edges = json.required_object("vertexInputs")?;
        let node = |(position, (name, vertex)): (usize, (&String, &Value))| {
            let parse = || {
                Ok(Node {
                    name: name.clone(),
                    inputs: edges.names(name)?,
                    position,
                    ..Node::of_vertex(Fields(vertex), written_by)?
                })
            };
            parse().map_err(|error: Error| error.about(format!("vertex {name}")))
        };
        let nodes = json.0["vertices"]
            .as_object()
            .into_iter()
            .flatten()
            .enumerate()
            .map(node)
            .collect::<Result<_>>()?;
        let (inputs, outputs) = (json.names("networkInputs")?, json.names("networkOutputs")?);
        let stored_order = json
            .get("topologicalOrder")
            .and(json.get("topologicalOrderStr"))
            .map(|_| json.names("topologicalOrderStr"));
        let nodes = order::sort(nodes, &inputs, &outputs, stored_order.transpose()?)?;
        Ok(Self { kind: NetworkKind::ComputationGraph, inputs, outputs, nodes })
    }
}

impl Node {
    fn of_unit(unit: Unit) -> Self {
        Self {
            name: String::new(),
            inputs: Vec::new(),
            position: 0,
            preprocessor: None,
            unit,
            label: None,
            variables: Vec::new(),
            rates: None,
        }
    }

    fn of_layer(conf: Fields<'_>, preprocessor: &Value, written_by: ReleaseRange) -> Result<Self> {
        let layer = conf.required_object("layer")?;
        Ok(Self {
            preprocessor: preprocessor
                .is_object()
                .then(|| vertices::parse_preprocessor(Fields(preprocessor)))
                .transpose()?,
            label: layer.text("layerName").map(str::to_owned),
            variables: conf.names("variables").unwrap_or_default(),
            rates: Rates::of(conf),
            ..Self::of_unit(layers::parse(layer, written_by)?)
        })
    }

    fn of_vertex(vertex: Fields<'_>, written_by: ReleaseRange) -> Result<Self> {
        match vertex.builtin() {
            "LayerVertex" => Self::of_layer(
                vertex.required_object("layerConf")?,
                &vertex.0["preProcessor"],
                written_by,
            ),
            "FrozenVertex" => {
                let inner = Self::of_vertex(vertex.required_object("underlying")?, written_by)?;
                Ok(Self {
                    unit: Unit::new(
                        vertex,
                        Op::Wrapper(Wrapper::Frozen { has_state: false }, Box::new(inner.unit)),
                    ),
                    ..inner
                })
            }
            _ => vertices::parse(vertex).map(Self::of_unit),
        }
    }
}
