//! What a format that holds one array offers to the crate that chooses among formats.

use nd_core::Result;
use nd_io::{Blob, Source, Tensor, Writer};

/// The name of the tensor in a file that holds one array.
pub const ARRAY: &str = "array";

/// Starts a format's parser on a file.
pub type Open = for<'a> fn(&Blob<'a>) -> Result<Box<dyn Source + 'a>>;

/// A format that holds one array. The module of each format adds its own constant to this type.
#[derive(Debug)]
pub struct ArrayCodec {
    /// Whether a file's first kilobyte looks like the format. A text format gets it decoded.
    pub has_magic: fn(&[u8]) -> bool,
    /// Starts the parser.
    pub open: Open,
    /// Writes one array.
    pub encode: fn(&mut Writer<'_>, Tensor<'_>) -> Result<()>,
}
