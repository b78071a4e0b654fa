//! The lines of a text, less those to skip at its top and at its end.

use std::collections::VecDeque;

use nd_core::Result;
use nd_io::{LineSource, Lines};

use super::options::TableOptions;

/// Reads ahead by the length of the footer, so it needs only one pass.
#[derive(Debug)]
pub(super) struct Body<'a> {
    lines: Lines<'a>,
    footer_len: u64,
    /// The lines of the whole text that came before these.
    lines_before: u64,
    /// The number of the current line.
    number: u64,
    /// With a footer, the current line and those that have been read after it.
    held: VecDeque<Vec<u8>>,
    /// The last line so far that is not blank. The footer is counted back from it.
    last_filled: u64,
}

impl<'a> Body<'a> {
    pub fn new(mut lines: Lines<'a>, top_len: u64, options: &TableOptions) -> Result<Self> {
        while lines.number() < top_len && lines.advance()? {}
        let number = lines.number();
        Ok(Self {
            lines,
            footer_len: options.skip_footer,
            lines_before: options.lines_before,
            number,
            held: VecDeque::new(),
            last_filled: 0,
        })
    }

    /// How many lines have been read. At the end, that is all of the text's.
    pub fn lines_read(&self) -> u64 {
        self.lines_before + self.lines.number()
    }

    fn current(&self) -> &[u8] {
        self.held.front().map_or(self.lines.current(), Vec::as_slice)
    }

    /// Moves to the next line, and says whether there is one.
    fn advance(&mut self) -> Result<bool> {
        self.number += 1;
        if self.footer_len == 0 {
            return self.lines.advance();
        }

        self.held.pop_front();
        while self.last_filled < self.number.saturating_add(self.footer_len) {
            if !self.lines.advance()? {
                return Ok(false);
            }
            if !is_blank(self.lines.current()) {
                self.last_filled = self.lines.number();
            }
            self.held.push_back(self.lines.current().to_vec());
        }
        Ok(true)
    }
}

impl LineSource for Body<'_> {
    fn next_line(&mut self) -> Result<Option<(u64, &[u8])>> {
        Ok(self.advance()?.then(|| (self.lines_before + self.number, self.current())))
    }
}

/// DOS ends a text with the byte 1A.
pub(super) fn is_blank(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), b"" | b"\x1A")
}
