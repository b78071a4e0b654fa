//! Writing one word at a time.

use std::io::Write;

use nd_core::internal::counted;
use nd_core::{Code, Error, Result};
use nd_io::java;

use crate::codec::text::push_widened;
use crate::word::{BASE64_PREFIX, SPACE, escape};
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
    shape: (usize, usize),
    escapes: bool,
    line: Vec<u8>,
    written: usize,
    escaped: usize,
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
        let (words, dimensions) = shape;
        match format {
            _ if dimensions == 0 && words > 0 => return Err(no_vectors()),
            Format::Word2VecBinary | Format::Word2VecText => {
                writeln!(stream, "{words} {dimensions}")?
            }
            Format::Dl4jTable => writeln!(stream, "{words} {dimensions} 0")?,
            Format::Glove => {}
            _ => {
                return Err(Error::new(
                    Code::Argument,
                    format!("{format:?} cannot be written row by row"),
                ));
            }
        }
        Ok(Self {
            stream,
            format,
            shape,
            escapes: options.escapes,
            line: Vec::new(),
            written: 0,
            escaped: 0,
        })
    }

    /// Writes one row.
    ///
    /// # Errors
    ///
    /// If the format cannot hold the word, the vector has another length, or the stream fails.
    pub fn push(&mut self, word: &str, vector: &[f32]) -> Result<()> {
        if vector.len() != self.shape.1 || word.is_empty() {
            let message = format!(
                "row {} needs a word and {}",
                self.written + 1,
                counted(self.shape.1, "value")
            );
            return Err(Error::new(Code::Argument, message));
        }
        let is_held = self.holds(word);
        if !is_held && !self.escapes {
            let message = format!(
                "this format cannot hold the word {word:?} of row {}; --escape writes it in Base64",
                self.written + 1
            );
            return Err(Error::new(Code::Unsupported, message));
        }
        let line = &mut self.line;
        line.clear();
        if is_held && self.format != Format::Dl4jTable {
            line.extend(word.bytes());
        } else {
            line.extend(escape(word).bytes());
        }
        match self.format {
            Format::Word2VecBinary => {
                line.push(b' ');
                line.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
            }
            Format::Dl4jTable => push_widened(line, vector),
            _ => vector.iter().for_each(|&value| {
                line.push(b' ');
                java::push_number(line, value);
            }),
        }
        line.push(b'\n');
        (self.written, self.escaped) = (self.written + 1, self.escaped + usize::from(!is_held));
        Ok(self.stream.write_all(line)?)
    }

    /// How many words have been escaped because the format could not hold them.
    #[doc(hidden)]
    pub fn escaped(&self) -> usize {
        self.escaped
    }

    /// Gives back the stream.
    ///
    /// # Errors
    ///
    /// If the number of rows is not the one in the header.
    pub fn finish(self) -> Result<W> {
        if self.written != self.shape.0 {
            let message = format!(
                "{} were announced, but {} came",
                counted(self.shape.0, "row"),
                self.written
            );
            return Err(Error::new(Code::Argument, message));
        }
        Ok(self.stream)
    }

    /// Whether the word would be read back as it is.
    fn holds(&self, word: &str) -> bool {
        match self.format {
            Format::Dl4jTable => true,
            Format::Word2VecBinary => !word.contains([' ', '\n']),
            _ => {
                !word.contains([' ', '\t', '\r', '\n'])
                    && !word.starts_with(BASE64_PREFIX)
                    && !word.contains(SPACE)
            }
        }
    }
}

pub(crate) fn no_vectors() -> Error {
    Error::new(Code::Unsupported, "there are words here, but no vectors to write")
}
