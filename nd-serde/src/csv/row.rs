//! The cells of one row.

use std::ops::Range;

use super::cell::{Content, is_formula};
use super::delimiters::for_each_delimiter;
use super::glance::{self, Cell, Glance, Spellings, WINDOW};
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
    /// A [`Glance`] fills one of these for all cells, or neither.
    spellings: Vec<Spellings>,
    values: Vec<f64>,
}

impl Row {
    /// A row in which every cell is empty.
    pub(super) fn empty(line: u64) -> Self {
        Self { line, last_line: line, ..Self::default() }
    }

    /// Starts over with no cells, as a row that starts with this line.
    pub(super) fn restart(&mut self, line: &[u8]) {
        let line = line.trim_ascii();
        self.looks_like_comment = line == b"#" || line.starts_with(b"# ");
        self.starts_with_quote = line.starts_with(b"\"");
        self.text.clear();
        self.cells.clear();
        self.spellings.clear();
        self.values.clear();

        // A thousand rows are in use at once, and none may keep the size of the longest that it held.
        let room = 4 * (line.len() + WINDOW);
        self.text.shrink_to(room);
        self.cells.shrink_to(room);
        self.spellings.shrink_to(room);
        self.values.shrink_to(room);
    }

    /// Adds the cells of a line in which quotes mean nothing.
    pub(super) fn add_cells(&mut self, line: &str, delimiter: u8) {
        let offset = self.text.len();
        self.text.push_str(line);

        let mut start = offset;
        for_each_delimiter(line.as_bytes(), delimiter, |position| {
            self.cells.push(start..offset + position);
            start = offset + position + 1;
        });
        self.cells.push(start..self.text.len());
    }

    pub(super) fn add_cell(&mut self, text: &str) {
        let start = self.text.len();
        self.text.push_str(text);
        self.cells.push(start..self.text.len());
    }

    /// Called once all cells are there.
    pub(super) fn complete(&mut self, delimiter: u8, glance: Glance) {
        if delimiter == b' ' {
            self.cells.retain(|range| !range.is_empty());
        }
        self.text.extend([' '; WINDOW]);

        let cells = self.cells.iter().map(|range| cell_at(self.text.as_bytes(), range.clone()));
        match glance {
            Glance::Nothing => {}
            Glance::Spelling => self.spellings.extend(cells.map(Spellings::of)),
            Glance::Value(mark) => self.values.extend(cells.map(|cell| glance::value(cell, mark))),
        }
    }

    /// How a cell is spelt, as far as a glance has shown.
    pub(super) fn spelling(&self, index: usize) -> Spellings {
        self.spellings.get(index).copied().unwrap_or_default()
    }

    /// A cell's value, if a glance has shown it.
    pub(super) fn plain_value(&self, index: usize) -> Option<f64> {
        self.values.get(index).copied().filter(|value| !value.is_nan())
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

/// Without a space before it, as people type after a delimiter. The text is padded for its window.
#[inline]
fn cell_at(text: &[u8], mut range: Range<usize>) -> Cell<'_> {
    if !range.is_empty() && text[range.start] == b' ' {
        range.start += 1;
    }
    let window = text[range.start..].first_chunk().unwrap_or(&[0; WINDOW]);
    Cell { text: &text[range], window }
}
