//! The parsers and encoders, for the other nd crates. None of it is public API.

#![allow(missing_docs, clippy::missing_errors_doc)]

use nd_core::Result;
use nd_io::zip::{Archive, Entry, Packing};
use nd_io::{Blob, Source, Tensor, Tensors, Writer};

#[cfg(feature = "csv")]
pub use crate::csv::{arriving::ArrivingTable, table::Table};
pub use crate::examples::{
    Examples, ExamplesSource, Extras, Flavor, Joined, Mask, Part, Role, Side, encode_tensors,
    recognize,
};
pub use crate::folder::outline::BatchOutline;
#[cfg(any(feature = "json", feature = "safetensors"))]
pub use crate::json_text::{check as check_json, explain as explain_json};
pub use crate::nd4j::encode::Encoding;
pub use crate::nd4j::header::has_magic as has_nd4j_magic;
pub use crate::nd4j::parser::{Records, Sequence};
pub use crate::shape_info::ShapeInfo;

/// The name of the tensor in a file that holds one array.
pub const ARRAY: &str = "array";

/// The texts beside the tensors of safetensors.
pub type Metadata = std::collections::BTreeMap<String, String>;

pub type Open = for<'a> fn(&Blob<'a>) -> Result<Box<dyn Source + 'a>>;

/// A format that holds one array.
#[derive(Debug)]
pub struct ArrayCodec {
    /// Takes a file's first kilobyte; for a text format, after decoding.
    pub has_magic: fn(&[u8]) -> bool,
    pub open: Open,
    pub encode: fn(&mut Writer<'_>, Tensor<'_>) -> Result<()>,
}

macro_rules! codec {
    ($format:ident, |$blob:ident| $input:expr) => {
        ArrayCodec {
            has_magic: crate::$format::has_magic,
            open: |$blob| Ok(Box::new(crate::$format::open($input)?)),
            encode: crate::$format::encode,
        }
    };
}

pub const AERON: ArrayCodec = codec!(aeron, |blob| blob.reader());
pub const BASE64: ArrayCodec = codec!(base64, |blob| blob);
pub const BINARY_SERDE: ArrayCodec = codec!(binary_serde, |blob| blob.reader());
pub const KRYO: ArrayCodec = codec!(kryo, |blob| blob.reader());
pub const NPY: ArrayCodec = codec!(npy, |blob| blob.reader());
#[cfg(feature = "json")]
pub const JSON: ArrayCodec = codec!(json, |blob| blob);
#[cfg(feature = "json")]
pub const JSON_BASE64: ArrayCodec = ArrayCodec { encode: crate::json::base64::encode, ..JSON };
pub const ND4J_TEXT: ArrayCodec = ArrayCodec {
    has_magic: crate::nd4j_text::has_magic,
    open: crate::nd4j_text::open,
    encode: crate::nd4j_text::encode,
};

pub fn decode_base64<'a>(blob: &Blob<'a>) -> nd_io::Reader<'a> {
    crate::base64::decoded(blob)
}

pub fn is_npz(archive: &Archive<'_>) -> bool {
    crate::npz::is_npz(archive)
}

pub const OPEN_NPZ: Open = |blob| Ok(Box::new(crate::npz::open(blob)?));

pub fn encode_npz(out: &mut Writer<'_>, tensors: &mut dyn Tensors, packing: Packing) -> Result<()> {
    crate::npz::encode(out, tensors, packing)
}

#[cfg(feature = "safetensors")]
pub fn has_safetensors_magic(head: &[u8]) -> bool {
    crate::safetensors::has_magic(head)
}

#[cfg(feature = "safetensors")]
pub const OPEN_SAFETENSORS: Open = |blob| Ok(Box::new(crate::safetensors::open(blob)?));

#[cfg(feature = "csv")]
pub fn looks_like_table(blob: &Blob<'_>, options: &crate::csv::TableOptions) -> bool {
    crate::csv::looks_like_table(blob, options)
}

#[cfg(feature = "csv")]
pub fn encode_table(out: &mut Writer<'_>, tensor: Tensor<'_>, delimiter: u8) -> Result<()> {
    crate::csv::encode(out, tensor, delimiter)
}

pub fn npz_words(blob: &Blob<'_>) -> Result<Option<Vec<String>>> {
    crate::npz::words(blob)
}

pub fn npz_other_members<'a>(blob: &Blob<'a>) -> Result<Vec<Entry<'a>>> {
    crate::npz::other_members(blob)
}

pub fn encode_npz_with_words(
    out: &mut Writer<'_>,
    tensors: &mut dyn Tensors,
    words: &[String],
    packing: Packing,
) -> Result<()> {
    crate::npz::encode_with_words(out, tensors, words, packing)
}

#[cfg(feature = "safetensors")]
pub fn safetensors_words(blob: &Blob<'_>) -> Result<Option<Vec<String>>> {
    Ok(crate::safetensors::metadata_and_words(blob)?.1)
}

#[cfg(feature = "safetensors")]
pub fn safetensors_metadata(blob: &Blob<'_>) -> Result<Metadata> {
    Ok(crate::safetensors::metadata_and_words(blob)?.0)
}

#[cfg(feature = "safetensors")]
pub fn encode_safetensors(
    out: &mut Writer<'_>,
    tensors: &mut dyn Tensors,
    mut metadata: Metadata,
    words: Option<&[String]>,
) -> Result<()> {
    if let Some(words) = words {
        metadata.insert(crate::named::WORDS.to_owned(), serde_json::Value::from(words).to_string());
    }
    crate::safetensors::encode(out, tensors, metadata)
}
