//! What one of a network's inputs takes, beyond its shape: where its channels lie, and which sizes
//! of picture fit. No file stores either.

use std::collections::HashSet;

use super::Shapes;
use crate::network::{Channels, Dims, Network, Op};

/// One input of a network.
#[derive(Clone, Copy, Debug)]
pub struct Intake<'a> {
    network: &'a Network,
    /// For the inputs that the layers expect.
    shapes: &'a Shapes,
    name: &'a str,
}

impl<'a> Intake<'a> {
    pub fn all(network: &'a Network, shapes: &'a Shapes) -> Vec<Self> {
        network.inputs.iter().map(|name| Self { network, shapes, name }).collect()
    }

    pub fn shape(self) -> Option<&'a Dims> {
        self.shapes.get(self.name)
    }

    /// Where the channels of its sequences or pictures lie.
    pub fn channels(self) -> Channels {
        let by_shape = self.shape().and_then(channels_shown_by);
        by_shape.or_else(|| self.ops().find_map(channels_of)).unwrap_or(Channels::First)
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
        let dims = self.channels().dims(None, None, sides);
        let shape_of = |name: &String| {
            if name == self.name { Some(dims.clone()) } else { self.shapes.get(name).cloned() }
        };
        let inputs = self.network.inputs.iter().map(shape_of).collect();
        Shapes::trace(self.network, inputs).fault.is_none()
    }

    /// Where the channels of the first output lie, if that has steps.
    pub fn channels_of_output_steps(self) -> Option<Channels> {
        let output = self.shapes.get(self.network.outputs.first()?)?;
        (output.len() == 3).then(|| channels_shown_by(output).unwrap_or_else(|| self.channels()))
    }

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
