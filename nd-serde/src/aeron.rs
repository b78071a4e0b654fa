//! Aeron's `NDArrayMessage`: a [`binary_serde`] array, a time, and a place in some larger array.
//!
//! A new message stands for a whole array, and has the time 0.

use byteorder::LE;
use nd_core::{Code, Error, Result};
use nd_io::{Reader, Source, Tensor, TensorInfo, Writer};

use crate::binary_serde;
use crate::codec::ArrayCodec;
use crate::nd4j::parser::forward_to;

crate::verbs::reading_verbs!("aeron", delimited open);
crate::verbs::writing_verbs!(encode);

impl ArrayCodec {
    /// Aeron's `NDArrayMessage`.
    pub const AERON: Self = Self { has_magic, open: OPEN, encode };
}

const WHOLE_MESSAGE: [u8; 4] = 1_i32.to_le_bytes();
const CHUNK: [u8; 4] = 0_i32.to_le_bytes();
/// The index, and the only dimension, of a message that is no update to a larger array.
const WHOLE_ARRAY: i32 = -1;
const WHAT: &str = "the Aeron message";

fn has_magic(head: &[u8]) -> bool {
    head.strip_prefix(&WHOLE_MESSAGE).is_some_and(binary_serde::has_magic)
}

struct Parser<'a> {
    array: binary_serde::Parser<'a>,
    has_ended: bool,
}

fn open(mut reader: Reader<'_>) -> Result<Parser<'_>> {
    reader.field(read_message_type)?;
    Ok(Parser { array: binary_serde::open(reader)?, has_ended: false })
}

fn read_message_type(reader: &mut Reader<'_>) -> Result<()> {
    match reader.array(WHAT)? {
        WHOLE_MESSAGE => Ok(()),
        CHUNK => {
            let message = "this is one chunk of an Aeron message; join the chunks first";
            Err(Error::new(Code::Unsupported, message))
        }
        _ => {
            let message = "expected an Aeron message, which starts with the number 1";
            Err(Error::new(Code::UnknownFormat, message))
        }
    }
}

/// Reads what follows the array.
fn read_trailer(reader: &mut Reader<'_>) -> Result<()> {
    let _time = reader.i64::<LE>(WHAT)?;
    let index = reader.i64::<LE>(WHAT)?;
    if index != i64::from(WHOLE_ARRAY) {
        let message = format!(
            "the message updates slice {index} of a larger array; only its values are read"
        );
        reader.warn(Code::Lossy, message);
    }

    let dimensions = reader.u32::<LE>(WHAT)?;
    reader.skip(4 * u64::from(dimensions), WHAT)
}

impl Source for Parser<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let info = self.array.next()?;
        if info.is_none() && !self.has_ended {
            self.has_ended = true;
            read_trailer(self.array.records.between()?)?;
        }
        Ok(info)
    }

    forward_to!(array);
}

fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    const TIME: i64 = 0;
    const DIMENSION_COUNT: i32 = 1;

    binary_serde::encode_after(out, &WHOLE_MESSAGE, tensor)?;
    out.put(TIME.to_le_bytes())?;
    out.put(i64::from(WHOLE_ARRAY).to_le_bytes())?;
    out.put(DIMENSION_COUNT.to_le_bytes())?;
    out.put(WHOLE_ARRAY.to_le_bytes())
}
