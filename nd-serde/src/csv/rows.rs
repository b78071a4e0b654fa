//! Splitting lines into cells.

use std::ops::Range;

use csv_core::{ReadRecordResult, ReaderBuilder};
use nd_core::{Code, Error, Hint, Limit, Result, Setting};
use nd_io::{Blob, Lines};

use super::cell::{Content, is_formula};
use super::lines::{Body, is_blank};
use super::options::TableOptions;

/// The cells of one line, or of several if a quoted cell has line breaks.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The line on which the row starts.
    pub(super) line: u64,
    pub(super) last_line: u64,
    /// Whether `#` and a space start it. A cell may start with `#` alone, as `#N/A` does.
    pub(super) looks_like_comment: bool,
    pub(super) starts_with_quote: bool,
    text: String,
    cells: Vec<Range<usize>>,
}

impl Row {
    /// A row in which every cell is empty.
    pub(super) fn empty(line: u64) -> Self {
        Self { line, last_line: line, ..Self::default() }
    }

    /// A cell's text, trimmed; empty beyond the last.
    pub(super) fn cell(&self, index: usize) -> &str {
        let cell = self.cells.get(index).map_or("", |range| self.text[range.clone()].trim());
        // The apostrophe that kept a spreadsheet from running the text.
        cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
    }

    pub(super) fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// The number of cells.
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// The number of cells, less the empty ones at the end.
    pub(super) fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it has this many cells, and beyond them only trailing delimiters.
    pub(super) fn fits(&self, width: usize) -> bool {
        self.len() == width || (self.len() > width && self.width() <= width)
    }

    /// Whether a row that looks like a comment could as well be a record: it fits a table whose
    /// columns are numeric or not as given, and has a value after its first cell.
    pub(super) fn is_commented_record(
        &self,
        delimiter: u8,
        is_numeric: &[bool],
        options: &TableOptions,
    ) -> bool {
        // Between spaces the `#` is a cell of its own, and any sentence may happen to fit.
        if !self.fits(is_numeric.len()) || (delimiter == b' ' && is_numeric[0]) {
            return false;
        }

        // A spreadsheet pads a comment with empty cells.
        let has_gaps = self.width() > 1 || options.missing.is_some();
        (1..is_numeric.len()).any(|column| {
            match Content::of(self.cell(column), &options.missing_markers) {
                Content::Number => true,
                Content::Missing => has_gaps && is_numeric[column],
                Content::Slip | Content::Word => false,
            }
        })
    }

    /// Whether a space follows a delimiter, as in a sentence.
    pub(super) fn is_spaced(&self) -> bool {
        self.cells.iter().skip(1).any(|range| self.text[range.clone()].starts_with(' '))
    }

    /// Whether the next line starts `row`.
    pub(super) fn is_just_above(&self, row: &Row) -> bool {
        self.last_line + 1 == row.line
    }
}

/// The rows of a text: every line that is not blank.
#[derive(Debug)]
pub(super) struct Rows<'a> {
    blob: Blob<'a>,
    lines: Body<'a>,
    delimiter: u8,
    quoted: csv_core::Reader,
    row: Row,
}

impl<'a> Rows<'a> {
    pub fn new(
        blob: &Blob<'a>,
        options: &TableOptions,
        delimiter: u8,
        skipped_lines: u64,
    ) -> Result<Self> {
        let lines = Lines::new(blob.reader().text(options.charset));
        Ok(Self {
            blob: blob.clone(),
            lines: Body::new(lines, skipped_lines, options)?,
            delimiter,
            quoted: ReaderBuilder::new().delimiter(delimiter).build(),
            row: Row::default(),
        })
    }

    pub fn row(&self) -> &Row {
        &self.row
    }

    pub fn lines_read(&self) -> u64 {
        self.lines.lines_read()
    }

    /// Moves to the next row, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        while self.lines.advance()? {
            let line = self.lines.current();
            let has_only_tabs = self.delimiter == b'\t' && line.contains(&b'\t');
            if !is_blank(line) || has_only_tabs {
                self.split()?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn split(&mut self) -> Result<()> {
        let line = self.lines.current().trim_ascii();
        self.row.line = self.lines.number();
        self.row.looks_like_comment = line == b"#" || line.starts_with(b"# ");
        self.row.starts_with_quote = line.starts_with(b"\"");
        self.row.text.clear();
        self.row.cells.clear();

        if line.contains(&b'"') {
            self.split_quoted()?;
        } else {
            self.split_plain()?;
        }

        if self.delimiter == b' ' {
            self.row.cells.retain(|range| !range.is_empty());
        }
        self.row.last_line = self.lines.number();
        Ok(())
    }

    fn split_plain(&mut self) -> Result<()> {
        append(&mut self.row, self.lines.current(), &self.blob)?;

        let delimiter = self.delimiter;
        let is_delimiter = |&byte: &u8| byte == delimiter || (delimiter == b' ' && byte == b'\t');
        let mut start = 0;
        for cell in self.row.text.as_bytes().split(is_delimiter) {
            self.row.cells.push(start..start + cell.len());
            start += cell.len() + 1;
        }
        Ok(())
    }

    /// Takes more lines while a quote is open.
    fn split_quoted(&mut self) -> Result<()> {
        let mut text = Vec::new();
        let mut ends = Vec::new();
        while !self.unquote_line(&mut text, &mut ends) {
            // A stray quote in a comment must not swallow the records below it.
            if self.row.looks_like_comment {
                self.quoted.reset();
                return self.split_plain();
            }

            let place = self.blob.place().at_line(self.row.line);
            let limits = self.blob.cx().limits();
            limits
                .check(Limit::Text, text.len() as u64, "the length of a row")
                .map_err(|error| error.at(&place))?;
            if !self.lines.advance()? {
                let message = "a quote opens on this line and never closes";
                return Err(Error::new(Code::Structure, message).at(&place));
            }
        }

        let mut start = 0;
        for end in ends {
            let cell_start = self.row.text.len();
            append(&mut self.row, &text[start..end], &self.blob)?;
            self.row.cells.push(cell_start..self.row.text.len());
            start = end;
        }
        Ok(())
    }

    /// Adds the current line's text and the ends of its cells, and says whether the row is whole.
    fn unquote_line(&mut self, text: &mut Vec<u8>, ends: &mut Vec<usize>) -> bool {
        let line = [self.lines.current(), b"\n"].concat();
        let text_start = text.len();
        let ends_start = ends.len();
        text.resize(text_start + line.len(), 0);
        ends.resize(ends_start + line.len(), 0);

        let (outcome, _, text_len, ends_len) =
            self.quoted.read_record(&line, &mut text[text_start..], &mut ends[ends_start..]);
        text.truncate(text_start + text_len);
        ends.truncate(ends_start + ends_len);
        outcome == ReadRecordResult::Record
    }
}

/// Adds to a row's text. A comment may be in any encoding.
fn append(row: &mut Row, bytes: &[u8], blob: &Blob<'_>) -> Result<()> {
    match str::from_utf8(bytes) {
        Ok(text) => row.text.push_str(text),
        Err(_) if row.looks_like_comment => row.text.push_str(&String::from_utf8_lossy(bytes)),
        Err(_) => {
            return Err(Error::new(Code::Encoding, "the text is not UTF-8")
                .with_hint(Hint::new(Setting::Encoding, "names another, such as windows-1252"))
                .at(&blob.place().at_line(row.line)));
        }
    }
    Ok(())
}
