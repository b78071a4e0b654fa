//! Working out a table's delimiter, width and header from its first rows.

use std::collections::BTreeMap;

use nd_core::{Code, Error, Result};
use nd_io::{Blob, Lines};

use super::cell::{is_number, is_word};
use super::rows::{Row, Rows};
use super::{DecimalMark, Header, TableOptions};

const SAMPLE_ROWS: usize = 100;
/// In the order in which they win a tie. A comma is last but one, as it also stands inside numbers.
const DELIMITERS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

#[derive(Clone, Debug)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// The lines before the first row of data.
    pub skipped_lines: u64,
    /// Empty columns to the left of the table.
    pub margin: usize,
    /// The columns of the table itself.
    pub width: usize,
    /// Empty without a header.
    pub names: Vec<String>,
}

/// The first rows, split at one delimiter.
struct Sample {
    delimiter: u8,
    rows: Vec<Row>,
    /// The commonest width among the rows that hold a number.
    width: usize,
}

/// Whether a text is mostly rows of one width that hold numbers. It may be in any encoding.
pub(crate) fn looks_like_table(blob: &Blob<'_>, options: &TableOptions) -> bool {
    let any_bytes = TableOptions {
        charset: options.charset.or("windows-1252".parse().ok()),
        ..options.clone()
    };
    let sample = Sample::best(blob, &any_bytes);
    sample.is_ok_and(|sample| {
        let is_text = sample.rows.iter().flat_map(Row::cells).all(|cell| !cell.contains('\0'));
        let numeric = sample.rows.iter().filter(|row| has_number(row)).count();
        let has_words = sample.full_rows().flat_map(Row::cells).any(is_word);
        let is_prose = (sample.delimiter == b' ' || sample.width == 1)
            && has_words
            && (sample.score() <= 0 || 2 * numeric <= sample.rows.len());
        is_text
            && numeric > 0
            && 2 * sample.full_rows().count() >= numeric
            && 5 * numeric >= sample.rows.len()
            && !is_prose
    })
}

impl Dialect {
    pub fn detect(blob: &Blob<'_>, options: &TableOptions) -> Result<Self> {
        let mut sample = Sample::best(blob, options)?;
        if sample.rows.is_empty() || (sample.width == 0 && options.header == Header::Detect) {
            return Err(Error::new(
                Code::UnknownFormat,
                "expected a table, but found no row with a number",
            ));
        }
        sample.width = sample.width.max(1);
        let (header, first_data) = match options.header {
            Header::Absent => (None, 0),
            Header::Present => {
                let header =
                    sample.rows.iter().position(|row| row.width() >= sample.width).unwrap_or(0);
                (Some(header), header + 1)
            }
            Header::Detect => sample.find_header(),
        };
        let (preamble, data) = sample.rows.split_at(first_data);
        let skipped_lines = data.first().map_or(u64::MAX, |row| row.line - 1);
        let header = header.map(|index| &preamble[index]);
        if header.is_none()
            && options.delimiter.is_none()
            && options.decimal.is_none()
            && let Some(title) = preamble.last()
        {
            sample.check_not_one_column(title, data, blob)?;
        }
        let width = header.map_or(0, Row::width).max(sample.width);
        let is_blank =
            |column: &usize| header.into_iter().chain(data).all(|row| row.cell(*column).is_empty());
        let margin = (0..width - 1).take_while(is_blank).count();
        let names =
            header.map(|row| (margin..width).map(|column| row.cell(column).to_owned()).collect());
        Ok(Self {
            delimiter: sample.delimiter,
            skipped_lines,
            margin,
            width: width - margin,
            names: names.unwrap_or_default(),
        })
    }
}

impl Sample {
    fn best(blob: &Blob<'_>, options: &TableOptions) -> Result<Self> {
        let blob = blob.with_context(&blob.cx().detached());
        let (declared, skipped_lines) = match excel_delimiter(&blob, options)? {
            Some(delimiter) => (Some(delimiter), options.skip_rows.max(1)),
            None => (None, options.skip_rows),
        };
        let take =
            |delimiter| Self::take(Rows::new(&blob, options, delimiter, skipped_lines)?, delimiter);
        match options.delimiter.or(declared) {
            Some(delimiter) if delimiter.is_ascii() && !b"\"\r\n".contains(&delimiter) => {
                return take(delimiter);
            }
            Some(_) => {
                return Err(Error::new(
                    Code::Argument,
                    "the delimiter must be an ASCII character, and no quote or line end",
                ));
            }
            None => {}
        }
        let samples: Vec<_> = DELIMITERS
            .into_iter()
            .filter_map(|delimiter| take(delimiter).ok())
            .filter(Self::is_split)
            .collect();
        let is_allowed = |sample: &Self| {
            sample.delimiter != b','
                || options.decimal != Some(DecimalMark::Comma)
                || sample.rows.iter().flat_map(Row::cells).any(|cell| cell.contains(','))
        };
        let best = samples.into_iter().filter(is_allowed).rev().max_by_key(Self::score);
        let one_column =
            take(if options.decimal == Some(DecimalMark::Comma) { b';' } else { b',' });
        best.map_or(one_column, Ok)
    }

