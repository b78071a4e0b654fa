//! Splitting lines into cells.

use std::borrow::Cow;

use csv_core::{ReadRecordResult, ReaderBuilder};
use nd_core::{Code, Error, Hint, Limit, Result, Setting};
use nd_io::{Blob, Lines, LinesAhead};

use super::glance::Glance;
use super::lines::{Body, is_blank};
use super::options::TableOptions;
use super::row::Row;

/// The bytes that one thread splits in one go. Their rows take several times as many.
const CHUNK: usize = 256 << 10;

/// The rows of a text: every line that is not blank.
#[derive(Debug)]
pub(super) struct Rows<'a> {
    blob: Blob<'a>,
    /// Other threads split the lines that are UTF-8 and have no quotes. The others get no cells.
    lines: LinesAhead<Body<'a>, Row>,
    delimiter: u8,
    glance: Glance,
    quoted: csv_core::Reader,
    row: Row,
}

impl<'a> Rows<'a> {
    pub fn new(
        blob: &Blob<'a>,
        options: &TableOptions,
        delimiter: u8,
        skipped_lines: u64,
        glance: Glance,
    ) -> Result<Self> {
        let glance = glance.allowed_by(options);
        let split_ahead = move |line: &[u8], row: &mut Row| {
            row.restart(line);
            if let Ok(text) = str::from_utf8(line)
                && !has_quote(line)
            {
                row.add_cells(text, delimiter);
                row.complete(delimiter, glance);
            }
        };

        let lines = Lines::new(blob.reader().text(options.charset));
        Ok(Self {
            blob: blob.clone(),
            lines: LinesAhead::new(Body::new(lines, skipped_lines, options)?, CHUNK, split_ahead),
            delimiter,
            glance,
            quoted: ReaderBuilder::new().delimiter(delimiter).build(),
            row: Row::default(),
        })
    }

    pub fn row(&self) -> &Row {
        &self.row
    }

    /// At the end, the number of the text's lines.
    pub fn lines_read(&self) -> u64 {
        self.lines.source().lines_read()
    }

    /// Moves to the next row, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        while self.lines.advance()? {
            let line = current(&self.lines);
            let has_only_tabs = self.delimiter == b'\t' && line.contains(&b'\t');
            if !is_blank(line) || has_only_tabs {
                self.take_row()?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn line_number(&self) -> u64 {
        self.lines.current().map_or(0, |line| line.number)
    }

    fn take_row(&mut self) -> Result<()> {
        self.lines.swap_parsed(&mut self.row);
        self.row.line = self.line_number();

        if self.row.len() == 0 {
            if has_quote(current(&self.lines)) {
                self.split_quoted()?;
            } else {
                self.split_plain()?;
            }
            self.row.complete(self.delimiter, self.glance);
        }
        self.row.last_line = self.line_number();
        Ok(())
    }

    fn split_plain(&mut self) -> Result<()> {
        let text = self.decode(current(&self.lines))?;
        self.row.add_cells(&text, self.delimiter);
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
            let cell = self.decode(&text[start..end])?;
            self.row.add_cell(&cell);
            start = end;
        }
        Ok(())
    }

    /// Adds the current line's text and the ends of its cells, and says whether the row is whole.
    fn unquote_line(&mut self, text: &mut Vec<u8>, ends: &mut Vec<usize>) -> bool {
        let line = [current(&self.lines), b"\n"].concat();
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

    /// A comment may be in any encoding.
    fn decode<'b>(&self, bytes: &'b [u8]) -> Result<Cow<'b, str>> {
        match str::from_utf8(bytes) {
            Ok(text) => Ok(text.into()),
            Err(_) if self.row.looks_like_comment => Ok(String::from_utf8_lossy(bytes)),
            Err(_) => Err(Error::new(Code::Encoding, "the text is not UTF-8")
                .with_hint(Hint::new(Setting::Encoding, "names another, such as windows-1252"))
                .at(&self.blob.place().at_line(self.row.line))),
        }
    }
}

fn current<'l>(lines: &'l LinesAhead<Body<'_>, Row>) -> &'l [u8] {
    lines.current().map_or(&[], |line| line.text)
}

fn has_quote(line: &[u8]) -> bool {
    memchr::memchr(b'"', line).is_some()
}
