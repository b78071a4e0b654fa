//! A table's first rows, and the delimiter that splits them best.

use std::collections::BTreeMap;
use std::ops::Deref;

use nd_core::{Code, Error, Result};
use nd_io::{Blob, Lines};

use super::cell::Content;
use super::decimal::DecimalMark;
use super::glance::Glance;
use super::options::TableOptions;
use super::row::Row;
use super::rows::Rows;

pub(super) const SAMPLE_ROWS: usize = 100;
/// In the order in which they win a tie. A comma is last but one, as it also stands inside numbers.
pub(super) const DELIMITERS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

/// The first rows, split at one delimiter.
pub(super) struct Sample {
    pub delimiter: u8,
    /// The lines above the sample, which are not looked at.
    pub skipped_lines: u64,
    /// The rows that are neither empty nor like comments.
    pub rows: Vec<SampledRow>,
    /// The last few rows like comments above the first row with a number.
    pub comments: Vec<Row>,
    /// The commonest width among the rows that hold a number; 0 if none does.
    commonest_width: usize,
    /// The same, until it is [widened](Self::widen).
    pub width: usize,
}

/// A row, and what each of its cells holds.
pub(super) struct SampledRow {
    row: Row,
    /// Without the empty cells at the end.
    contents: Vec<Content>,
}

impl SampledRow {
    pub fn content(&self, column: usize) -> Content {
        self.contents.get(column).copied().unwrap_or(Content::Missing)
    }

    pub fn count(&self, wanted: Content) -> usize {
        self.contents.iter().filter(|&&content| content == wanted).count()
    }

    pub fn has_number(&self) -> bool {
        self.contents.contains(&Content::Number)
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }
}

impl Deref for SampledRow {
    type Target = Row;

    fn deref(&self) -> &Row {
        &self.row
    }
}

/// Whether a text is mostly rows of one width that hold numbers. It may be in any encoding.
pub fn looks_like_table(blob: &Blob<'_>, options: &TableOptions) -> bool {
    let charset = options.charset.or("windows-1252".parse().ok());
    let Ok(sample) = Sample::best(blob, &TableOptions { charset, ..options.clone() }) else {
        return false;
    };

    let is_text = sample.rows.iter().flat_map(|row| row.cells()).all(|cell| !cell.contains('\0'));
    let numeric_rows = sample.rows.iter().filter(|row| row.has_number()).count();
    let has_words = sample.full_rows().any(|row| row.count(Content::Word) > 0);
    let is_prose = (sample.delimiter == b' ' || sample.width == 1)
        && has_words
        && (sample.score() <= 0 || 2 * numeric_rows <= sample.rows.len());

    is_text
        && numeric_rows > 0
        && 2 * sample.full_rows().count() >= numeric_rows
        && 5 * numeric_rows >= sample.rows.len()
        && !is_prose
}

impl Sample {
    /// The sample at the delimiter that is given, or else at the one that yields the most numbers.
    pub fn best(blob: &Blob<'_>, options: &TableOptions) -> Result<Self> {
        let blob = blob.with_context(&blob.cx().detached());
        let declared = excel_delimiter(&blob, options)?;
        let skipped_lines = options.skip_rows.max(declared.is_some().into());
        let take = |delimiter| Self::take(&blob, options, delimiter, skipped_lines);

        if let Some(delimiter) = options.delimiter.or(declared) {
            if !delimiter.is_ascii() || b"\"\r\n".contains(&delimiter) {
                let message = "the delimiter must be an ASCII character, and no quote or line end";
                return Err(Error::new(Code::Argument, message));
            }
            return take(delimiter);
        }

        let has_decimal_commas = options.decimal == Some(DecimalMark::Comma);
        let splits_numbers = |sample: &Self| {
            has_decimal_commas && sample.delimiter == b',' && !sample.has_quoted_commas()
        };
        let best = DELIMITERS
            .into_iter()
            .rev()
            .filter_map(|delimiter| take(delimiter).ok())
            .filter(|sample| sample.is_split() && !splits_numbers(sample))
            .max_by_key(Self::score);
        match best {
            // Runs of blanks would swallow the empty cells between tabs.
            Some(sample) if sample.delimiter == b' ' => {
                Ok(take(b'\t').ok().filter(Self::is_evenly_split).unwrap_or(sample))
            }
            Some(sample) => Ok(sample),
            // One column.
            None if has_decimal_commas => take(b';'),
            None => take(b','),
        }
    }

