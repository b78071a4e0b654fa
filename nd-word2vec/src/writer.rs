//! Writing one word at a time.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Write;

use nd_core::internal::counted;
use nd_core::{Code, Error, Hint, Result, Setting};
use nd_io::{Findings, java};

use crate::fields::push_widened;
use crate::spelling::{BASE64_PREFIX, escape, looks_escaped};
use crate::{Format, SaveOptions};

/// Writes a [flat](Format::is_flat) format row by row. Each row is one write, so buffer the stream.
///
/// ```
/// use nd_word2vec::{Format, RowWriter, SaveOptions};
///
/// let mut text = Vec::new();
/// let mut writer = RowWriter::new(&mut text, Format::Word2VecText, (1, 2))?;
/// writer.push("day", &[0.1, -2.0])?;
/// writer.finish()?;
/// assert_eq!(text, b"1 2\nday 0.1 -2.0\n");
/// # Ok::<(), nd_word2vec::Error>(())
/// ```
#[derive(Debug)]
pub struct RowWriter<W> {
    stream: W,
    format: Format,
    rows: usize,
    dimensions: usize,
    escapes: bool,
    line: Vec<u8>,
    written: usize,
    escaped: usize,
    /// What a binary file has so far that an escaped word could coincide with.
    prefixed: HashSet<String>,
}

impl<W: Write> RowWriter<W> {
    /// Writes the header. `shape` is the number of words and the length of their vectors.
    ///
    /// # Errors
    ///
    /// If the format is not flat, the vectors have no length, or the stream fails.
    pub fn new(stream: W, format: Format, shape: (usize, usize)) -> Result<Self> {
        Self::new_with(stream, format, shape, &SaveOptions::new())
    }

    /// Like [`RowWriter::new`], with options.
    ///
    /// # Errors
    ///
    /// As for [`RowWriter::new`].
    pub fn new_with(
        mut stream: W,
        format: Format,
        shape: (usize, usize),
        options: &SaveOptions,
    ) -> Result<Self> {
        let (rows, dimensions) = shape;
        if dimensions == 0 && rows > 0 {
            return Err(no_vectors());
        }
        match format {
            Format::Word2VecBinary | Format::Word2VecText => {
                writeln!(stream, "{rows} {dimensions}")?
            }
            Format::Dl4jTable => writeln!(stream, "{rows} {dimensions} 0")?,
            Format::Glove => {}
            _ => {
                let message = format!("{format:?} cannot be written row by row");
                return Err(Error::new(Code::Argument, message));
            }
        }

        Ok(Self {
            stream,
            format,
            rows,
            dimensions,
            escapes: options.escapes,
            line: Vec::new(),
            written: 0,
            escaped: 0,
            prefixed: HashSet::new(),
        })
    }

    /// Writes one row.
    ///
    /// # Errors
    ///
    /// If the format cannot hold the word, the vector has another length, or the stream fails.
    pub fn push(&mut self, word: &str, vector: &[f32]) -> Result<()> {
        if vector.len() != self.dimensions || word.is_empty() {
            let values = counted(self.dimensions, "value");
            let message = format!("row {} needs a word and {values}", self.written + 1);
            return Err(Error::new(Code::Argument, message));
        }

        let spelling = self.spell(word)?;
        self.check_distinct(&spelling)?;
        self.line.clear();
        self.line.extend(spelling.bytes());
        self.push_values(vector);
        self.line.push(b'\n');

        self.written += 1;
        Ok(self.stream.write_all(&self.line)?)
    }

    /// Gives back the stream.
    ///
    /// # Errors
    ///
    /// If the number of rows is not the one in the header.
    pub fn finish(self) -> Result<W> {
        if self.written != self.rows {
            let announced = counted(self.rows, "row");
            let message = format!("{announced} were announced, but {} came", self.written);
            return Err(Error::new(Code::Argument, message));
        }
        Ok(self.stream)
    }

    /// Finishes, and tells of the words that were escaped.
    pub(crate) fn finish_and_report(self, findings: &Findings) -> Result<()> {
        let change = format!("wrote {} as B64: and Base64", counted(self.escaped, "word"));
        if self.escaped > 0 && self.format == Format::Word2VecBinary {
            let message = format!(
                "{change}; this is one-way, as no reader decodes the words of a binary file"
            );
            findings.caution(Code::Lossy, message);
        } else if self.escaped > 0 {
            findings.changed(format!("{change}, which nd and DL4J decode, but gensim does not"));
        }
        self.finish().map(drop)
    }

    fn spell<'w>(&mut self, word: &'w str) -> Result<Cow<'w, str>> {
        if self.format == Format::Dl4jTable {
            return Ok(escape(word).into());
        }
        if self.holds(word) {
            return Ok(word.into());
        }
        if !self.escapes {
            let message =
                format!("this format cannot hold the word {word:?} of row {}", self.written + 1);
            let hint = Hint::new(Setting::Escape, "writes it in Base64");
            return Err(Error::new(Code::Unsupported, message).with_hint(hint));
        }
        self.escaped += 1;
        Ok(escape(word).into())
    }

    /// Whether the word would be read back as it is.
    fn holds(&self, word: &str) -> bool {
        match self.format {
            Format::Word2VecBinary => !word.contains([' ', '\n']),
            // Only a header tells a tab within a word from one after it.
            Format::Word2VecText => !word.contains([' ', '\r', '\n']) && !looks_escaped(word),
            _ => !word.contains([' ', '\t', '\r', '\n']) && !looks_escaped(word),
        }
    }

    /// A binary file's words are literal, so one may be just what another is escaped to.
    fn check_distinct(&mut self, spelling: &str) -> Result<()> {
        let may_coincide = self.escapes
            && self.format == Format::Word2VecBinary
            && spelling.starts_with(BASE64_PREFIX);
        if may_coincide && !self.prefixed.insert(spelling.to_owned()) {
            let message = format!(
                "row {} would repeat the word {spelling:?}, which is both a word and the Base64 of another; text and DL4J's zips can hold both",
                self.written + 1
            );
            return Err(Error::new(Code::Unsupported, message));
        }
        Ok(())
    }

    fn push_values(&mut self, vector: &[f32]) {
        match self.format {
            Format::Word2VecBinary => {
                self.line.push(b' ');
                self.line.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
            }
            Format::Dl4jTable => push_widened(&mut self.line, vector),
            _ => {
                for &value in vector {
                    self.line.push(b' ');
                    java::push_number(&mut self.line, value);
                }
            }
        }
    }
}

pub(crate) fn no_vectors() -> Error {
    Error::new(Code::Unsupported, "there are words here, but no vectors to write")
}
