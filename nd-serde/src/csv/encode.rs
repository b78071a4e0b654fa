//! Writing a tensor as delimited text.

use nd_core::{Code, DType, Error, Result, Scalar};
use nd_io::parallel::Pipeline;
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

    let style = Style { width: shape.get(1).copied().unwrap_or(1), delimiter, digits };
    let mut position = 0;
    let mut texts = Pipeline::default();
    tensor.for_each_row_major(&mut |values| {
        let values = values.to_scalars();
        let first_column = position % style.width;
        position += values.len();
        texts.push(size_of_val(values.as_slice()) as u64, move || {
            style.print(&values, first_column)
        });

        while let Some(text) = texts.pop_if_full() {
            out.put(text)?;
        }
        Ok(())
    })?;

    while let Some(text) = texts.pop() {
        out.put(text)?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Style {
    width: usize,
    delimiter: u8,
    digits: DType,
}

impl Style {
    fn print(self, values: &[Scalar], first_column: usize) -> Vec<u8> {
        const USUAL_LEN: usize = 22;
        let mut text = Vec::with_capacity(USUAL_LEN * values.len());
        let mut column = first_column;
        for &value in values {
            number::push(&mut text, value, self.digits);
            column = if column + 1 == self.width { 0 } else { column + 1 };
            text.push(if column == 0 { b'\n' } else { self.delimiter });
        }
        text
    }
}
