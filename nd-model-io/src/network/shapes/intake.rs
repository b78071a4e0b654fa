//! What one of a network's inputs takes, beyond its shape: where its channels lie, and which sizes
//! of picture fit. No file stores either.

use std::collections::HashSet;

use super::Shapes;
use crate::network::{Channels, Dims, Network, Op};

/// One input of a network, or of a graph, of which only the shape is known.
#[derive(Clone, Copy, Debug)]
pub struct Intake<'a> {
    shape: Option<&'a Dims>,
    within: Option<Within<'a>>,
}

#[derive(Clone, Copy, Debug)]
struct Within<'a> {
    network: &'a Network,
    /// For the inputs that the layers expect.
    shapes: &'a Shapes,
    name: &'a str,
}

impl<'a> Intake<'a> {
    pub fn all(network: &'a Network, shapes: &'a Shapes) -> Vec<Self> {
        let intake = |name: &'a String| Self {
            shape: shapes.get(name),
            within: Some(Within { network, shapes, name }),
        };
        network.inputs.iter().map(intake).collect()
    }

    pub fn of_shape(shape: Option<&'a Dims>) -> Self {
        Self { shape, within: None }
    }

    pub fn shape(self) -> Option<&'a Dims> {
        self.shape
    }

    /// Where the channels of its sequences or pictures lie.
    pub fn channels(self) -> Channels {
        let by_shape = self.shape().and_then(channels_shown_by);
        let by_layers = || self.ops().find_map(channels_of);
        by_shape.or_else(by_layers).unwrap_or_else(|| match self.shape.map(Vec::as_slice) {
            Some([_, Some(5..), _, Some(1 | 3 | 4)]) if self.within.is_none() => Channels::Last,
            _ => Channels::First,
        })
    }

    /// Whether it takes a row of indices for each sequence.
    pub fn takes_indices(self) -> bool {
        matches!(self.ops().next(), Some(Op::Embedding(embedding)) if embedding.sequence.is_some())
    }

    /// The shape of the pictures that the network makes of its rows, if it says.
    pub fn unflattened(self) -> Option<(Dims, Channels)> {
        let Op::Unflatten(unflatten) = self.ops().next()? else { return None };
        Some((unflatten.sides.as_ref()?.dims(None, unflatten.channels), unflatten.channels))
    }

    /// Whether the layers fit pictures of this height and width. `None` stands for any that suits.
    pub fn fits(self, sides: [Option<usize>; 2]) -> bool {
        let Some(within) = self.within else { return true };
        let dims = self.channels().dims(None, None, sides);
        let shape_of = |name: &String| {
            if name == within.name { Some(dims.clone()) } else { within.shapes.get(name).cloned() }
        };
        let inputs = within.network.inputs.iter().map(shape_of).collect();
        Shapes::trace(within.network, inputs).fault.is_none()
    }

    /// Where the channels of the first output lie, if that has steps.
    pub fn channels_of_output_steps(self) -> Option<Channels> {
        let within = self.within?;
        let output = within.shapes.get(within.network.outputs.first()?)?;
        (output.len() == 3).then(|| channels_shown_by(output).unwrap_or_else(|| self.channels()))
    }

    fn ops(self) -> impl Iterator<Item = &'a Op> {
        self.within.into_iter().flat_map(Within::ops)
    }
}

impl<'a> Within<'a> {
    /// All that the input passes through, in running order.
    fn ops(self) -> impl Iterator<Item = &'a Op> {
        let mut reached = HashSet::from([self.name]);
        let nodes = self.network.nodes.iter().filter(move |node| {
            let is_reached = node.inputs.iter().any(|input| reached.contains(input.as_str()));
            is_reached && reached.insert(&node.name)
        });
        nodes.flat_map(|node| node.units()).map(|unit| &unit.core().op)
    }
}

/// Layers mostly fix the number of channels, and leave the other sides open.
fn channels_shown_by(dims: &Dims) -> Option<Channels> {
    match dims[..] {
        [_, Some(_), .., None] => Some(Channels::First),
        [_, None, .., Some(_)] => Some(Channels::Last),
        _ => None,
    }
}

fn channels_of(op: &Op) -> Option<Channels> {
    Some(match op {
        Op::Convolution(convolution) => convolution.window.channels,
        Op::Pooling(pooling) => pooling.window.channels,
        Op::LocallyConnected(layer) => layer.channels,
        Op::Pad(pad) => pad.channels,
        Op::Upsample(upsample) => upsample.channels,
        Op::Recurrent(recurrent) => recurrent.channels,
        Op::FoldTime(fold) => fold.channels,
        Op::Flatten(flatten) => flatten.channels,
        Op::Attention(_) | Op::RecurrentAttention(_) => Channels::First,
        _ => return None,
    })
}
