//! The text of `Nd4j.writeTxt`: all three forms are read, and the current one is written.
//!
//! No form stores the element type. Floats are read as `float64`, which holds them exactly; an
//! array of plain integers is `int64`, and one of `true` and `false` is `bool`.

mod before_2016;
mod encode;
mod parser;
mod words;

use nd_core::Result;
use nd_io::{Blob, Source};

use self::encode::encode;
use self::parser::Parser;
use crate::codec::ArrayCodec;

crate::verbs::reading_verbs!("nd4j-text", whole open);
crate::verbs::writing_verbs!(encode);

impl ArrayCodec {
    /// The text of `Nd4j.writeTxt`.
    pub const ND4J_TEXT: Self = Self { has_magic, open, encode };
}

/// Takes the start of a file that has been decoded as text.
fn has_magic(text: &[u8]) -> bool {
    match text.trim_ascii_start().strip_prefix(b"{") {
        Some(fields) => fields.trim_ascii_start().starts_with(b"\"filefrom"),
        None => before_2016::has_magic(text),
    }
}

fn open<'a>(blob: &Blob<'a>) -> Result<Box<dyn Source + 'a>> {
    if before_2016::has_magic(&blob.head(before_2016::MAGIC_LEN)?) {
        return Ok(Box::new(before_2016::read(&mut blob.reader())?));
    }
    Ok(Box::new(Parser::open(blob)?))
}
