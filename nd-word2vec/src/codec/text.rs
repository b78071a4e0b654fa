//! Rows of a word and its numbers.

use std::cell::Cell;

use nd_core::internal::counted;
use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::Reader;

use super::number_lines::{Line, NumberLines};
use super::{Header, RawRow, Rows};
use crate::Format;
use crate::fields::{
    fields, fields_with_tab_in_word, has_decimal_comma, is_number, is_separator, parse,
    push_numbers,
};
use crate::lines::{advance, lines_of};
use crate::spelling::{unescape, unescape_or_keep};
use crate::word::Training;

pub(crate) struct Text<'a> {
    lines: NumberLines<'a>,
    format: Format,
    header: Option<Header>,
    size: u64,
    first_row: Option<FirstRow>,
    rows_read: usize,
    has_spaced_words: Cell<bool>,
}

/// The row that all others have to be like.
struct FirstRow {
    place: Place,
    dimensions: usize,
    /// Whether a tab separates fields, in which case no word can have one.
    is_split_at_tabs: bool,
}

impl<'a> Text<'a> {
    pub fn open(reader: Reader<'a>, format: Format) -> Result<Self> {
        let size = reader.remaining().unwrap_or(0);
        let mut lines = lines_of(reader).keeping_stray_returns();
        let mut top = Vec::new();
        while top.len() < 2 && advance(&mut lines)? {
            top.push((lines.number(), lines.current().to_vec()));
        }

        let header = match &top[..] {
            _ if format == Format::Glove => None,
            [(_, only)] => Header::parse(only),
            [(_, first), (_, second)] => Header::parse(first).filter(|header| {
                !format.is_archive() || header.belongs_above(fields(second).count() - 1)
            }),
            _ => None,
        };
        let rows = top.split_off(usize::from(header.is_some()));
        let lines = NumberLines::new(rows, lines);
        Ok(Self {
            lines,
            format,
            header,
            size,
            first_row: None,
            rows_read: 0,
            has_spaced_words: Cell::new(false),
        })
    }

    fn take_row(&self, row: &mut RawRow) -> Result<()> {
        let Line { text, numbers, .. } = self.lines.current();
        match self.format {
            Format::Dl4jParagraphText => self.parse_marked_row(text, row),
            Format::Dl4jLookupTable => self.parse_lookup_row(text, row),
            _ => match (numbers, self.usual_token(text)) {
                (Some(numbers), Some(token)) if self.dimensions() == Some(numbers.len()) => {
                    numbers.clone_into(&mut row.vector);
                    row.word = self.word_of(token)?;
                    Ok(())
                }
                _ => self.parse_row(text, row),
            },
        }
    }

