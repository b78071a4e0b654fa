//! Writes the JSON of `NDArraySerializer`, which holds an array of any type as Base64.
//!
//! The [parent module](super) reads it. As a `serde` adapter this is
//! `#[serde(with = "nd_serde::json::base64")]`.

use nd_core::{ArrayView, Release, Result};
use nd_io::{Tensor, Writer};
use serde::Serializer;
use serde::ser::{Error, SerializeStruct};

pub use super::deserialize;
use crate::codec::ArrayCodec;
use crate::target::require_release;

crate::verbs::writing_verbs!(encode);

impl ArrayCodec {
    /// Like [`Self::JSON`], but writes the Base64 form.
    pub const JSON_BASE64: Self = Self { encode, ..Self::JSON };
}

fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    require_release(out, "arrays in JSON", Release::V0_8_0)?;
    out.put(r#"{"array":""#)?;
    crate::base64::encode_lines(out, tensor, r"\r\n")?;
    out.put(r#""}"#)
}

/// Serializes a field in the Base64 form.
///
/// # Errors
///
/// If the serializer fails.
pub fn serialize<'a, S: Serializer>(
    array: impl Into<ArrayView<'a>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut text = Vec::new();
    crate::base64::write(&mut text, array).map_err(Error::custom)?;
    let mut fields = serializer.serialize_struct("Array", 1)?;
    fields.serialize_field("array", &String::from_utf8_lossy(&text))?;
    fields.end()
}
