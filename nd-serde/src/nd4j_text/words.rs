//! Splitting the text into words, wherever brackets and line breaks fall.

use std::io::BufRead;

use nd_core::{Code, Error, Place, Result};
use nd_io::{Blob, Reader};

/// Longer than any number or key.
const MAX_WORD: usize = 1 << 10;

/// What a comma between two digits is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TightComma {
    Separates,
    /// As in `1,234.50`.
    IsPartOfNumber,
}

pub(super) struct Words<'a> {
    text: Reader<'a>,
    line: u64,
    word: Vec<u8>,
    tight_comma: TightComma,
    has_tight_commas: bool,
}

impl<'a> Words<'a> {
    pub fn new(blob: &Blob<'a>) -> Self {
        Self {
            text: blob.reader().text(None),
            line: 1,
            word: Vec::new(),
            tight_comma: TightComma::Separates,
            has_tight_commas: false,
        }
    }

    /// Ends the header, in which every comma separates.
    pub fn begin_values(&mut self, tight_comma: TightComma) {
        self.tight_comma = tight_comma;
        self.has_tight_commas = false;
    }

    /// Whether the values so far had a comma between two digits.
    pub fn has_tight_commas(&self) -> bool {
        self.has_tight_commas
    }

    pub fn here(&self) -> Place {
        self.text.origin().at_line(self.line)
    }

    pub fn error(&self, code: Code, message: impl Into<String>) -> Error {
        Error::new(code, message).at(&self.here())
    }

    /// The next word; the text may not end before its closing brace, which is a word too.
    pub fn next(&mut self) -> Result<&str> {
        self.word.clear();
        while let [byte, ref rest @ ..] = *self.text.peek(2)? {
            let following = rest.first().copied();
            let separates = self.separates(byte, following);
            if (separates || byte == b'}') && !self.word.is_empty() {
                break;
            }

            self.text.consume(1);
            if byte == b'\n' || (byte == b'\r' && following != Some(b'\n')) {
                self.line += 1;
            }
            if !separates {
                self.word.push(byte);
            }
            if byte == b'}' || self.word.len() > MAX_WORD {
                break;
            }
        }

        if self.word.is_empty() {
            return Err(self.error(Code::Truncated, "the text ends before its closing brace"));
        }
        str::from_utf8(&self.word).map_err(|_| self.error(Code::Encoding, "the text is not UTF-8"))
    }

    /// Whether a byte stands between words. Takes note of a comma between two digits.
    fn separates(&mut self, byte: u8, following: Option<u8>) -> bool {
        // A comma after an exponent can only end the number.
        let is_tight_comma = byte == b','
            && !self.word.contains(&b'E')
            && self.word.last().is_some_and(u8::is_ascii_digit)
            && following.is_some_and(|next| next.is_ascii_digit());
        if is_tight_comma {
            self.has_tight_commas = true;
            return self.tight_comma == TightComma::Separates;
        }
        byte.is_ascii_whitespace() || b"{[],;:\"".contains(&byte)
    }

    /// Warns if anything but space follows.
    pub fn finish(&mut self) -> Result<()> {
        while self.text.peek(1)?.first().is_some_and(u8::is_ascii_whitespace) {
            self.text.consume(1);
        }
        self.text.finish()
    }
}
