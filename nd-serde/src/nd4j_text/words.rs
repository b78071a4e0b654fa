//! Splitting the text into words, wherever brackets and line breaks fall.

use std::io::BufRead;

use nd_core::{Code, Error, Place, Result};
use nd_io::{Blob, Reader};

/// Longer than any number or key.
const MAX_WORD: usize = 1 << 10;

pub(super) struct Words<'a> {
    text: Reader<'a>,
    line: u64,
    word: Vec<u8>,
    /// Whether a comma between two digits is part of a number, as in `1,234.50`.
    pub keeps_commas: bool,
    /// The commas between two digits so far.
    pub tight_commas: u64,
}

impl<'a> Words<'a> {
    pub fn new(blob: &Blob<'a>, keeps_commas: bool) -> Self {
        Self {
            text: blob.reader().text(None),
            line: 1,
            word: Vec::new(),
            keeps_commas,
            tight_commas: 0,
        }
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
        loop {
            let (byte, following) = match *self.text.peek(2)? {
                [] if self.word.is_empty() => {
                    return Err(
                        self.error(Code::Truncated, "the text ends before its closing brace")
                    );
                }
                [] => break,
                [byte, ref rest @ ..] => (byte, rest.first().copied()),
            };
            // A comma after an exponent can only end the number.
            let is_tight = byte == b','
                && !self.word.contains(&b'E')
                && self.word.last().is_some_and(u8::is_ascii_digit)
                && following.is_some_and(|next| next.is_ascii_digit());
            self.tight_commas += u64::from(is_tight);
            let separates = (byte.is_ascii_whitespace() || b"{[],;:\"".contains(&byte))
                && !(is_tight && self.keeps_commas);
            if (separates || byte == b'}') && !self.word.is_empty() {
                break;
            }
            self.text.consume(1);
            self.line += u64::from(byte == b'\n' || (byte == b'\r' && following != Some(b'\n')));
            self.word.extend((!separates).then_some(byte));
            if byte == b'}' || self.word.len() > MAX_WORD {
                break;
            }
        }
        str::from_utf8(&self.word).map_err(|_| {
            Error::new(Code::Encoding, "the text is not UTF-8")
                .at(&self.text.origin().at_line(self.line))
        })
    }

    /// Warns if anything but space follows.
    pub fn finish(&mut self) -> Result<()> {
        while self.text.peek(1)?.first().is_some_and(u8::is_ascii_whitespace) {
            self.text.consume(1);
        }
        self.text.finish()
    }
}
