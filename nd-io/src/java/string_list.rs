//! The one object stream that nd writes.

use std::collections::HashMap;

use nd_core::Result;

use super::protocol::{FIRST_HANDLE, MAGIC, flag, tag};
use super::utf::encode_utf;

/// The stream that Java writes for an `ArrayList` of string constants.
pub fn encode_string_list(strings: &[String]) -> Result<Vec<u8>> {
    const SERIAL_VERSION: u64 = 0x7881_D21D_99C7_619D;
    let size = (strings.len() as u32).to_be_bytes();
    let mut stream = [
        MAGIC,
        &[tag::OBJECT, tag::CLASS_DESCRIPTION],
        &encode_utf("java.util.ArrayList")?,
        &SERIAL_VERSION.to_be_bytes(),
        &[flag::WRITE_METHOD | flag::SERIALIZABLE, 0, 1, b'I'],
        &encode_utf("size")?,
        &[tag::END_BLOCK, tag::NULL],
        &size,
        &[tag::BLOCK, 4],
        &size,
    ]
    .concat();

    let mut handles = HashMap::new();
    for string in strings {
        // The class and the list have the first two handles.
        let next_handle = FIRST_HANDLE + 2 + handles.len() as u32;
        let handle = *handles.entry(string).or_insert(next_handle);
        if handle == next_handle {
            stream.push(tag::STRING);
            stream.extend(encode_utf(string)?);
        } else {
            stream.push(tag::REFERENCE);
            stream.extend(handle.to_be_bytes());
        }
    }
    stream.push(tag::END_BLOCK);
    Ok(stream)
}
