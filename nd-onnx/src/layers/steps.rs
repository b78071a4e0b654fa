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

/// The last step of `[T, N, C]` that a mask of `[T, N, 1]` keeps, or zeros if it keeps none.
pub(super) fn last_kept<'g>(steps: Value<'g>, mask: Value<'g>) -> Value<'g> {
    let kept_so_far = mask.cumulative_sum(0);
    let is_last_kept = kept_so_far.equals(kept_so_far.max(&[0])) * mask;
    // Not a product, which would bring a later step's NaN into the sum.
    let picked = is_last_kept.hides().select(steps.graph.scalar(0.0), steps);
    picked.sum(&[0]).squeeze(&[0])
}

/// Counts the steps along an axis, from 1.
fn positions(mask: Value<'_>, axis: usize) -> Value<'_> {
    mask.at_least(1.0).cumulative_sum(axis)
}

pub(super) fn last<'g>(layer: &Layer<'g, '_>) -> Value<'g> {
    let Some(mask) = layer.mask_of(0) else { return layer.x().last(2) };

    // Where every step is masked, this vertex takes the first.
    let mask = mask.time_first();
    let is_first = positions(mask, 0).equals(layer.graph().scalar(1.0));
    last_kept(time_first(layer.x(), Channels::First), mask.binary("Max", is_first))
}

/// The steps that a mask keeps change places among themselves, and the others become 0.
pub(super) fn reverse<'g>(layer: &Layer<'g, '_>) -> Value<'g> {
    let x = layer.x();
    let Some(mask) = layer.mask_of(0) else { return x.reverse(2) };

    let mask = mask.value().unsqueeze(&[1]);
    let sorted = x.graph.call("TopK", &[mask * positions(mask, 2), mask.side(2)]).outputs(2);
    let kept_from_the_end = sorted[1];
    let kept_before = (mask.cumulative_sum(2) - 1.0).at_least(0.0).cast(proto::INT64);
    let sources = kept_from_the_end.gather_cells(2, kept_before);

    let reversed = x.gather_cells(2, sources.binary("Expand", x.unary("Shape")));
    mask.hides().select(x.graph.scalar(0.0), reversed)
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
