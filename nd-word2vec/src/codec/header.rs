//! The line of counts above the rows.

use crate::Format;
use crate::fields::{fields, parse};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub words: usize,
    pub dimensions: usize,
    /// Only DL4J writes it.
    pub documents: Option<usize>,
}

impl Header {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let counts: Vec<_> = fields(line).take(4).map(parse).collect::<Option<_>>()?;
        match counts[..] {
            [words, dimensions] => Some(Self { words, dimensions, documents: None }),
            [words, dimensions, documents] => {
                Some(Self { words, dimensions, documents: Some(documents) })
            }
            _ => None,
        }
    }

    /// Whether this is a header, and not a row of integers, given how many numbers the next row has.
    pub fn belongs_above(self, width: usize) -> bool {
        let width_as_row = 1 + usize::from(self.documents.is_some());
        self.dimensions == width || width != width_as_row
    }

    pub fn text_format(self) -> Format {
        if self.documents.is_some() { Format::Dl4jTable } else { Format::Word2VecText }
    }
}
