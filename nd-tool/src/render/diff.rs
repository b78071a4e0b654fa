//! What `nd diff` prints.

use nd_files::{Diff, TensorDiff};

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
