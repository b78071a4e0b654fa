//! Bytes as text: decoding, and lines.

use std::borrow::Cow;
use std::io::BufRead;
use std::str::FromStr;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use nd_core::{Code, Error, Hint, Limit, Place, Result, Setting};

use crate::{Context, Reader};

/// A text encoding, parsed from a label such as `windows-1252`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Charset(&'static Encoding);

impl FromStr for Charset {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
            let message = format!(
                "unknown encoding {label:?}; examples are utf-8, utf-16le and windows-1252"
            );
            return Err(Error::new(Code::Argument, message));
        };
        Ok(Self(encoding))
    }
}

impl Charset {
    /// The encoding that text has unless something names another.
    pub const UTF_8: Self = Self(encoding_rs::UTF_8);

    /// The text, in this encoding or the one that a byte order mark names.
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>> {
        let (text, encoding, is_malformed) = self.0.decode(bytes);
        if is_malformed {
            let error = Error::new(Code::Encoding, format!("the text is not {}", encoding.name()));
            return Err(error.with_hint(Hint::new(Setting::Encoding, "names another")));
        }
        Ok(text)
    }
}

impl Reader<'_> {
    /// Reads the rest as UTF-8, from the encoding that a byte order mark or `charset` names.
    ///
    /// With neither, the bytes pass unchanged, and whoever reads them checks them.
    #[must_use]
    pub fn text(self, charset: Option<Charset>) -> Self {
        let mut builder = DecodeReaderBytesBuilder::new();
        if let Some(charset) = charset
            && charset != Charset::UTF_8
        {
            builder.encoding(Some(charset.0));
        }
        builder.utf8_passthru(true).strip_bom(true).bom_override(true);
        self.reading_ahead().decode("text", None, |bytes| builder.build(bytes))
    }

    /// Reads to the end, within the limit on texts that are held whole.
    pub fn whole_text(&mut self, what: &str) -> Result<Vec<u8>> {
        let limits = *self.cx().limits();
        let bytes = self.up_to(limits.get(Limit::Text).saturating_add(1))?;
        limits
            .check(Limit::Text, bytes.len() as u64, &format!("the size of {what}"))
            .map_err(|error| error.at(self.origin()))?;
        Ok(bytes)
    }
}

/// The lines of a text, which may end in LF, CR LF or CR.
#[derive(Debug)]
pub struct Lines<'a> {
    reader: Reader<'a>,
    line: Vec<u8>,
    number: u64,
    returns: Returns,
}

/// What a CR means that no LF follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Returns {
    EndLines,
    AreText,
    /// They end lines if the first line ends with one.
    Undecided,
}

impl<'a> Lines<'a> {
    /// Starts before the first line.
    pub fn new(reader: Reader<'a>) -> Self {
        Self { reader, line: Vec::new(), number: 0, returns: Returns::EndLines }
    }

    /// Takes a lone CR within a line for text, unless the first line ends with one.
    #[must_use]
    pub fn keeping_stray_returns(self) -> Self {
        Self { returns: Returns::Undecided, ..self }
    }

    /// The number of the current line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The file and the current line.
    pub fn here(&self) -> Place {
        self.reader.origin().at_line(self.number)
    }

    /// The operation that the text is read for.
    pub fn cx(&self) -> &Context {
        self.reader.cx()
    }

    /// The current line, without its end.
    pub fn current(&self) -> &[u8] {
        &self.line
    }

    /// Moves to the next line, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.line.clear();
        if self.reader.at_end()? {
            return Ok(false);
        }
        self.number += 1;

        loop {
            let available = self.reader.fill_buf()?;
            let end = match self.returns {
                Returns::AreText => memchr::memchr(b'\n', available),
                _ => memchr::memchr2(b'\n', b'\r', available),
            };
            let taken = end.unwrap_or(available.len());
            self.line.extend_from_slice(&available[..taken]);
            self.reader.consume(taken);
            self.check_length()?;

            if end.is_some() {
                self.pass_line_end()?;
            }
            if end.is_some() || taken == 0 {
                while self.line.pop_if(|byte| *byte == b'\r').is_some() {}
                return Ok(true);
            }
        }
    }

    fn check_length(&self) -> Result<()> {
        let len = self.line.len() as u64;
        let outcome = self.cx().limits().check(Limit::Text, len, "the length of a line");
        outcome.map_err(|error| error.at(&self.here()))
    }

    fn pass_line_end(&mut self) -> Result<()> {
        let mut has_line_feed = self.reader.u8("a line")? == b'\n';
        if !has_line_feed && self.reader.peek(1)? == b"\n" {
            self.reader.consume(1);
            has_line_feed = true;
        }
        if self.returns == Returns::Undecided {
            self.returns = if has_line_feed { Returns::AreText } else { Returns::EndLines };
        }
        Ok(())
    }
}
