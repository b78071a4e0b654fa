//! The shapes of a network's inputs and of each node's output, as far as the configuration shows them.

mod outputs;

use std::collections::HashMap;

use super::op::{Channels, DenseKind, Op, PaddingMode, SameDiff, Window, Wrapper};
use super::{Network, Node, Unit};

/// A shape, batch included, in which `None` is a side that can vary or is unknown.
pub type Dims = Vec<Option<usize>>;

/// The shape of each input and each node's output, where even its rank is known.
#[derive(Clone, Debug, Default)]
pub struct Shapes(HashMap<String, Dims>);

impl Shapes {
    /// Derives the inputs from what their consumers expect, and then all the rest from them.
    pub fn infer(network: &Network) -> Self {
        let mut expected: HashMap<&str, Dims> = HashMap::new();
        for node in network.nodes.iter().rev() {
            for (slot, input) in node.inputs.iter().enumerate() {
                let wanted = node
                    .units()
                    .rev()
                    .fold(expected.get(node.name.as_str()).cloned(), |after, unit| {
                        unit.expects(slot, after)
                    });
                if let Some(wanted) = wanted {
                    let known = expected.entry(input).or_insert_with(|| wanted.clone());
                    known
                        .iter_mut()
                        .zip(wanted)
                        .for_each(|(known, wanted)| *known = known.or(wanted));
                }
            }
        }
        Self::from_inputs(
            network,
            network
                .inputs
                .iter()
                .filter_map(|name| Some((name.clone(), expected.remove(name.as_str())?))),
        )
    }

    pub fn from_inputs(
        network: &Network,
        inputs: impl IntoIterator<Item = (String, Dims)>,
    ) -> Self {
        let mut shapes = Self(inputs.into_iter().collect());
        for node in &network.nodes {
            let mut current: Vec<_> =
                node.inputs.iter().map(|name| shapes.get(name).cloned()).collect();
            for unit in node.units() {
                current = vec![unit.output(&current)];
            }
            shapes.0.extend(current.pop().flatten().map(|dims| (node.name.clone(), dims)));
        }
        shapes
    }

    pub fn get(&self, name: &str) -> Option<&Dims> {
        self.0.get(name)
    }
}

impl Node {
    /// The preprocessor, if any, and then the unit.
    pub fn units(&self) -> impl DoubleEndedIterator<Item = &Unit> {
        self.preprocessor.iter().chain([&self.unit])
    }
}

impl Channels {
    /// The shape with these channels and spatial sides.
    pub fn dims(
        self,
        channels: Option<usize>,
        space: impl IntoIterator<Item = Option<usize>>,
    ) -> Dims {
        let mut dims: Dims = std::iter::once(None).chain(space).collect();
        dims.insert(self.axis(dims.len() + 1), channels);
        dims
    }

    pub fn axis(self, rank: usize) -> usize {
        if self == Self::First { 1 } else { rank - 1 }
    }

    /// The channels and the spatial sides, all unknown unless `dims` has `rank` spatial axes.
    pub fn split(self, dims: Option<&Dims>, rank: usize) -> (Option<usize>, Dims) {
        let mut space = dims
            .filter(|dims| dims.len() == rank + 2)
            .cloned()
            .unwrap_or_else(|| vec![None; rank + 2]);
        let channels = space.remove(self.axis(rank + 2));
        (channels, space.split_off(1))
    }

    fn image(self, sides: &[usize]) -> Option<Dims> {
        sides
            .split_first()
            .map(|(&channels, space)| self.dims(Some(channels), space.iter().copied().map(Some)))
    }

    fn resize(
        self,
        dims: Option<&Dims>,
        rank: usize,
        channels: impl Fn(usize) -> Option<usize>,
        side: impl Fn(usize, usize) -> Option<usize>,
    ) -> Dims {
        let (own, space) = self.split(dims, rank);
        self.dims(
            own.and_then(channels),
            space.into_iter().enumerate().map(|(axis, before)| side(axis, before?)),
        )
    }
}

impl Window {
    /// The cells that the kernel spans along an axis.
    pub fn extent(&self, axis: usize) -> usize {
        (self.kernel[axis] - 1) * self.dilation[axis] + 1
    }

    fn output(&self, axis: usize, side: usize) -> Option<usize> {
        match self.mode {
            PaddingMode::Explicit => Some(
                side.checked_add(2 * self.padding[axis])?.checked_sub(self.extent(axis))?
                    / self.stride[axis]
                    + 1,
            ),
            PaddingMode::Same | PaddingMode::Causal => Some(side.div_ceil(self.stride[axis])),
        }
    }

    fn transposed_output(&self, axis: usize, side: usize) -> Option<usize> {
        match self.mode {
            PaddingMode::Explicit => side
                .checked_sub(1)?
                .checked_mul(self.stride[axis])?
                .checked_add(self.extent(axis))?
                .checked_sub(2 * self.padding[axis]),
            PaddingMode::Same | PaddingMode::Causal => side.checked_mul(self.stride[axis]),
        }
    }
}

fn rows(features: impl Into<Option<usize>>) -> Dims {
    vec![None, features.into()]
}

fn product(sides: impl IntoIterator<Item = Option<usize>>) -> Option<usize> {
    sides.into_iter().try_fold(1_usize, |product, side| product.checked_mul(side?))
}

fn cells(sides: &[usize]) -> Option<usize> {
    product(sides.iter().copied().map(Some)).filter(|_| !sides.is_empty())
}