    fn take(mut rows: Rows<'_>, delimiter: u8) -> Result<Self> {
        let (mut sample, mut widths) = (Vec::new(), BTreeMap::new());
        while sample.len() < SAMPLE_ROWS && rows.advance()? {
            *widths.entry(rows.row().width()).or_insert(0) += usize::from(has_number(rows.row()));
            sample.push(rows.row().clone());
        }
        let commonest =
            widths.into_iter().filter(|(_, count)| *count > 0).max_by_key(|(_, count)| *count);
        Ok(Self { delimiter, rows: sample, width: commonest.map_or(0, |(width, _)| width) })
    }

    fn full_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.width() == self.width && has_number(row))
    }

    /// Whether the delimiter occurs in the rows of data.
    fn is_split(&self) -> bool {
        self.full_rows().any(|row| row.cells().len() > 1)
    }

    /// The numbers that this delimiter yields, less the cells that it leaves unreadable.
    fn score(&self) -> isize {
        let cells = self.full_rows().flat_map(Row::cells).filter(|cell| !cell.is_empty());
        let holds_delimiter = |cell: &str| cell.contains(['\t', ';']);
        cells
            .map(|cell| {
                if is_number(cell) {
                    2
                } else if holds_delimiter(cell) {
                    -4
                } else {
                    -1
                }
            })
            .sum()
    }

    /// The header's position among the rows, if there is one, and that of the first row of data.
    fn find_header(&self) -> (Option<usize>, usize) {
        let numeric: Vec<_> = (0..self.width)
            .filter(|&column| self.full_rows().any(|row| is_number(row.cell(column))))
            .collect();
        let is_header = |row: &Row| {
            let fits = row.width() >= self.width
                && self.full_rows().any(|full| full.cells().len() >= row.width());
            fits && numeric.iter().all(|&column| !is_number(row.cell(column)))
                && numeric.iter().any(|&column| is_word(row.cell(column)))
        };
        let is_title = |row: &Row| {
            let mut filled = row.cells().filter(|cell| !cell.is_empty());
            filled.next().is_some_and(is_word) && filled.count() + 1 != self.width
        };
        let leading = self.rows.iter().take_while(|row| is_header(row) || is_title(row)).count();
        let mut headers = (0..leading).filter(|&index| is_header(&self.rows[index]));
        let after_headers = headers.clone().next_back().map_or(0, |last| last + 1);
        // In a single column a title is as wide as the header. Elsewhere a second row holds units.
        let header = if self.width == 1 { headers.next_back() } else { headers.next() };
        // A short row with a number may be data with a gap, unless a header follows it.
        let is_caption = |row: &&Row| {
            !has_number(row)
                || (self.delimiter == b' '
                    && row.cells().filter(|cell| is_word(cell)).count()
                        > self.width - numeric.len())
        };
        (
            header,
            after_headers + self.rows[after_headers..leading].iter().take_while(is_caption).count(),
        )
    }

    /// One name above rows like `1,5` may head one column of decimal commas, or be a title over two.
    fn check_not_one_column(&self, title: &Row, data: &[Row], blob: &Blob<'_>) -> Result<()> {
        let is_decimal = |row: &Row| {
            row.width() <= 2
                && !row.cell(0).contains('.')
                && row.cell(1).bytes().all(|byte| byte.is_ascii_digit())
        };
        match data.first() {
            Some(first)
                if self.delimiter == b','
                    && self.width == 2
                    && title.cells().len() == 1
                    && data.iter().all(is_decimal) =>
            {
                let message = "this may be two columns (--delimiter ,) or one with decimal commas (--decimal comma)";
                Err(Error::new(Code::Ambiguous, message).at(&blob.place().at_line(first.line)))
            }
            _ => Ok(()),
        }
    }
}

fn has_number(row: &Row) -> bool {
    row.cells().any(is_number)
}

/// Excel's first line `sep=;`.
fn excel_delimiter(blob: &Blob<'_>, options: &TableOptions) -> Result<Option<u8>> {
    let mut lines = Lines::new(blob.section(0, 64).reader().text(options.charset));
    lines.advance()?;
    Ok(if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter] = lines.current() {
        Some(*delimiter)
    } else {
        None
    })
}
