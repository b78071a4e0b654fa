//! How the flat vector is cut into DL4J's named parameters.

use std::collections::HashMap;
use std::ops::Range;

use nd_core::internal::Layout;
use nd_core::{Code, Error, Order, Result};

use crate::config::fields::invalid;
use crate::network::{
    Cell, Convolution, ConvolutionKind, DenseKind, Network, Node, Op, Recurrent, Unit, Vae, Wrapper,
};

/// The name, within its layer, of the slice of a layer whose layout is unknown.
const OPAQUE: &str = "params";

/// One tensor of DL4J's `paramTable()`.
#[derive(Clone, Debug)]
pub struct Parameter {
    name: String,
    pub(crate) node: usize,
    /// The name within the layer.
    pub(crate) key: String,
    pub(crate) layout: Layout,
    pub(crate) start: usize,
    pub(crate) role: Role,
    pub(crate) is_pretraining: bool,
}

/// Which updater a parameter gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Weight,
    Bias,
    /// Changed by the layer itself, not by an updater.
    Statistic,
    /// All parameters of a layer whose layout is unknown.
    Opaque,
}

impl Parameter {
    /// The layer's name or index, an underscore, and the parameter's: `0_W`, `conv1_b`.
    ///
    /// A user-defined layer has one flat tensor, such as `1_params`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The shape. A vector has one axis, whatever the release.
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// Where the values lie in the flat vector.
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.layout.len()
    }
}

#[derive(Debug)]
pub(crate) struct ParamTable {
    pub parameters: Vec<Parameter>,
    pub count: Option<usize>,
    positions: HashMap<String, usize>,
}

#[derive(Clone)]
struct Spec {
    key: String,
    shape: Vec<usize>,
    order: Order,
    role: Role,
    is_pretraining: bool,
}

impl ParamTable {
    /// With the vector's length, checks it and gives what is left over to the layers that are unknown.
    pub fn new(network: &Network, count: Option<usize>) -> Result<Self> {
        let mut layers = Vec::new();
        for (index, node) in network.nodes.iter().enumerate() {
            let parameters = specs(&node.unit).map(|specs| {
                specs
                    .into_iter()
                    .map(|spec| spec.into_parameter(node, index))
                    .collect::<Result<Vec<_>>>()
            });
            layers.push(
                parameters.transpose().map_err(|error| {
                    invalid(error.message()).about(format!("layer {}", node.name))
                })?,
            );
        }
        let total = |layers: &[Option<Vec<Parameter>>]| {
            layers
                .iter()
                .flatten()
                .flatten()
                .fold(0_usize, |sum, own| sum.saturating_add(own.layout.len()))
        };
        let (known, unknown) = (total(&layers), open_layers(network, &layers));
        match (count, unknown) {
            (Some(count), Some((first, last))) if count > known => {
                let size = count - known + total(&layers[first..=last]);
                let spec = Spec { role: Role::Opaque, ..Spec::vector(OPAQUE, size) };
                layers[first..=last].fill(None);
                layers[first] = Some(vec![spec.into_parameter(&network.nodes[first], first)?]);
            }
            (Some(count), _) if count != known => {
                let at_least = if unknown.is_some() { "at least " } else { "" };
                return Err(Error::new(
                    Code::Mismatch,
                    format!(
                        "the configuration needs {at_least}{known} parameters, but the flat vector has {count}"
                    ),
                ));
            }
            _ => {}
        }
        let (mut parameters, mut start) =
            (layers.into_iter().flatten().flatten().collect::<Vec<_>>(), 0_usize);
        for parameter in &mut parameters {
            parameter.start = start;
            start = start
                .checked_add(parameter.layout.len())
                .ok_or_else(|| invalid("the layers are too large to be real"))?;
        }
        let positions =
            parameters.iter().map(|parameter| parameter.name.clone()).zip(0..).collect();
        Ok(Self { parameters, count: count.or(unknown.is_none().then_some(known)), positions })
    }

    pub fn find(&self, name: &str) -> Option<&Parameter> {
        self.positions.get(name).map(|&position| &self.parameters[position])
    }

    pub fn of_node(&self, node: usize) -> &[Parameter] {
        let end_before = |node| self.parameters.partition_point(|parameter| parameter.node < node);
        &self.parameters[end_before(node)..end_before(node + 1)]
    }
}

