//! Splitting lines into cells.

use csv_core::{ReadRecordResult, ReaderBuilder};
use nd_core::{Code, Error, Limit, Place, Result};
use nd_io::{Blob, Lines};

use super::TableOptions;
use super::cell::is_formula;

/// One row's cells, trimmed.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The line on which the row starts.
    pub line: u64,
    text: String,
    cells: Vec<std::ops::Range<usize>>,
}

impl Row {
    /// A cell's text; empty beyond the last.
    pub fn cell(&self, index: usize) -> &str {
        let cell = self.cells.get(index).map_or("", |range| self.text[range.clone()].trim());
        // The apostrophe that kept a spreadsheet from running the text.
        cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
    }

    pub(super) fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.cells.len()).map(|index| self.cell(index))
    }

    /// The number of cells, less the empty ones at the end.
    pub(super) fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// The rows of a text that are neither empty nor comments.
#[derive(Debug)]
pub struct Rows<'a> {
    lines: Lines<'a>,
    delimiter: u8,
    quoted: csv_core::Reader,
    row: Row,
}

impl<'a> Rows<'a> {
    pub(super) fn new(
        blob: &Blob<'a>,
        options: &TableOptions,
        delimiter: u8,
        skipped_lines: u64,
    ) -> Result<Self> {
        let mut lines = Lines::new(blob.reader().text(options.charset));
        while lines.number() < skipped_lines && lines.advance()? {}
        Ok(Self {
            lines,
            delimiter,
            quoted: ReaderBuilder::new().delimiter(delimiter).build(),
            row: Row::default(),
        })
    }

    /// The current row.
    pub fn row(&self) -> &Row {
        &self.row
    }

    /// Moves to the next row, and says whether there is one.
    #[allow(clippy::missing_errors_doc)]
    pub fn advance(&mut self) -> Result<bool> {
        while self.lines.advance()? {
            let line = self.lines.current().trim_ascii();
            // A cell may start with `#` too, as in `#N/A`.
            if line == b"#" || line.starts_with(b"# ") || line == b"\x1A" {
                continue;
            }
            self.row.line = self.lines.number();
            if line.contains(&b'"') {
                self.split_quoted()?
            } else {
                self.split_plain()?
            }
            if self.delimiter == b' ' {
                self.row.cells.retain(|range| !range.is_empty());
            }
            if self.row.width() > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn split_plain(&mut self) -> Result<()> {
        let text = decode(self.lines.current(), || self.lines.here())?;
        text.clone_into(&mut self.row.text);
        self.row.cells.clear();
        let mut start = 0;
        for cell in text
            .as_bytes()
            .split(|&byte| byte == self.delimiter || (self.delimiter == b' ' && byte == b'\t'))
        {
            self.row.cells.push(start..start + cell.len());
            start += cell.len() + 1;
        }
        Ok(())
    }

    /// Takes more lines while a quote is open.
    fn split_quoted(&mut self) -> Result<()> {
        let start = self.lines.here();
        let (mut text, mut ends) = (Vec::new(), Vec::new());
        loop {
            let line = [self.lines.current(), b"\n"].concat();
            let (written, ended) = (text.len(), ends.len());
            text.resize(written + line.len(), 0);
            ends.resize(ended + line.len(), 0);
            let (outcome, _, more_text, more_ends) =
                self.quoted.read_record(&line, &mut text[written..], &mut ends[ended..]);
            text.truncate(written + more_text);
            ends.truncate(ended + more_ends);
            if outcome == ReadRecordResult::Record {
                break;
            }
            self.lines
                .cx()
                .limits()
                .check(Limit::Text, text.len() as u64, "the length of a row")
                .map_err(|error| error.at(&start))?;
            if !self.lines.advance()? {
                return Err(Error::new(
                    Code::Structure,
                    "a quote opens on this line and never closes",
                )
                .at(&start));
            }
        }
        let starts = std::iter::once(0).chain(ends.iter().copied());
        self.row.cells = starts.zip(&ends).map(|(start, &end)| start..end).collect();
        self.row.text = self
            .row
            .cells
            .iter()
            .map(|range| decode(&text[range.clone()], || start.clone()))
            .collect::<Result<_>>()?;
        Ok(())
    }
}

fn decode(bytes: &[u8], place: impl FnOnce() -> Place) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| {
        Error::new(
            Code::Encoding,
            "the text is not UTF-8; name its encoding with --encoding, such as windows-1252",
        )
        .at(&place())
    })
}
