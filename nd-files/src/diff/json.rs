//! A comparison as JSON.

use serde_json::{Value, json};

use super::{Diff, TensorDiff};
use crate::json::{json_number, json_scalar};

/// The keys are part of the command's contract.
pub fn diff_json(diff: &Diff) -> Value {
    json!({
        "equal": diff.is_equal(),
        "tensors": diff.tensors().iter().map(tensor_json).collect::<Value>(),
        "differences": diff.differences(),
        "remarks": diff.remarks(),
    })
}

fn tensor_json(tensor: &TensorDiff) -> Value {
    let mut json = json!({ "name": tensor.name(), "equal": tensor.is_equal() });
    match (tensor.left(), tensor.right()) {
        (Some(left), Some(right)) => {
            if left.dtype() != right.dtype() {
                json["dtype"] = json!([left.dtype().name(), right.dtype().name()]);
            }
            if left.shape() != right.shape() {
                json["shape"] = json!([left.shape(), right.shape()]);
            }
        }
        (left, _) => json["only_in"] = if left.is_some() { "a" } else { "b" }.into(),
    }
    if let Some(comparison) = tensor.comparison() {
        json["max_abs_diff"] = json_number(comparison.max_abs_diff());
        json["mismatches"] = comparison.mismatches().into();
        let worst = comparison.worst().map(|worst| {
            json!({
                "index": worst.index(),
                "a": json_scalar(worst.left()),
                "b": json_scalar(worst.right()),
            })
        });
        json["worst"] = worst.into();
    }
    json
}