/// The first and the last layer of unknown layout that may have parameters.
fn open_layers(network: &Network, layers: &[Option<Vec<Parameter>>]) -> Option<(usize, usize)> {
    let unknown = || (0..layers.len()).filter(|&index| layers[index].is_none());
    let mut listing =
        unknown().filter(|&index| !network.nodes[index].variables.is_empty()).peekable();
    let ends = |mut all: &mut dyn DoubleEndedIterator<Item = usize>| {
        all.next().map(|first| (first, (&mut all).next_back().unwrap_or(first)))
    };
    if listing.peek().is_some() { ends(&mut listing) } else { ends(&mut unknown()) }
}

impl Spec {
    fn new(key: impl Into<String>, shape: Vec<usize>, order: Order) -> Self {
        Self { key: key.into(), shape, order, role: Role::Weight, is_pretraining: false }
    }

    fn vector(key: impl Into<String>, size: usize) -> Self {
        Self::new(key, vec![size], Order::C)
    }

    fn matrix(key: impl Into<String>, rows: usize, columns: usize) -> Self {
        Self::new(key, vec![rows, columns], Order::F)
    }

    fn bias(key: impl Into<String>, size: usize) -> Self {
        Self { role: Role::Bias, ..Self::vector(key, size) }
    }

    fn statistic(self) -> Self {
        Self { role: Role::Statistic, ..self }
    }

    fn into_parameter(self, node: &Node, index: usize) -> Result<Parameter> {
        let Self { key, shape, order, role, is_pretraining } = self;
        Ok(Parameter {
            name: format!("{}_{key}", node.name),
            node: index,
            key,
            layout: Layout::packed(&shape, order)?,
            start: 0,
            role,
            is_pretraining,
        })
    }
}

/// A unit's parameters in the order of the flat vector; `None` if its layout is unknown.
fn specs(unit: &Unit) -> Option<Vec<Spec>> {
    Some(match &unit.op {
        Op::Dense(layer) => {
            let mut specs = vec![Spec::matrix("W", layer.inputs, layer.outputs)];
            specs.extend(layer.has_bias.then(|| Spec::bias("b", layer.outputs)));
            match layer.kind {
                DenseKind::LayerNorm => specs.push(Spec::vector("g", layer.outputs)),
                // This layer gives its bias the weights' updater.
                DenseKind::CenterLoss => specs
                    .splice(
                        1..,
                        [
                            Spec::vector("b", layer.outputs),
                            Spec::new("cL", vec![layer.outputs, layer.inputs], Order::C)
                                .statistic(),
                        ],
                    )
                    .for_each(drop),
                DenseKind::AutoEncoder { has_visible_bias: true } => {
                    specs.push(Spec { is_pretraining: true, ..Spec::vector("vb", layer.inputs) })
                }
                _ => {}
            }
            specs
        }
        Op::Embedding { vocabulary, size, has_bias, .. } => {
            std::iter::once(Spec::matrix("W", *vocabulary, *size))
                .chain(has_bias.then(|| Spec::bias("b", *size)))
                .collect()
        }
        Op::Multiply { size } => vec![Spec::vector("W", *size), Spec::bias("b", *size)],
        Op::PRelu { shape, .. } => vec![Spec::new("W", shape.clone(), Order::F)],
        Op::Ocnn { inputs, hidden } => vec![
            Spec::vector("w", *hidden),
            Spec::matrix("v", *inputs, *hidden),
            Spec::new("r", Vec::new(), Order::C),
        ],
        Op::Vae(layer) => variational(layer),
        Op::Convolution(layer) => convolution(layer),
        Op::BatchNorm(layer) => {
            let learned = ["gamma", "beta"]
                .into_iter()
                .filter(|_| layer.locked.is_none())
                .map(|key| Spec::vector(key, layer.size));
            learned
                .chain(
                    layer
                        .spread
                        .into_iter()
                        .flat_map(|spread| ["mean", spread])
                        .map(|key| Spec::vector(key, layer.size).statistic()),
                )
                .collect()
        }
        Op::Recurrent(layer) => recurrent(layer),
        // DL4J does not nest these, and each level would double the list.
        Op::Wrapper(Wrapper::Bidirectional(_), inner)
            if inner
                .nested()
                .any(|unit| matches!(unit.op, Op::Wrapper(Wrapper::Bidirectional(_), _))) =>
        {
            return None;
        }
        Op::Wrapper(Wrapper::Bidirectional(_), inner) => {
            let specs = specs(inner)?;
            ["f", "b"]
                .iter()
                .flat_map(|way| {
                    specs
                        .iter()
                        .map(move |spec| Spec { key: format!("{way}{}", spec.key), ..spec.clone() })
                })
                .collect()
        }
        Op::Wrapper(_, inner) => specs(inner)?,
        Op::SameDiff(layer) => (layer.parameters.iter())
            .map(|(key, shape, is_bias)| match (shape.as_slice(), is_bias) {
                (&[1, size], true) => Spec::bias(key, size),
                _ => Spec {
                    role: if *is_bias { Role::Bias } else { Role::Weight },
                    ..Spec::new(key, shape.clone(), Order::C)
                },
            })
            .collect(),
        Op::Unknown { .. } => return None,
        _ => Vec::new(),
    })
}

