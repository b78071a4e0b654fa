//! The form of up to 0.4-rc3.10, which despite its name is binary.

use byteorder::BE;
use nd_core::internal::Buffer;
use nd_core::{Code, Error, Limit, Release, ReleaseRange, Result};
use nd_io::java::read_utf;
use nd_io::{Loaded, Reader};

use crate::internal::ARRAY;
use crate::nd4j::buffer::{read_count, read_word};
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
    let (rank, _order) = (read_count(reader, false, "the rank")?, reader.u16::<BE>(WHAT)?);
    reader.cx().limits().check(Limit::Rank, rank as u64, "the rank")?;
    let words =
        (0..2 * rank).map(|_| read_word(reader, false, WHAT)).collect::<Result<Vec<_>>>()?;
    let (layout, offset) =
        (strided_layout(&words[..rank], &words[rank..])?, read_count(reader, false, "the offset")?);
    let mut values = Vec::new();
    while !reader.at_end()? {
        values.push(reader.field(|reader| {
            let text = read_utf(reader, "a value")?;
            read_utf(reader, "a line end")?;
            text.parse::<f64>()
                .map_err(|_| Error::new(Code::Value, format!("{text:?} is no number")))
        })?);
    }
    values.drain(..offset.min(values.len()));
    let array = layout.array(Buffer::new(values)).map_err(|error| error.at(&reader.here()))?;
    Ok(Loaded::new([(ARRAY.to_owned(), array)], Some(ReleaseRange::until(Release::V0_5_0))))
}
