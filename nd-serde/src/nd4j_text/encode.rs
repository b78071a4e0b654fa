//! Writing the current form, with DL4J's brackets, padding and digits.

use nd_core::internal::list;
use nd_core::{Code, Order, Release, Result, Scalar};
use nd_io::java::scientific;
use nd_io::{Tensor, Writer};

use crate::target::require_release;

const DECIMALS: usize = 18;
const COLUMN_WIDTH: usize = 25;

pub(super) fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    require_release(out, "this form of text", Release::Alpha)?;

    let layout = tensor.layout()?;
    let order = if layout.is_packed(Order::F) && !layout.is_packed(Order::C) { 'f' } else { 'c' };
    let shape = list(tensor.shape());
    out.put(format!(
        "{{\n\"filefrom\": \"dl4j\",\n\"ordering\": \"{order}\",\n\"shape\":\t[{shape}],\n\"data\":\n"
    ))?;

    if tensor.is_empty() {
        let message = "DL4J writes an empty array as text, but cannot read it back";
        out.findings().caution(Code::Compatibility, message);
        out.put("[]")?;
    } else {
        write_values(out, tensor)?;
    }
    out.put("\n}\n")
}

fn write_values(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    let shape = tensor.shape().to_vec();
    let rank = shape.len();
    let has_columns = shape.last().is_some_and(|&side| side > 1);
    let width = if has_columns { COLUMN_WIDTH } else { 0 };

    let mut index = vec![0; rank];
    let mut before_value = "[".repeat(rank);
    tensor.for_each_row_major(&mut |values| {
        for value in values.to_scalars() {
            if let Some(trouble) = trouble_with(value) {
                out.findings().caution(Code::Compatibility, trouble);
            }
            out.put(format!("{before_value}{:>width$}", spell(value)))?;

            let ended_axes = advance(&mut index, &shape);
            before_value = separator(ended_axes, rank);
        }
        Ok(())
    })?;
    out.put("]".repeat(rank))
}

/// Moves to the next element, and says how many axes ended.
fn advance(index: &mut [usize], shape: &[usize]) -> usize {
    let mut ended_axes = 0;
    for (position, &side) in index.iter_mut().zip(shape).rev() {
        *position += 1;
        if *position < side {
            break;
        }
        *position = 0;
        ended_axes += 1;
    }
    ended_axes
}

fn separator(ended_axes: usize, rank: usize) -> String {
    if ended_axes == 0 {
        return ",".to_owned();
    }

    let closing = "]".repeat(ended_axes);
    let line_breaks = "\n".repeat(ended_axes);
    let indent = " ".repeat(rank - ended_axes);
    let opening = "[".repeat(ended_axes);
    format!("{closing}, {line_breaks}{indent}{opening}")
}

fn spell(value: Scalar) -> String {
    match value {
        Scalar::Float(f64::INFINITY) => "∞".into(),
        Scalar::Float(f64::NEG_INFINITY) => "-∞".into(),
        // DL4J drops the sign of zero, but reads one.
        Scalar::Float(zero @ 0.0) if zero.is_sign_negative() => "-0".into(),
        Scalar::Float(0.0) => "0".into(),
        Scalar::Float(float) if float.is_finite() => {
            String::from_utf8_lossy(&scientific(float, DECIMALS)).into_owned()
        }
        _ => value.to_string(),
    }
}

fn trouble_with(value: Scalar) -> Option<&'static str> {
    match value {
        Scalar::Bool(true) => Some("DL4J writes truth values as text, but reads them all as 0"),
        Scalar::Float(value) if !value.is_finite() => {
            Some("DL4J writes NaN and infinity as text, but cannot read them back")
        }
        _ => None,
    }
}
