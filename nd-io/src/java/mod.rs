//! Java's own encodings.

mod utf;

pub use self::utf::{encode_utf, read_utf};