    /// The first field, unless a tab beside it may be part of the word.
    fn usual_token<'l>(&self, line: &'l [u8]) -> Option<&'l [u8]> {
        if !self.may_have_tabs_in_words() {
            return fields(line).next();
        }
        let end = line.iter().position(|&byte| is_separator(byte))?;
        (end > 0 && line[end] == b' ').then(|| &line[..end])
    }

    fn dimensions(&self) -> Option<usize> {
        self.first_row.as_ref().map(|first| first.dimensions)
    }

    fn may_have_tabs_in_words(&self) -> bool {
        self.is_anyones() && !self.first_row.as_ref().is_some_and(|first| first.is_split_at_tabs)
    }

    /// Whether other programs than DL4J write the format.
    fn is_anyones(&self) -> bool {
        matches!(self.format, Format::Word2VecText | Format::Glove)
    }

    fn word_of(&self, token: &[u8]) -> Result<Vec<u8>> {
        if self.is_anyones() { Ok(unescape_or_keep(token)) } else { unescape(token) }
    }

    fn split<'l>(&self, line: &'l [u8]) -> Vec<&'l [u8]> {
        let at_any_space: Vec<_> = fields(line).collect();
        if !self.may_have_tabs_in_words() {
            return at_any_space;
        }
        let claimed = self.header.map(|header| header.dimensions);
        let dimensions =
            self.dimensions().or(claimed).unwrap_or(at_any_space.len().saturating_sub(1));
        fields_with_tab_in_word(line, dimensions).unwrap_or(at_any_space)
    }

    fn parse_row(&self, line: &[u8], row: &mut RawRow) -> Result<()> {
        let fields = self.split(line);
        let dimensions = self.dimensions().unwrap_or_else(|| self.first_dimensions(line, &fields));
        let (word, values) = fields.split_at(fields.len().saturating_sub(dimensions));

        row.word = match word {
            [token] => self.word_of(token)?,
            [] if values.len() == dimensions && line.starts_with(b" ") => Vec::new(),
            // Some of GloVe's own files have words such as ". . .".
            [_, rest @ ..]
                if !rest.iter().any(|part| is_number(part) || has_decimal_comma(part)) =>
            {
                let message = "the word has spaces in it, which other readers refuse";
                self.lines.cx().findings().warn(Warning::new(Code::Value, self.place(), message));
                self.has_spaced_words.set(true);
                self.word_of(&word.join(&b' '))?
            }
            _ => return Err(self.wrong_width(fields.len().saturating_sub(1), dimensions)),
        };
        row.vector.clear();
        push_numbers(values.iter().copied(), &mut row.vector)
    }

    /// A header is believed only if the first row ends in as many numbers.
    fn first_dimensions(&self, line: &[u8], fields: &[&[u8]]) -> usize {
        let numbers_at_end = fields.iter().rev().take_while(|field| is_number(field)).count();
        let has_word = numbers_at_end < fields.len() || line.starts_with(b" ");
        match self.header {
            Some(header) if header.dimensions == numbers_at_end && has_word => header.dimensions,
            _ => fields.len().saturating_sub(1),
        }
    }

    /// Of this row and the first, blames the one that the header disagrees with.
    fn wrong_width(&self, width: usize, first_width: usize) -> Error {
        let claimed = self.header.map(|header| header.dimensions);
        let against_header = |width: usize, claimed: usize| {
            let values = counted(width, "value");
            let cause = if width > claimed { "; does its word have a space?" } else { "" };
            Error::new(
                Code::Shape,
                format!("this row has {values}, but the header says {claimed}{cause}"),
            )
        };
        match &self.first_row {
            Some(first) if claimed == Some(width) => {
                against_header(first_width, width).at(&first.place)
            }
            _ if claimed == Some(first_width) => against_header(width, first_width),
            _ => {
                let values = counted(width, "value");
                Error::new(
                    Code::Shape,
                    format!("this row has {values}, but the first has {first_width}"),
                )
            }
        }
    }

    fn parse_marked_row(&self, line: &[u8], row: &mut RawRow) -> Result<()> {
        let [mark @ (b'L' | b'E'), b' ', rest @ ..] = line else {
            let message = "the row should start with L for a label or E for a word";
            return Err(Error::new(Code::Structure, message));
        };
        row.is_label = *mark == b'L';
        self.parse_row(rest, row)
    }

    /// Each row repeats the whole matrix, after the word, its count and the matrix's shape.
    fn parse_lookup_row(&self, line: &[u8], row: &mut RawRow) -> Result<()> {
        let malformed = || {
            let message = "expected a word, its count, and the matrix that the header announces";
            Error::new(Code::Shape, message)
        };
        let fields: Vec<_> = fields(line).collect();
        let header = self.header.ok_or_else(malformed)?;
        let matrix_len = header.words.checked_mul(header.dimensions).ok_or_else(malformed)?;
        let matrix_start = fields.len().checked_sub(matrix_len).ok_or_else(malformed)?;

        let (start, matrix) = fields.split_at(matrix_start);
        let [word @ .., count, _, _] = start else { return Err(malformed()) };
        let count = parse(count).ok_or_else(malformed)?;
        let values =
            matrix.chunks(header.dimensions.max(1)).nth(self.rows_read).ok_or_else(malformed)?;

        row.word = word.join(&b' ');
        row.training = Some(Box::new(Training { count: Some(count), ..Training::default() }));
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

        if self.first_row.is_none() {
            let has_tab = self.lines.current().text.trim_ascii().contains(&b'\t');
            self.first_row = Some(FirstRow {
                place: self.place(),
                dimensions: row.vector.len(),
                is_split_at_tabs: has_tab && !row.word.contains(&b'\t'),
            });
        }
        self.rows_read += 1;
        Ok(true)
    }

    fn place(&self) -> Place {
        self.lines.here()
    }

    fn room(&self, dimensions: usize) -> usize {
        self.size as usize / (2 * dimensions + 2)
    }

    fn has_spaced_words(&self) -> bool {
        self.has_spaced_words.get()
    }

    fn header(&self) -> Option<Header> {
        self.header
    }
}
