//! Rows of a word and its numbers.

use nd_core::internal::counted;
use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::{Lines, Reader, java};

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
    lines: Lines<'a>,
    format: Format,
    header: Option<Header>,
    /// Lines that were read to tell a header from a row, last first, with their numbers.
    ahead: Vec<(u64, Vec<u8>)>,
    line_number: u64,
    dimensions: Option<usize>,
    index: usize,
}

impl<'a> Text<'a> {
    pub fn open(reader: Reader<'a>, format: Format) -> Result<Self> {
        let (mut lines, mut ahead) = (Lines::new(reader.text(None)), Vec::new());
        while ahead.len() < 2 && advance(&mut lines)? {
            ahead.insert(0, (lines.number(), lines.current().to_vec()));
        }
        let header = match &ahead[..] {
            _ if format == Format::Glove => None,
            [(_, only)] => Header::parse(only),
            [(_, row), (_, first)] => Header::parse(first).filter(|header| {
                !format.is_archive() || header.belongs_above(fields(row).count() - 1)
            }),
            _ => None,
        };
        ahead.truncate(ahead.len() - usize::from(header.is_some()));
        Ok(Self { lines, format, header, ahead, line_number: 0, dimensions: None, index: 0 })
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
        let ahead = self.ahead.pop();
        if ahead.is_none() && !advance(&mut self.lines)? {
            return Ok(false);
        }
        let (number, line) = ahead
            .as_ref()
            .map_or((self.lines.number(), self.lines.current()), |(number, line)| (*number, line));
        self.line_number = number;
        self.parse_row(line, row).map_err(|error| error.at(&self.place()))?;
        (self.dimensions, self.index) = (Some(row.vector.len()), self.index + 1);
        Ok(true)
    }

    fn place(&self) -> Place {
        self.lines.here().at_line(self.line_number)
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
    line.split(|&byte| byte == b' ' || byte == b'\t').filter(|field| !field.is_empty())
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
