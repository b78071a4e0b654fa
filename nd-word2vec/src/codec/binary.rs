//! The binary of word2vec, with any number of newlines after each vector.

use std::io::{BufRead, Read};

use nd_core::{Code, Error, Limit, Place, Result};
use nd_io::Reader;

use super::{Header, RawRow, Rows};

const MAX_HEADER: u64 = 100;

pub(crate) struct Binary<'a> {
    reader: Reader<'a>,
    header: Header,
    row_start: u64,
    skips_values: bool,
}

impl<'a> Binary<'a> {
    pub fn open(mut reader: Reader<'a>) -> Result<Self> {
        let mut line = Vec::new();
        Read::take(&mut reader, MAX_HEADER).read_until(b'\n', &mut line)?;
        let Some(header) = Header::parse(line.trim_ascii()) else {
            let message = "expected a header with the number of words and their dimensions";
            return Err(Error::new(Code::Structure, message).at(&reader.origin().at_line(1)));
        };
        Ok(Self { reader, header, row_start: 0, skips_values: false })
    }

    /// Gives only each vector's offset.
    #[cfg(feature = "mmap")]
    pub fn skipping_values(self) -> Self {
        Self { skips_values: true, ..self }
    }

    /// Says whether there was one, and not the end of the file.
    fn read_word(&mut self, word: &mut Vec<u8>) -> Result<bool> {
        word.clear();
        let longest = self.reader.cx().limits().get(Limit::Text);
        Read::take(&mut self.reader, longest).read_until(b' ', word)?;
        if word.pop_if(|byte| *byte == b' ').is_some() {
            return Ok(true);
        }
        if word.trim_ascii().is_empty() {
            return Ok(false);
        }
        Err(self.reader.error(Code::Truncated, "the file ends inside a word"))
    }

    fn read_vector(&mut self, vector: &mut Vec<f32>) -> Result<()> {
        let len = (self.header.dimensions as u64).saturating_mul(4);
        let reader = &mut self.reader;
        vector.clear();
        if self.skips_values {
            reader.skip(len, "a vector")?;
        } else if let Some(bytes) = reader.fill_buf()?.get(..len as usize) {
            vector.extend(decode(bytes));
            reader.consume(len as usize);
        } else {
            vector.extend(decode(&reader.bytes(len, "a vector")?));
        }
        Ok(())
    }
}

impl Rows for Binary<'_> {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        while self.reader.peek(1)? == b"\n" {
            self.reader.consume(1);
        }
        self.row_start = self.reader.offset();
        if !self.read_word(&mut row.word)? {
            return Ok(false);
        }

        row.offset = self.reader.offset();
        self.read_vector(&mut row.vector)?;
        Ok(true)
    }

    fn place(&self) -> Place {
        self.reader.origin().at_offset(self.row_start)
    }

    fn header(&self) -> Option<Header> {
        Some(self.header)
    }

    fn room(&self, _: usize) -> usize {
        let size = self.reader.remaining().map_or(0, |left| left + self.reader.offset());
        size as usize / self.header.dimensions.saturating_mul(4).saturating_add(2)
    }

    fn is_cut(&self, rows: usize) -> bool {
        rows < self.header.words
    }
}

pub(crate) fn decode(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes)
}