impl Unit {
    /// What the unit needs in one of its input slots, given what its own consumers need of it.
    pub fn expects(&self, slot: usize, after: Option<Dims>) -> Option<Dims> {
        let keeping_channels = |channels: Channels, rank| {
            Some(channels.dims(channels.split(after.as_ref(), rank).0, vec![None; rank]))
        };
        let row_width = after.as_ref().and_then(|after| *after.get(1)?);
        match &self.op {
            Op::Dense(dense) => Some(if let DenseKind::OverTime(channels) = dense.kind {
                channels.dims(Some(dense.inputs), [None])
            } else {
                rows(dense.inputs)
            }),
            Op::Embedding { sequence, .. } => Some(rows(sequence.is_none().then_some(1))),
            Op::Multiply { size } | Op::Ocnn { inputs: size, .. } => Some(rows(*size)),
            Op::Repeat { size, .. } => Some(rows(Some(*size).filter(|&size| size > 0))),
            Op::Vae(vae) => Some(rows(vae.inputs)),
            Op::PRelu { shape, shared_axes } => Some(
                std::iter::once(None)
                    .chain(
                        shape
                            .iter()
                            .zip(1..)
                            .map(|(&side, axis)| (!shared_axes.contains(&axis)).then_some(side)),
                    )
                    .collect(),
            ),
            Op::Elementwise { rank, .. } => after.or(rank.map(|rank| vec![None; rank])),
            Op::BatchNorm(norm) => after.or(Some(rows(norm.size))),
            Op::Convolution(layer) => Some(
                layer
                    .window
                    .channels
                    .dims(Some(layer.inputs), vec![None; layer.window.kernel.len()]),
            ),
            Op::Pooling { window, .. } => keeping_channels(window.channels, window.kernel.len()),
            Op::Pad { amounts, channels } => keeping_channels(*channels, amounts.len()),
            Op::Upsample { factors, channels } => keeping_channels(*channels, factors.len()),
            Op::SpaceToBatch { channels, .. } | Op::LocalResponse { channels, .. } => {
                keeping_channels(*channels, 2)
            }
            Op::SpaceToDepth { .. } | Op::Yolo { .. } => Some(vec![None; 4]),
            Op::Recurrent(layer) => Some(layer.channels.dims(Some(layer.inputs), [None])),
            Op::Wrapper(Wrapper::TimeDistributed(channels), inner) => Some(
                channels.dims(inner.expects(slot, None).and_then(|dims| *dims.get(1)?), [None]),
            ),
            Op::Wrapper(Wrapper::Frozen { .. }, inner) => inner.expects(slot, after),
            Op::Wrapper(_, inner) => inner.expects(slot, None),
            Op::SameDiff(layer) => layer.expects(slot),
            Op::Combine(_)
            | Op::Stack
            | Op::Unstack { .. }
            | Op::Affine { .. }
            | Op::L2Normalize { .. }
            | Op::ReverseTime => after,
            Op::Merge { axis } => after.map(|dims| {
                dims.into_iter()
                    .enumerate()
                    .map(|(own, side)| side.filter(|_| own != *axis))
                    .collect()
            }),
            Op::LastStep => Some(vec![None, row_width, None]),
            Op::DuplicateOverTime { .. } => Some(rows(row_width)),
            Op::Flatten { sides, channels, .. } => channels.image(sides),
            Op::Unflatten { sides, .. } => Some(rows(cells(sides))),
            Op::FoldTime { sides, channels } => {
                Some(channels.dims(cells(sides).or(row_width), [None]))
            }
            Op::UnfoldTime { sides, channels } => {
                Channels::First.image(sides).or(Some(rows(channels.split(after.as_ref(), 1).0)))
            }
            Op::Chain(units) => {
                units.iter().rev().fold(after, |after, unit| unit.expects(slot, after))
            }
            Op::GlobalPooling { .. }
            | Op::Subset { .. }
            | Op::L2Distance
            | Op::Reshape { .. }
            | Op::Permute { .. }
            | Op::Unknown { .. } => None,
        }
    }
}

impl SameDiff {
    pub fn size(&self, key: &str) -> Option<usize> {
        self.fields().size(key).ok().filter(|&size| size > 0)
    }

    fn map(&self, channels: &str, sides: &str) -> Option<Dims> {
        let sides = self.fields().sizes(sides).ok()?;
        Some(self.channels().dims(self.size(channels), sides.into_iter().map(Some)))
    }

    fn expects(&self, slot: usize) -> Option<Dims> {
        match self.builtin.as_str() {
            "SelfAttentionLayer" | "LearnedSelfAttentionLayer" | "RecurrentAttentionLayer" => {
                Some(vec![None, self.size("nin"), self.size("timeSteps")])
            }
            "AttentionVertex" => {
                Some(vec![None, self.size(["ninQueries", "ninKeys", "ninValues"].get(slot)?), None])
            }
            "LocallyConnected1D" | "LocallyConnected2D" => self.map("nin", "inputSize"),
            "PrimaryCapsules" => Some(vec![None, self.size("inputChannels"), None, None]),
            "CapsuleLayer" => {
                Some(vec![None, self.size("inputCapsules"), self.size("inputCapsuleDimensions")])
            }
            _ => None,
        }
    }

    fn output(&self, input: Option<&Dims>) -> Option<Dims> {
        let side = |axis: usize| input.and_then(|dims| *dims.get(axis)?);
        match self.builtin.as_str() {
            "SelfAttentionLayer" | "RecurrentAttentionLayer" | "AttentionVertex" => {
                Some(vec![None, self.size("nout"), side(2)])
            }
            "LearnedSelfAttentionLayer" => {
                Some(vec![None, self.size("nout"), self.size("nqueries")])
            }
            "LocallyConnected1D" | "LocallyConnected2D" => self.map("nout", "outputSize"),
            "PrimaryCapsules" | "CapsuleLayer" => {
                Some(vec![None, self.size("capsules"), self.size("capsuleDimensions")])
            }
            "CapsuleStrengthLayer" => Some(rows(side(1))),
            _ => None,
        }
    }
}
