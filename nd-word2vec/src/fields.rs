//! The fields of a line of text, and the numbers in them.

use std::str::FromStr;

use nd_core::{Code, Error, Result};
use nd_io::java;

pub(crate) fn is_separator(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub(crate) fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| is_separator(byte)).filter(|field| !field.is_empty())
}

/// The fields of a row whose word has a tab, which gensim reads because it splits only at spaces.
///
/// `None` unless spaces alone divide the line into such a word and `dimensions` values.
pub(crate) fn fields_with_tab_in_word(line: &[u8], dimensions: usize) -> Option<Vec<&[u8]>> {
    let mut parts =
        line.trim_ascii_end().split(|&byte| byte == b' ').filter(|part| !part.is_empty());
    let word = parts.next().filter(|word| word.contains(&b'\t'))?;

    let row: Vec<_> = std::iter::once(word).chain(parts).collect();
    let values = &row[1..];
    let is_row = values.len() == dimensions && values.iter().all(|value| is_number(value));
    (is_row && dimensions > 0).then_some(row)
}

pub(crate) fn number(field: &[u8]) -> Option<f32> {
    fast_float2::parse(field).ok()
}

pub(crate) fn is_number(field: &[u8]) -> bool {
    number(field).is_some()
}

/// Whether the field would be a number if its comma were a point.
pub(crate) fn has_decimal_comma(field: &[u8]) -> bool {
    let Some(comma) = field.iter().position(|&byte| byte == b',') else { return false };
    let mut with_point = field.to_vec();
    with_point[comma] = b'.';
    comma + 1 < field.len() && is_number(&with_point)
}

pub(crate) fn parse<T: FromStr>(field: &[u8]) -> Option<T> {
    str::from_utf8(field).ok()?.parse().ok()
}

pub(crate) fn no_number(field: &[u8]) -> Error {
    let shown = String::from_utf8_lossy(&field[..field.len().min(40)]);
    let message = if has_decimal_comma(field) {
        format!("{shown:?} has a decimal comma, but word vectors need points, as in other readers")
    } else {
        format!("expected a number, but found {shown:?}")
    };
    Error::new(Code::Value, message)
}

pub(crate) fn push_numbers<'f>(
    fields: impl Iterator<Item = &'f [u8]>,
    values: &mut Vec<f32>,
) -> Result<()> {
    for field in fields {
        values.push(number(field).ok_or_else(|| no_number(field))?);
    }
    Ok(())
}

/// Appends the values as DL4J prints them, widened and each after a space unless it starts the line.
pub(crate) fn push_widened(line: &mut Vec<u8>, values: &[f32]) {
    for &value in values {
        if !line.is_empty() {
            line.push(b' ');
        }
        java::push_number(line, f64::from(value));
    }
}