fn variational(layer: &Vae) -> Vec<Spec> {
    let mut specs = Vec::new();
    let mut add = |prefix: String, from: usize, to: usize, is_pretraining: bool| {
        specs.extend(
            [Spec::matrix(format!("{prefix}W"), from, to), Spec::bias(format!("{prefix}b"), to)]
                .map(|spec| Spec { is_pretraining, ..spec }),
        );
        to
    };
    let encoded = layer
        .encoder
        .iter()
        .enumerate()
        .fold(layer.inputs, |from, (index, &to)| add(format!("e{index}"), from, to, false));
    add("pZXMean".into(), encoded, layer.latent, false);
    add("pZXLogStd2".into(), encoded, layer.latent, true);
    let decoded = layer
        .decoder
        .iter()
        .enumerate()
        .fold(layer.latent, |from, (index, &to)| add(format!("d{index}"), from, to, true));
    add("pXZ".into(), decoded, layer.reconstruction, true);
    specs
}

fn convolution(layer: &Convolution) -> Vec<Spec> {
    let (inputs, outputs, kernel) = (layer.inputs, layer.outputs, layer.window.kernel.as_slice());
    let shape = match (layer.kind, kernel) {
        (ConvolutionKind::Plain, &[taps]) => vec![outputs, inputs, taps, 1],
        (ConvolutionKind::Plain, _) => [&[outputs, inputs], kernel].concat(),
        (ConvolutionKind::Transposed, [_, _]) => [&[inputs, outputs], kernel].concat(),
        (ConvolutionKind::Transposed, _) => [kernel, &[outputs, inputs]].concat(),
        (ConvolutionKind::Depthwise { multiplier, has_kernel_last: false }, _) => {
            [kernel, &[inputs, multiplier]].concat()
        }
        (
            ConvolutionKind::Depthwise { multiplier, .. }
            | ConvolutionKind::Separable { multiplier },
            _,
        ) => [&[multiplier, inputs], kernel].concat(),
    };
    let mut specs: Vec<_> = layer
        .has_bias
        .then(|| Spec::bias("b", outputs))
        .into_iter()
        .chain([Spec::new("W", shape, Order::C)])
        .collect();
    if let ConvolutionKind::Separable { multiplier } = layer.kind {
        specs.push(Spec::new("pW", vec![outputs, inputs * multiplier, 1, 1], Order::C));
    }
    specs
}

fn recurrent(layer: &Recurrent) -> Vec<Spec> {
    let size = layer.outputs;
    let one_way = |suffix: &str, gates: usize, peepholes: usize| {
        vec![
            Spec::matrix(format!("W{suffix}"), layer.inputs, gates * size),
            Spec::matrix(format!("RW{suffix}"), size, gates * size + peepholes),
            Spec::bias(format!("b{suffix}"), gates * size),
        ]
    };
    match layer.cell {
        Cell::Simple { has_layer_norm } => one_way("", 1, 0)
            .into_iter()
            .chain(has_layer_norm.then(|| Spec::vector("g", 2 * size)))
            .collect(),
        Cell::Lstm => one_way("", 4, 0),
        Cell::Graves => one_way("", 4, 3),
        Cell::GravesBidirectional => [one_way("F", 4, 3), one_way("B", 4, 3)].concat(),
    }
}
