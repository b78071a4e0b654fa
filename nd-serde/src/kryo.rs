//! An [`nd4j`](crate::nd4j) record behind Kryo's markers.
//!
//! Reading takes what `writeObject` and `writeClassAndObject` put first. Writing gives the form
//! for `readObject`, whose bytes are also those of a data set that has only features.

use nd_core::{Code, Release, Result};
use nd_io::{Reader, Tensor, Writer};

use crate::codec::ArrayCodec;
use crate::nd4j::buffer::Mode;
use crate::nd4j::encode::Encoding;
use crate::nd4j::parser::Records;
use crate::target::require_release;

crate::verbs::reading_verbs!("kryo", delimited open);
crate::verbs::writing_verbs!(encode);

impl ArrayCodec {
    /// A record behind Kryo's markers.
    pub const KRYO: Self = Self { has_magic, open: OPEN, encode };
}

/// Kryo's mark for an object that is not null and has not been written before.
const NEW_OBJECT: u8 = 1;
/// Room for the name of an unregistered class.
const MAX_MARKERS: usize = 128;
/// Enough for the longest mode, and less than any record.
const MODE_LEN: usize = 18;

/// Recognises only markers that name a class, since the lone one is also a data set's flag.
fn has_magic(head: &[u8]) -> bool {
    let is_class =
        |markers: &[u8]| matches!(markers, [2..0x80] | [0x80..=0xFF, 1..0x80] | [1, 0, ..]);
    (1..MAX_MARKERS.min(head.len())).any(|end| {
        head[end] == NEW_OBJECT && is_class(&head[..end]) && Mode::starts(&head[end + 1..])
    })
}

fn open(mut reader: Reader<'_>) -> Result<Records<'_>> {
    for _ in 0..MAX_MARKERS {
        if Mode::starts(reader.peek(MODE_LEN)?) {
            return Ok(Records::new(reader));
        }
        reader.u8("Kryo's markers")?;
    }
    Err(reader.error(Code::UnknownFormat, "expected an ND4J array after Kryo's markers"))
}

fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    require_release(out, "Kryo's form", Release::Rc3_10)?;
    out.put([NEW_OBJECT])?;
    Encoding::default().write(out, tensor)
}
