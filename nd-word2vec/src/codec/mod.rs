//! The parsers and encoders of the formats that are not zips.

pub(crate) mod binary;
mod decimal;
pub(crate) mod element;
pub(crate) mod full_model;
mod header;
pub(crate) mod memory;
pub(crate) mod number_lines;
pub(crate) mod sequence_text;
pub(crate) mod text;

use nd_core::{Place, Result};

pub(crate) use self::header::Header;
use crate::word::Training;

/// A row as its file has it, before its word is checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct RawRow {
    pub word: Vec<u8>,
    pub vector: Vec<f32>,
    pub is_label: bool,
    pub training: Option<Box<Training>>,
    /// Where a binary file has the vector.
    pub offset: u64,
}

/// A format's one parser.
pub(crate) trait Rows {
    /// Reads the next row into `row`, which is the same on every call. Says whether there was one.
    fn next(&mut self, row: &mut RawRow) -> Result<bool>;

    /// Where the last row was.
    fn place(&self) -> Place;

    /// What the file's header claims.
    fn header(&self) -> Option<Header> {
        None
    }

    /// At most how many rows of this width fit into the file, or 0 if its size is not known.
    fn room(&self, _dimensions: usize) -> usize {
        0
    }

    /// Whether a word so far had bare spaces in it, which the format does not provide for.
    fn has_spaced_words(&self) -> bool {
        false
    }

    /// Whether an end after this many rows shows that the file was cut.
    fn is_cut(&self, _rows: usize) -> bool {
        false
    }
}
