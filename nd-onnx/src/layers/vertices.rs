//! The vertices of a computation graph that have no weights.

use nd_core::Result;
use nd_model_io::network::{Channels, Combine};

use super::layer::{Layer, fits, repeats};
use crate::graph::Value;
use crate::proto;

fn values<'g>(layer: &Layer<'g, '_>) -> Vec<Value<'g>> {
    layer.inputs.iter().map(|input| input.value).collect()
}

/// Fails unless the inputs have one shape, but for the sides that `may_differ`.
fn require_alike(
    layer: &Layer<'_, '_>,
    may_differ: impl Fn(usize, Option<usize>) -> bool,
) -> Result<()> {
    let fixed = |dims: &[Option<usize>]| -> Vec<_> {
        dims.iter()
            .enumerate()
            .map(|(axis, &side)| side.filter(|_| !may_differ(axis, side)))
            .collect()
    };
    let first = fixed(layer.dims());
    layer.require(
        layer.inputs.iter().all(|input| fits(&first, &fixed(&input.dims))),
        "inputs of matching shapes",
    )
}

pub(super) fn merge<'g>(layer: &Layer<'g, '_>, axis: usize) -> Result<Value<'g>> {
    layer.require(axis < layer.rank(), format_args!("inputs with an axis {axis}"))?;
    require_alike(layer, |own, _| own == axis)?;
    Ok(layer.graph().concat(axis, &values(layer)))
}

pub(super) fn elementwise<'g>(layer: &Layer<'g, '_>, how: Combine) -> Result<Value<'g>> {
    require_alike(layer, |_, side| side == Some(1))?;
    Ok(combine(how, &values(layer)))
}

pub(super) fn combine<'g>(how: Combine, parts: &[Value<'g>]) -> Value<'g> {
    let operator = match how {
        Combine::Add | Combine::Average => "Add",
        Combine::Subtract => "Sub",
        Combine::Product => "Mul",
        Combine::Max => "Max",
    };
    let all = parts[1..].iter().fold(parts[0], |all, &part| all.binary(operator, part));
    if how == Combine::Average { all / parts.len() as f64 } else { all }
}

pub(super) fn subset<'g>(layer: &Layer<'g, '_>, first: usize, last: usize) -> Result<Value<'g>> {
    let has_them = layer.dims().get(1).is_some_and(|side| side.is_none_or(|side| last < side));
    layer.require(has_them && first <= last, format_args!("the features {first} to {last}"))?;
    Ok(layer.x().slice(1, first as i64..last as i64 + 1))
}

pub(super) fn unstack<'g>(layer: &Layer<'g, '_>, part: usize, parts: usize) -> Result<Value<'g>> {
    layer.require(part < parts, format_args!("a stack with a part {part}"))?;
    Ok(layer.x().split(0, repeats(parts, "parts")?)[part])
}

pub(super) fn l2_normalize<'g>(
    layer: &Layer<'g, '_>,
    axes: &[usize],
    epsilon: f64,
) -> Result<Value<'g>> {
    let (x, rank) = (layer.x(), layer.rank());
    layer.require(
        rank > 1 && axes.iter().all(|&axis| axis < rank),
        format_args!("the axes {axes:?}"),
    )?;
    let axes = if axes.is_empty() { (1..rank).collect() } else { axes.to_vec() };
    Ok(x / x.norm(&axes).at_least(epsilon))
}

pub(super) fn l2_distance<'g>(layer: &Layer<'g, '_>) -> Result<Value<'g>> {
    layer.require(layer.inputs.len() == 2, "two inputs")?;
    require_alike(layer, |_, _| false)?;
    Ok((layer.x() - layer.inputs[1].value).flatten(1).norm(&[1]))
}

pub(super) fn repeat<'g>(
    layer: &Layer<'g, '_>,
    times: usize,
    channels: Channels,
) -> Result<Value<'g>> {
    Ok(over_time(layer.of_rank(2)?, layer.graph().ints(&[times as i64]), channels))
}

pub(super) fn duplicate_over_time<'g>(layer: &Layer<'g, '_>, input: &str) -> Result<Value<'g>> {
    let model = layer.scope.inputs.get(input).filter(|model| model.dims.len() == 3);
    layer.require(
        model.is_some(),
        format_args!("its length from an input of sequences named {input}"),
    )?;
    let steps = layer.scope.inputs[input].value.side(2);
    Ok(over_time(layer.of_rank(2)?, steps, Channels::First))
}

fn over_time<'g>(rows: Value<'g>, steps: Value<'g>, channels: Channels) -> Value<'g> {
    // tract fails to optimize `Expand` and `Tile` before a product.
    let time = 3 - channels.axis(3);
    rows.unsqueeze(&[time]).gather(time, rows.graph.filled(steps, 0.0).cast(proto::INT64))
}
