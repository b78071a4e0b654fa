//! The text of `Nd4j.writeTxt`: all three forms are read, and the current one is written.
//!
//! No form stores the element type. Floats are read as `float64`, which holds them exactly; an
//! array of plain integers is `int64`, and one of `true` and `false` is `bool`.

mod before_2016;
mod parser;
mod words;

use nd_core::internal::list;
use nd_core::{Code, Order, Release, Result, Scalar};
use nd_io::java::scientific;
use nd_io::{Blob, Source, Tensor, Writer};

use self::parser::Parser;
use crate::target::require_release;

crate::verbs::reading_verbs!("nd4j-text", whole open);
crate::verbs::writing_verbs!(encode);

const DECIMALS: usize = 18;
const COLUMN_WIDTH: usize = 25;

/// Takes the start of a file that has been decoded as text.
pub(crate) fn has_magic(text: &[u8]) -> bool {
    let opened = text.trim_ascii_start().strip_prefix(b"{");
    opened.is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\"filefrom"))
        || before_2016::has_magic(text)
}

pub(crate) fn open<'a>(blob: &Blob<'a>) -> Result<Box<dyn Source + 'a>> {
    if before_2016::has_magic(&blob.head(before_2016::MAGIC_LEN)?) {
        return Ok(Box::new(before_2016::read(&mut blob.reader())?));
    }
    Ok(Box::new(Parser::open(blob)?))
}

pub(crate) fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    require_release(out, "this form of text", Release::Alpha)?;
    let (shape, layout) = (tensor.shape().to_vec(), tensor.layout()?);
    let order = if layout.is_packed(Order::F) && !layout.is_packed(Order::C) { 'f' } else { 'c' };
    out.put(format!(
        "{{\n\"filefrom\": \"dl4j\",\n\"ordering\": \"{order}\",\n\"shape\":\t[{}],\n\"data\":\n",
        list(&shape)
    ))?;
    if tensor.is_empty() {
        out.findings().caution(
            Code::Compatibility,
            "DL4J writes an empty array as text, but cannot read it back",
        );
        return out.put("[]\n}\n");
    }
    let (rank, width) =
        (shape.len(), if shape.last().is_some_and(|&side| side > 1) { COLUMN_WIDTH } else { 0 });
    let (mut index, mut before) = (vec![0; rank], "[".repeat(rank));
    tensor.for_each_row_major(&mut |values| {
        for value in values.to_scalars() {
            if let Some(trouble) = trouble_with(value) {
                out.findings().caution(Code::Compatibility, trouble);
            }
            out.put(format!("{before}{:>width$}", spell(value)))?;
            before = match step(&mut index, &shape) {
                0 => ",".into(),
                ended => format!(
                    "{}, {}{}{}",
                    "]".repeat(ended),
                    "\n".repeat(ended),
                    " ".repeat(rank - ended),
                    "[".repeat(ended)
                ),
            };
        }
        Ok(())
    })?;
    out.put(format!("{}\n}}\n", "]".repeat(rank)))
}

/// Moves to the next element, and says how many axes ended.
fn step(index: &mut [usize], shape: &[usize]) -> usize {
    let ends = |(position, side): &(&mut usize, &usize)| **position + 1 == **side;
    let ended = index
        .iter_mut()
        .zip(shape)
        .rev()
        .take_while(ends)
        .map(|(position, _)| *position = 0)
        .count();
    if let Some(position) = index.iter_mut().nth_back(ended) {
        *position += 1;
    }
    ended
}

fn spell(value: Scalar) -> String {
    match value {
        Scalar::Float(f64::INFINITY) => "∞".into(),
        Scalar::Float(f64::NEG_INFINITY) => "-∞".into(),
        // DL4J drops the sign of zero, but reads one.
        Scalar::Float(zero @ 0.0) => if zero.is_sign_negative() { "-0" } else { "0" }.into(),
        Scalar::Float(value) if value.is_finite() => {
            String::from_utf8_lossy(&scientific(value, DECIMALS)).into_owned()
        }
        other => other.to_string(),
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
