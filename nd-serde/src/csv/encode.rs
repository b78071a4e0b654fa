//! Writing a tensor as delimited text.

use nd_core::{Code, DType, Error, Result};
use nd_io::{Tensor, Writer};

use crate::number;

/// Writes a tensor of up to two axes, one row to a line. Its floats read back exactly as the type `digits`.
///
/// # Errors
///
/// If the output fails, or the tensor is empty or has more axes.
pub fn encode_table(
    out: &mut Writer<'_>,
    tensor: Tensor<'_>,
    delimiter: u8,
    digits: DType,
) -> Result<()> {
    let name = tensor.name();
    let shape = tensor.shape();
    if shape.len() > 2 || tensor.is_empty() {
        let message = format!(
            "{name}: delimited text holds a table with at least one value, not the shape {shape:?}; npy holds any"
        );
        return Err(Error::new(Code::Unsupported, message));
    }
    if shape.len() < 2 {
        out.findings().changed(format!("{name}: the shape {shape:?} became one column"));
    }

    let width = shape.get(1).copied().unwrap_or(1);
    let mut column = 0;
    let mut text = Vec::new();
    tensor.for_each_row_major(&mut |values| {
        text.clear();
        for value in values.to_scalars() {
            number::push(&mut text, value, digits);
            column = (column + 1) % width;
            text.push(if column == 0 { b'\n' } else { delimiter });
        }
        out.put(&text)
    })
}
