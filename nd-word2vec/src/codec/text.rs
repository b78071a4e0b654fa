//! Rows of a word and its numbers.

use nd_core::internal::counted;
use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::{Lines, Reader, java};

use super::number_lines::{Line, NumberLines};
use super::{RawRow, Rows};
use crate::Format;
use crate::word::{Training, unescape};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub words: usize,
    pub dimensions: usize,
    /// Only DL4J writes it.
    pub documents: Option<usize>,
}

impl Header {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let counts: Vec<_> = fields(line).take(4).map(parse).collect::<Option<_>>()?;
        match counts[..] {
            [words, dimensions] => Some(Self { words, dimensions, documents: None }),
            [words, dimensions, documents] => {
                Some(Self { words, dimensions, documents: Some(documents) })
            }
            _ => None,
        }
    }

    /// Whether this is a header, and not a row of integers, given how many numbers the next row has.
    pub fn belongs_above(self, width: usize) -> bool {
        self.dimensions == width || width != 1 + usize::from(self.documents.is_some())
    }

    pub fn text_format(self) -> Format {
        if self.documents.is_some() { Format::Dl4jTable } else { Format::Word2VecText }
    }
}

pub(crate) struct Text<'a> {
    lines: NumberLines<'a>,
    format: Format,
    header: Option<Header>,
    size: u64,
    dimensions: Option<usize>,
    index: usize,
}

impl<'a> Text<'a> {
    pub fn open(reader: Reader<'a>, format: Format) -> Result<Self> {
        let size = reader.remaining().unwrap_or(0);
        let (mut lines, mut first) = (Lines::new(reader.text(None)), Vec::new());
        while first.len() < 2 && advance(&mut lines)? {
            first.push((lines.number(), lines.current().to_vec()));
        }
        let header = match &first[..] {
            _ if format == Format::Glove => None,
            [(_, only)] => Header::parse(only),
            [(_, top), (_, row)] => Header::parse(top).filter(|header| {
                !format.is_archive() || header.belongs_above(fields(row).count() - 1)
            }),
            _ => None,
        };
        let lines = NumberLines::new(&first[usize::from(header.is_some())..], lines)?;
        Ok(Self { lines, format, header, size, dimensions: None, index: 0 })
    }

    /// The usual row is one word, and as many numbers as the rows before it.
    fn take_row(&self, row: &mut RawRow) -> Result<()> {
        let Line { text, numbers, .. } = self.lines.current();
        let is_plain = !matches!(self.format, Format::Dl4jParagraphText | Format::Dl4jLookupTable);
        match numbers.filter(|own| is_plain && self.dimensions == Some(own.len())) {
            Some(numbers) => {
                numbers.clone_into(&mut row.vector);
                unescape(fields(text).next().unwrap_or_default()).map(|word| row.word = word)
            }
            None => self.parse_row(text, row),
        }
    }

    fn parse_row(&self, mut line: &[u8], row: &mut RawRow) -> Result<()> {
        if self.format == Format::Dl4jParagraphText {
            let [mark @ (b'L' | b'E'), b' ', rest @ ..] = line else {
                return Err(Error::new(
                    Code::Structure,
                    "the row should start with L for a label or E for a word",
                ));
            };
            (row.is_label, line) = (*mark == b'L', rest);
        }
        let all: Vec<_> = fields(line).collect();
        if self.format == Format::Dl4jLookupTable {
            return self.parse_lookup_row(&all, row);
        }
        let claimed = self.header.map(|header| header.dimensions);
        let numbers_at_end =
            || all.iter().rev().take_while(|field| number(field).is_some()).count();
        let dimensions = self
            .dimensions
            .or_else(|| {
                claimed
                    .filter(|&own| own == numbers_at_end() && (own < all.len() || line[0] == b' '))
            })
            .unwrap_or(all.len().saturating_sub(1));
        let (word, values) = all.split_at(all.len().saturating_sub(dimensions));
        row.word = match word {
            [word] => unescape(word)?,
            [] if values.len() == dimensions && line.starts_with(b" ") => Vec::new(),
            // Some of GloVe's own files have words such as ". . .".
            [_, .., last]
                if number(last).is_none()
                    && word[1..].iter().all(|part| number(part).is_none()) =>
            {
                self.lines.cx().warn(Warning::new(
                    Code::Value,
                    self.place(),
                    "the word has spaces in it, which other readers refuse",
                ));
                unescape(&word.join(&b' '))?
            }
            _ => {
                let found = counted(all.len().saturating_sub(1), "value");
                return Err(Error::new(
                    Code::Shape,
                    format!("this row has {found}, but the first has {dimensions}"),
                ));
            }
        };
        row.vector.clear();
        push_numbers(values.iter().copied(), &mut row.vector)
    }

