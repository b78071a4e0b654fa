//! Preprocessors and vertices that give the same values another shape.

use nd_core::{Order, Result};
use nd_model_io::internal::network::Dims;
use nd_model_io::internal::network::layers::reshaping::{Chain, Flatten, Reshape};

use super::layer::{Flow, Layer};
use crate::graph::Value;

pub(super) fn flatten<'g>(layer: &Layer<'g, '_>, flatten: &Flatten) -> Value<'g> {
    match layer.rank() {
        2 => layer.x(),
        4 if flatten.moves_channels_last => layer.x().transpose(&[0, 2, 3, 1]).flatten(1),
        _ => layer.x().flatten(1),
    }
}

pub(super) fn unflatten<'g>(layer: &Layer<'g, '_>, output: &Dims) -> Value<'g> {
    if layer.rank() == 2 { into_examples(layer.x(), output) } else { layer.x() }
}

/// Gives each row the sides that follow the batch in `dims`, which are all known.
pub(super) fn into_examples<'g>(rows: Value<'g>, dims: &Dims) -> Value<'g> {
    let sides = dims[1..].iter().flatten().map(|&side| side as i64);
    rows.reshape(&[-1].into_iter().chain(sides).collect::<Vec<_>>())
}

pub(super) fn reshape<'g>(layer: &Layer<'g, '_>, reshape: &Reshape) -> Value<'g> {
    reshaped(layer.x(), layer.rank(), &reshape.shape, reshape.order)
}

/// Of `x`, which has this rank.
pub(super) fn reshaped<'g>(x: Value<'g>, rank: usize, shape: &[i64], order: Order) -> Value<'g> {
    let mut shape: Vec<_> = shape.iter().map(|&side| side.max(-1)).collect();
    if order == Order::C {
        return x.reshape(&shape);
    }
    shape.reverse();
    let reversed = |rank: usize| (0..rank).rev().collect::<Vec<_>>();
    x.transpose(&reversed(rank)).reshape(&shape).transpose(&reversed(shape.len()))
}

pub(super) fn chain<'g>(layer: &Layer<'g, '_>, chain: &'g Chain, output: Dims) -> Result<Flow<'g>> {
    let mut flow = layer.inputs[0].clone();
    for member in &chain.members {
        flow = layer.nested(member, vec![flow]).lower()?;
    }
    Ok(Flow { mask: flow.mask, ..Flow::new(flow.value, output) })
}
