//! The parsers and encoders, for the other nd crates. None of it is public API.

pub use crate::nd4j::encode::Encoding;
pub use crate::nd4j::header::has_magic as has_nd4j_magic;
pub use crate::nd4j::parser::Records;

/// The name of the tensor in a file that holds one array.
pub const ARRAY: &str = "array";
