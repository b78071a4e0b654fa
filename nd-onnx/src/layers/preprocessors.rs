//! Changes of shape between layers.

use nd_core::{Order, Release, Result};
use nd_model_io::network::Channels;

use super::layer::{Flow, Layer, Shown};
use super::recurrent::{batch_first, time_first};
use crate::graph::Value;

fn cells(sides: impl IntoIterator<Item = Option<usize>>) -> Option<usize> {
    sides.into_iter().try_fold(1_usize, |product, side| product.checked_mul(side?))
}

/// Fails unless `given` has as many cells as `sides`, as far as both are known.
fn require_cells(layer: &Layer<'_, '_>, given: &[Option<usize>], sides: &[usize]) -> Result<()> {
    let wanted = cells(sides.iter().copied().map(Some)).filter(|_| !sides.is_empty());
    let is_other =
        cells(given.iter().copied()).zip(wanted).is_some_and(|(given, wanted)| given != wanted);
    layer.require(!is_other, format_args!("the cells of {sides:?} for each example"))
}

fn batch_of(sides: &[usize], channels: Channels) -> Vec<i64> {
    let mut shape: Vec<_> = sides.iter().map(|&side| side as i64).collect();
    if channels == Channels::Last && !shape.is_empty() {
        shape.rotate_left(1);
    }
    [vec![-1], shape].concat()
}

pub(super) fn flatten<'g>(
    layer: &Layer<'g, '_>,
    sides: &[usize],
    moves_channels_last: bool,
) -> Result<Flow<'g>> {
    let rows = match layer.rank() {
        2 => layer.x(),
        4 if moves_channels_last => layer.x().transpose(&[0, 2, 3, 1]).flatten(1),
        _ => layer.x().flatten(1),
    };
    // Old releases flatten whatever comes, and some of their files state sides that cannot be.
    if layer.newest_writer() <= Release::V0_9_1 {
        return Ok(Flow::new(rows, vec![None, cells(layer.dims()[1..].iter().copied())]));
    }
    require_cells(layer, &layer.dims()[1..], sides)?;
    layer.flow(rows)
}

/// Images pass through as they are.
pub(super) fn unflatten<'g>(
    layer: &Layer<'g, '_>,
    sides: &[usize],
    channels: Channels,
) -> Result<Flow<'g>> {
    if layer.rank() > 3 {
        return Ok(layer.inputs[0].clone());
    }
    layer.flow(layer.checked()?.reshape(&batch_of(sides, channels)))
}

/// Step `t` of example `n` becomes row `t * N + n`. Rows pass through as they are.
pub(super) fn fold_time<'g>(
    layer: &Layer<'g, '_>,
    sides: &[usize],
    channels: Channels,
) -> Result<Value<'g>> {
    if layer.rank() == 2 && sides.is_empty() {
        return Ok(layer.x());
    }
    let rows = time_first(layer.checked()?, channels).flatten(2);
    Ok(if sides.is_empty() { rows } else { rows.reshape(&batch_of(sides, Channels::First)) })
}

/// Sequences pass through as they are.
pub(super) fn unfold_time<'g>(layer: &Layer<'g, '_>, channels: Channels) -> Flow<'g> {
    if layer.rank() == 3 {
        return layer.inputs[0].clone();
    }
    let sequences = unfold(layer.x().flatten(1), layer.scope.first_input, channels);
    Flow::new(sequences, channels.dims(cells(layer.dims()[1..].iter().copied()), [None]))
}

/// Makes sequences of rows, with as many examples as `batch` has.
pub(super) fn unfold<'g>(rows: Value<'g>, batch: Value<'g>, channels: Channels) -> Value<'g> {
    let shape = rows.graph.concat(0, &[rows.graph.ints(&[-1]), batch.side(0), rows.side(1)]);
    batch_first(rows.binary("Reshape", shape), channels)
}

pub(super) fn permute<'g>(layer: &Layer<'g, '_>, axes: &[usize]) -> Result<Value<'g>> {
    let is_permutation =
        axes.len() == layer.rank() && (0..axes.len()).all(|axis| axes.contains(&axis));
    layer.require(is_permutation, Shown(&vec![None; axes.len()]))?;
    Ok(layer.x().transpose(axes))
}

pub(super) fn reshape<'g>(layer: &Layer<'g, '_>, shape: &[i64], order: Order) -> Result<Value<'g>> {
    let is_sound = shape.iter().filter(|&&side| side < 1).count() < 2 && !shape.contains(&0);
    layer.require(is_sound, format_args!("what fills {shape:?}"))?;
    let mut shape: Vec<_> = shape.iter().map(|&side| side.max(-1)).collect();
    if order == Order::C {
        return Ok(layer.x().reshape(&shape));
    }
    shape.reverse();
    let reversed = |rank: usize| (0..rank).rev().collect::<Vec<_>>();
    Ok(layer
        .x()
        .transpose(&reversed(layer.rank()))
        .reshape(&shape)
        .transpose(&reversed(shape.len())))
}