    /// Each row repeats the whole matrix, after the word, its count and the matrix's shape.
    fn parse_lookup_row(&self, all: &[&[u8]], row: &mut RawRow) -> Result<()> {
        let parts = self.header.and_then(|header| {
            let (start, matrix) = all.split_at_checked(
                all.len().checked_sub(header.words.checked_mul(header.dimensions)?)?,
            )?;
            let [word @ .., count, _, _] = start else { return None };
            Some((word, parse(count)?, matrix.chunks(header.dimensions.max(1)).nth(self.index)?))
        });
        let (word, count, values) = parts.ok_or_else(|| {
            Error::new(
                Code::Shape,
                "expected a word, its count, and the matrix that the header announces",
            )
        })?;
        (row.word, row.training) = (
            word.join(&b' '),
            Some(Box::new(Training { count: Some(count), ..Training::default() })),
        );
        row.vector.clear();
        push_numbers(values.iter().copied(), &mut row.vector)
    }
}

impl Rows for Text<'_> {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        if !self.lines.advance()? {
            return Ok(false);
        }
        self.take_row(row).map_err(|error| error.at(&self.place()))?;
        (self.dimensions, self.index) = (Some(row.vector.len()), self.index + 1);
        Ok(true)
    }

    fn place(&self) -> Place {
        self.lines.here()
    }

    fn room(&self, dimensions: usize) -> usize {
        self.size as usize / (2 * dimensions + 2)
    }

    fn header(&self) -> Option<Header> {
        self.header
    }
}

/// Moves to the next line that is not blank.
pub(crate) fn advance(lines: &mut Lines<'_>) -> Result<bool> {
    while lines.advance()? {
        if !lines.current().trim_ascii().is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Has `parse` read each line that is not blank, and points its errors to the line.
pub(crate) fn for_each_line(
    lines: &mut Lines<'_>,
    mut parse: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    while advance(lines)? {
        parse(lines.current()).map_err(|error| error.at(&lines.here()))?;
    }
    Ok(())
}

pub(crate) fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| is_separator(byte)).filter(|field| !field.is_empty())
}

pub(crate) fn is_separator(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub(crate) fn number(field: &[u8]) -> Option<f32> {
    fast_float2::parse(field).ok()
}

pub(crate) fn parse<T: std::str::FromStr>(field: &[u8]) -> Option<T> {
    str::from_utf8(field).ok()?.parse().ok()
}

pub(crate) fn no_number(field: &[u8]) -> Error {
    let shown = String::from_utf8_lossy(&field[..field.len().min(40)]);
    Error::new(Code::Value, format!("expected a number, but found {shown:?}"))
}

pub(crate) fn push_numbers<'f>(
    mut fields: impl Iterator<Item = &'f [u8]>,
    values: &mut Vec<f32>,
) -> Result<()> {
    fields.try_for_each(|field| {
        number(field).map(|value| values.push(value)).ok_or_else(|| no_number(field))
    })
}

/// Appends the values as DL4J prints them, widened and each after a space unless it starts the line.
pub(crate) fn push_widened(line: &mut Vec<u8>, values: &[f32]) {
    for &value in values {
        line.extend((!line.is_empty()).then_some(b' '));
        java::push_number(line, f64::from(value));
    }
}
