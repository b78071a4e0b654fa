//! The vertices of a computation graph that join, cut or scale their inputs, and have no weights.

use nd_model_io::internal::network::layers::vertices::{Affine, Combine, Merge, Subset, Unstack};

use super::layer::Layer;
use crate::graph::Value;

pub(super) fn merge<'g>(layer: &Layer<'g, '_>, merge: &Merge) -> Value<'g> {
    match merge.axis(layer.rank()) {
        Some(axis) => layer.graph().concat(axis, &layer.values()),
        // Only a single input passes without the axis.
        None => layer.x(),
    }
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

pub(super) fn subset<'g>(layer: &Layer<'g, '_>, subset: &Subset) -> Value<'g> {
    layer.x().slice(1, subset.first as i64..subset.last as i64 + 1)
}

/// Examples that are left over belong to no part.
pub(super) fn part_of<'g>(x: Value<'g>, unstack: &Unstack) -> Value<'g> {
    let int = |value: usize| x.graph.ints(&[value as i64]);
    let length = x.side(0) / int(unstack.parts);
    let start = length * int(unstack.part);
    x.graph.call("Slice", &[x, start, start + length, int(0), int(1)]).value()
}

pub(super) fn affine<'g>(layer: &Layer<'g, '_>, affine: &Affine) -> Value<'g> {
    let scaled = layer.x() * affine.scale;
    if affine.shift == 0.0 { scaled } else { scaled + affine.shift }
}

pub(super) fn l2_distance<'g>(layer: &Layer<'g, '_>) -> Value<'g> {
    (layer.x() - layer.inputs[1].value).flatten(1).norm(&[1])
}