    fn take(
        blob: &Blob<'_>,
        options: &TableOptions,
        delimiter: u8,
        skipped_lines: u64,
    ) -> Result<Self> {
        let mut reader = Rows::new(blob, options, delimiter, skipped_lines, Glance::Nothing)?;
        let mut rows = Vec::new();
        let mut comments = Vec::new();
        let mut rows_by_width = BTreeMap::<usize, usize>::new();

        while rows.len() < SAMPLE_ROWS && reader.advance()? {
            let row = reader.row();
            if row.looks_like_comment {
                if comments.len() == SAMPLE_ROWS && rows_by_width.is_empty() {
                    comments.remove(0);
                }
                if rows_by_width.is_empty() {
                    comments.push(row.clone());
                }
            } else if row.width() > 0 {
                let cells = row.cells().take(row.width());
                let contents = cells.map(|cell| Content::of(cell, &options.missing_markers));
                let row = SampledRow { row: row.clone(), contents: contents.collect() };
                if row.has_number() {
                    *rows_by_width.entry(row.width()).or_default() += 1;
                }
                rows.push(row);
            }
        }

        let commonest = rows_by_width.into_iter().max_by_key(|&(_, count)| count);
        let width = commonest.map_or(0, |(width, _)| width);
        Ok(Self { delimiter, skipped_lines, rows, comments, commonest_width: width, width })
    }

    /// Takes in last columns that are mostly empty, if the full rows have cells for them.
    pub fn widen(&mut self) {
        let cell_count = self.full_rows().map(|row| row.len()).min().unwrap_or(0);
        let first_line = self.full_rows().next().map_or(0, |row| row.line);
        let records = self.rows.iter().filter(|row| row.line >= first_line && row.has_number());
        let widths = records.map(|row| row.width()).filter(|&width| width <= cell_count);
        self.width = widths.max().unwrap_or(1);
    }

    /// The rows of the usual width that hold a number.
    pub fn full_rows(&self) -> impl Iterator<Item = &SampledRow> {
        let widths = self.commonest_width..=self.width;
        self.rows.iter().filter(move |row| widths.contains(&row.contents.len()) && row.has_number())
    }

    /// For each column, whether a full row has a number in it.
    pub fn numeric_columns(&self) -> Vec<bool> {
        let mut is_numeric = vec![false; self.width];
        for row in self.full_rows() {
            for (column, &content) in row.contents.iter().enumerate() {
                is_numeric[column] |= content == Content::Number;
            }
        }
        is_numeric
    }

    /// Whether the delimiter occurs in the rows of data.
    fn is_split(&self) -> bool {
        self.full_rows().any(|row| row.len() > 1)
    }

    /// Whether all rows with a number have as many cells, and no spaces in those.
    fn is_evenly_split(&self) -> bool {
        let mut records = self.rows.iter().filter(|row| row.has_number()).peekable();
        let cell_count = records.peek().map_or(0, |row| row.len());
        let has_space = |row: &Row| row.cells().any(|cell| cell.contains(' '));
        cell_count > 1 && records.all(|row| row.len() == cell_count && !has_space(row))
    }

    fn has_quoted_commas(&self) -> bool {
        self.rows.iter().flat_map(|row| row.cells()).any(|cell| cell.contains(','))
    }

    /// The numbers that this delimiter yields, less the cells that it leaves unreadable.
    fn score(&self) -> isize {
        let cells = self.full_rows().flat_map(|row| row.cells().zip(&row.contents));
        let scores = cells.map(|(cell, &content)| match cell {
            "" => 0,
            _ if content == Content::Number => 2,
            _ if cell.contains(['\t', ';']) => -4,
            _ => -1,
        });
        scores.sum()
    }
}

/// Excel's first line `sep=;`.
fn excel_delimiter(blob: &Blob<'_>, options: &TableOptions) -> Result<Option<u8>> {
    let mut lines = Lines::new(blob.section(0, 64).reader().text(options.charset));
    lines.advance()?;
    Ok(match lines.current().split_last() {
        Some((&delimiter, start)) if start.eq_ignore_ascii_case(b"sep=") => Some(delimiter),
        _ => None,
    })
}
