//! The strings of `DataOutput.writeUTF`: a 16-bit length, then modified UTF-8.

use byteorder::BE;
use nd_core::{Code, Error, Result};
use simd_cesu8::mutf8;

use crate::Reader;

/// Reads one string.
pub fn read_utf(reader: &mut Reader<'_>, what: &str) -> Result<String> {
    reader.field(|reader| {
        let len = reader.u16::<BE>(what)?;
        let bytes = reader.bytes(len.into(), what)?;
        match mutf8::decode_strict(&bytes) {
            Ok(text) => Ok(text.into_owned()),
            Err(_) => Err(Error::new(Code::Structure, format!("{what} is not text"))),
        }
    })
}

/// The bytes of one string, its length included.
pub fn encode_utf(text: &str) -> Result<Vec<u8>> {
    let bytes = mutf8::encode(text);
    let Ok(len) = u16::try_from(bytes.len()) else {
        let message =
            format!("a text of {} bytes is too long for a Java string record", bytes.len());
        return Err(Error::new(Code::Unsupported, message));
    };
    Ok([&len.to_be_bytes(), &*bytes].concat())
}
