//! The former names of shared items, until the last of their users has moved to the new ones.

#![allow(missing_docs, clippy::pedantic)]

use nd_io::{Blob, Reader};

use crate::codec::ArrayCodec;
use crate::examples::{Arity, Examples};

pub const AERON: ArrayCodec = ArrayCodec::AERON;
pub const BASE64: ArrayCodec = ArrayCodec::BASE64;
pub const BINARY_SERDE: ArrayCodec = ArrayCodec::BINARY_SERDE;
pub const KRYO: ArrayCodec = ArrayCodec::KRYO;
pub const NPY: ArrayCodec = ArrayCodec::NPY;
#[cfg(feature = "json")]
pub const JSON: ArrayCodec = ArrayCodec::JSON;
#[cfg(feature = "json")]
pub const JSON_BASE64: ArrayCodec = ArrayCodec::JSON_BASE64;
pub const ND4J_TEXT: ArrayCodec = ArrayCodec::ND4J_TEXT;

pub fn decode_base64<'a>(blob: &Blob<'a>) -> Reader<'a> {
    ArrayCodec::decode_base64(blob)
}

impl Examples {
    pub fn arity(&self) -> Arity {
        if self.is_multi { Arity::Multi } else { Arity::Single }
    }
}
