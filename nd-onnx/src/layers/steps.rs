//! Between sequences and rows: repeating and folding time steps.

use nd_model_io::internal::network::layers::steps::{FoldTime, Repeat, Steps, UnfoldTime};
use nd_model_io::internal::network::{Channels, Dims};

use super::layer::Layer;
use super::reshaping::into_examples;
use crate::graph::Value;
use crate::proto;

/// To `[T, N, C]`.
pub(super) fn time_first(x: Value<'_>, channels: Channels) -> Value<'_> {
    x.transpose(if channels == Channels::First { &[2, 0, 1] } else { &[1, 0, 2] })
}

/// From `[T, N, C]`.
pub(super) fn batch_first(x: Value<'_>, channels: Channels) -> Value<'_> {
    x.transpose(if channels == Channels::First { &[1, 2, 0] } else { &[1, 0, 2] })
}

/// A state of `[N, size]` for a sequence of `[T, N, C]`.
pub(super) fn zeros(sequence: Value<'_>, size: usize) -> Value<'_> {
    let graph = sequence.graph;
    graph.filled(graph.concat(0, &[sequence.side(1), graph.ints(&[size as i64])]), 0.0)
}

pub(super) fn repeat<'g>(layer: &Layer<'g, '_>, repeat: &Repeat) -> Value<'g> {
    let steps = match &repeat.steps {
        Steps::Fixed(steps) => layer.graph().ints(&[*steps as i64]),
        Steps::OfInput(name) => layer.scope.inputs[name.as_str()].side(2),
    };
    let time = repeat.channels.time_axis();
    let always_the_first = layer.graph().filled(steps, 0.0).cast(proto::INT64);
    layer.x().unsqueeze(&[time]).gather(time, always_the_first)
}

pub(super) fn fold<'g>(layer: &Layer<'g, '_>, fold: &FoldTime, output: &Dims) -> Value<'g> {
    if layer.rank() == 2 {
        return layer.x();
    }
    let rows = time_first(layer.x(), fold.channels).flatten(2);
    if fold.sides.is_some() { into_examples(rows, output) } else { rows }
}

pub(super) fn unfold<'g>(layer: &Layer<'g, '_>, unfold: &UnfoldTime) -> Value<'g> {
    if layer.rank() == 3 {
        return layer.x();
    }
    let graph = layer.graph();
    let batch =
        if unfold.makes_one_example { graph.ints(&[1]) } else { layer.scope.first_input.side(0) };
    let rows = layer.x().flatten(1);
    let shape = graph.concat(0, &[graph.ints(&[-1]), batch, rows.side(1)]);
    batch_first(rows.binary("Reshape", shape), unfold.channels)
}
