//! Aeron's `NDArrayMessage`: a [`binary_serde`] array, a time, and a place in some larger array.
//!
//! A new message stands for a whole array, and has the time 0.

use byteorder::LE;
use nd_core::{Code, Error, Result};
use nd_io::{Reader, Source, Tensor, TensorInfo, Writer};

use crate::binary_serde;
use crate::nd4j::parser::forward_to;

crate::verbs::reading_verbs!("aeron", delimited open);
crate::verbs::writing_verbs!(encode);

const WHOLE_MESSAGE: [u8; 4] = 1_i32.to_le_bytes();
const CHUNK: [u8; 4] = 0_i32.to_le_bytes();
/// The index, and the only dimension, of a message that is no update to a larger array.
const WHOLE_ARRAY: i32 = -1;
const WHAT: &str = "the Aeron message";

pub(crate) fn has_magic(head: &[u8]) -> bool {
    head.strip_prefix(&WHOLE_MESSAGE).is_some_and(binary_serde::has_magic)
}

pub(crate) struct Parser<'a> {
    array: binary_serde::Parser<'a>,
    has_ended: bool,
}

pub(crate) fn open(mut reader: Reader<'_>) -> Result<Parser<'_>> {
    reader.field(|reader| match reader.array(WHAT)? {
        WHOLE_MESSAGE => Ok(()),
        CHUNK => Err(Error::new(
            Code::Unsupported,
            "this is one chunk of an Aeron message; join the chunks first",
        )),
        _ => Err(Error::new(
            Code::UnknownFormat,
            "expected an Aeron message, which starts with the number 1",
        )),
    })?;
    Ok(Parser { array: binary_serde::open(reader)?, has_ended: false })
}

impl Source for Parser<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let info = self.array.next()?;
        if info.is_none() && !std::mem::replace(&mut self.has_ended, true) {
            let reader = self.array.records.between()?;
            let (_time, index) = (reader.i64::<LE>(WHAT)?, reader.i64::<LE>(WHAT)?);
            if index != i64::from(WHOLE_ARRAY) {
                reader.warn(Code::Lossy, format!("the message updates slice {index} of a larger array; only its values are read"));
            }
            let dimensions = reader.u32::<LE>(WHAT)?;
            reader.skip(4 * u64::from(dimensions), WHAT)?;
        }
        Ok(info)
    }

    forward_to!(array);
}

pub(crate) fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    binary_serde::encode_after(out, &WHOLE_MESSAGE, tensor)?;
    out.put([0, i64::from(WHOLE_ARRAY)].map(i64::to_le_bytes).concat())?;
    out.put([1, WHOLE_ARRAY].map(i32::to_le_bytes).concat())
}
