//! The vertices of a computation graph that join, cut or scale their inputs, and have no weights.

use nd_core::Result;
use serde_json::{Value, json};

use super::class::{object, unwritable};
use crate::network::layers::vertices::{Affine, COMBINATIONS, Combine, Merge, Subset, Unstack};

pub(super) fn merge(merge: &Merge) -> Value {
    if merge.is_stack {
        return object("graph.StackVertex", json!({}));
    }
    let settings = json!({ "mergeAxis": merge.stated_axis, "modified": merge.stated_axis != 1 });
    object("graph.MergeVertex", settings)
}

pub(super) fn combine(how: Combine) -> Value {
    let name = COMBINATIONS.iter().find(|&&(_, combination)| combination == how).map(|row| row.0);
    object("graph.ElementWiseVertex", json!({ "op": name }))
}

pub(super) fn subset(subset: &Subset) -> Value {
    object("graph.SubsetVertex", json!({ "from": subset.first, "to": subset.last }))
}

pub(super) fn unstack(unstack: &Unstack) -> Value {
    object("graph.UnstackVertex", json!({ "from": unstack.part, "stackSize": unstack.parts }))
}

pub(super) fn affine(affine: &Affine) -> Result<Value> {
    if affine.shift == 0.0 {
        Ok(object("graph.ScaleVertex", json!({ "scaleFactor": affine.scale })))
    } else if affine.scale == 1.0 {
        Ok(object("graph.ShiftVertex", json!({ "shiftFactor": affine.shift })))
    } else {
        Err(unwritable("scaling and shifting at once"))
    }
}

pub(super) fn l2_distance() -> Value {
    object("graph.L2Vertex", json!({}))
}
