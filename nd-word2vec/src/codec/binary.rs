//! The binary of word2vec, with or without a newline after each vector.

use std::io::{BufRead, Read};

use nd_core::{Code, Error, Limit, Place, Result};
use nd_io::Reader;

use super::text::Header;
use super::{RawRow, Rows};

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
        let header = Header::parse(line.trim_ascii()).ok_or_else(|| {
            Error::new(
                Code::Structure,
                "expected a header with the number of words and their dimensions",
            )
            .at(&reader.origin().at_line(1))
        })?;
        Ok(Self { reader, header, row_start: 0, skips_values: false })
    }

    /// Gives only each vector's offset.
    #[cfg(feature = "mmap")]
    pub fn skipping_values(self) -> Self {
        Self { skips_values: true, ..self }
    }
}

impl Rows for Binary<'_> {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        let reader = &mut self.reader;
        self.row_start = reader.offset();
        row.word.clear();
        let longest = reader.cx().limits().get(Limit::Text);
        Read::take(&mut *reader, longest).read_until(b' ', &mut row.word)?;
        if row.word.pop_if(|byte| *byte == b' ').is_none() {
            return if row.word.trim_ascii().is_empty() {
                Ok(false)
            } else {
                Err(reader.error(Code::Truncated, "the file ends inside a word"))
            };
        }
        row.offset = reader.offset();
        let len = (self.header.dimensions as u64).saturating_mul(4);
        if self.skips_values {
            reader.skip(len, "a vector")?;
        } else if let Some(bytes) = reader.fill_buf()?.get(..len as usize) {
            decode(bytes, &mut row.vector);
            reader.consume(len as usize);
        } else {
            decode(&reader.bytes(len, "a vector")?, &mut row.vector);
        }
        if reader.peek(1)? == b"\n" {
            reader.consume(1);
        }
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

pub(crate) fn decode(bytes: &[u8], vector: &mut Vec<f32>) {
    vector.clear();
    vector.extend(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
}
