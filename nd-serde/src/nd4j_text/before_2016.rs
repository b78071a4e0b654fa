//! The form of up to 0.4-rc3.10, which despite its name is binary.

use byteorder::BE;
use nd_core::internal::Buffer;
use nd_core::{Code, Error, Limit, Release, ReleaseRange, Result};
use nd_io::java::read_utf;
use nd_io::{Loaded, Reader};

use crate::codec::ARRAY;
use crate::nd4j::buffer::Word;
use crate::shape_info::strided_layout;

pub(super) const MAGIC_LEN: usize = 8;
const WHAT: &str = "the array's header";

pub(super) fn has_magic(head: &[u8]) -> bool {
    matches!(head, [0, b'r' | b'c', 0, 0, 0, _, 0, b'c' | b'f', ..])
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Loaded> {
    if reader.u16::<BE>(WHAT)? == u16::from(b'c') {
        return Err(Error::new(Code::Unsupported, "complex arrays are not supported"));
    }

    let rank = Word::Int.read_count(reader, "the rank")?;
    let _order = reader.u16::<BE>(WHAT)?;
    reader.cx().limits().check(Limit::Rank, rank as u64, "the rank")?;
    let shape = Word::Int.read_many(reader, rank, WHAT)?;
    let strides = Word::Int.read_many(reader, rank, WHAT)?;
    let layout = strided_layout(&shape, &strides)?;
    let offset = Word::Int.read_count(reader, "the offset")?;

    let mut values = Vec::new();
    while !reader.at_end()? {
        values.push(reader.field(read_value)?);
    }
    values.drain(..offset.min(values.len()));

    let array = layout.array(Buffer::new(values)).map_err(|error| error.at(&reader.here()))?;
    Ok(Loaded::new([(ARRAY.to_owned(), array)], Some(ReleaseRange::until(Release::V0_5_0))))
}

fn read_value(reader: &mut Reader<'_>) -> Result<f64> {
    let text = read_utf(reader, "a value")?;
    read_utf(reader, "a line end")?;
    text.parse().map_err(|_| Error::new(Code::Value, format!("{text:?} is no number")))
}
