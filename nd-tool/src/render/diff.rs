//! What `nd diff` prints.

use nd_files::internal::{json_number, json_scalar};
use nd_files::{Diff, TensorDiff};
use serde_json::{Value, json};

use super::{brief, grouped, printable, table};

pub fn diff_text(diff: &Diff) -> String {
    let conclusion = match (diff.is_equal(), diff.remarks()) {
        (true, []) => "The files are equal.",
        (true, _) => "The files are equal, apart from what is noted.",
        (false, _) => "The files differ.",
    };
    let mut lines = vec![conclusion.to_owned()];

    if !diff.tensors().is_empty() {
        let rows =
            diff.tensors().iter().map(|tensor| vec![tensor.name().to_owned(), verdict(tensor)]);
        lines.push(table(&[], rows));
    }
    for difference in diff.differences() {
        lines.push(format!("  {}", printable(difference)));
    }
    for remark in diff.remarks() {
        lines.push(format!("  note: {}", printable(remark)));
    }
    lines.join("\n")
}

fn verdict(tensor: &TensorDiff) -> String {
    let (Some(left), Some(right)) = (tensor.left(), tensor.right()) else {
        return format!("only in the {}", if tensor.left().is_some() { "first" } else { "second" });
    };
    let Some(comparison) = tensor.comparison() else {
        return format!("the shape is {:?} against {:?}", left.shape(), right.shape());
    };
    let types = if left.dtype() == right.dtype() {
        String::new()
    } else {
        format!(" ({} against {})", left.dtype(), right.dtype())
    };
    match (comparison.worst(), comparison.max_abs_diff()) {
        (None, 0.0) => format!("equal{types}"),
        (None, most) => format!("within the tolerance, at most {} apart{types}", brief(most)),
        (Some(worst), most) => {
            let differing = grouped(comparison.mismatches() as usize);
            let all = grouped(left.shape().iter().product());
            format!("{differing} of {all} differ, by up to {}: {worst}{types}", brief(most))
        }
    }
}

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
