//! The former names of shared items, until the last of their users has moved to the new ones.

#![allow(missing_docs, clippy::pedantic)]

use std::path::Path;

use nd_core::{Result, Saved};
use nd_io::{Blob, Charset, Context, Reader};

use crate::codec::ArrayCodec;
#[cfg(feature = "csv")]
use crate::csv::{Labels, TableOptions, options::TableOptionsExt};
use crate::examples::{Arity, Examples, Joined, Part};
use crate::folder::contents::{BatchOutline, FolderExt};
use crate::folder::writer::FolderWriterExt;
use crate::folder::{Folder, FolderWriter};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Single,
    Unflagged,
    Multi,
}

pub fn recognize(head: &[u8], len: u64) -> Option<Flavor> {
    crate::examples::recognize(head, len).map(|arity| match arity {
        Arity::Single => Flavor::Single,
        Arity::Multi => Flavor::Multi,
    })
}

#[cfg(any(feature = "json", feature = "safetensors"))]
pub fn check_json(blob: &Blob<'_>, charset: Charset, must_be_object: bool) -> Result<()> {
    use crate::json_text::{JsonValue, check};
    check(blob, charset, if must_be_object { JsonValue::Object } else { JsonValue::Any })
}

impl From<bool> for Arity {
    fn from(is_multi: bool) -> Self {
        if is_multi { Self::Multi } else { Self::Single }
    }
}

impl Examples {
    pub fn arity(&self) -> Arity {
        self.is_multi.into()
    }
}

impl Part {
    pub fn parse(name: &str) -> Option<(Self, bool)> {
        Self::parse_with_arity(name).map(|(part, arity)| (part, arity == Arity::Multi))
    }
}

#[doc(hidden)]
impl Folder {
    pub fn files(&self) -> impl Iterator<Item = (&Path, bool)> {
        FolderExt::files(self)
    }

    pub fn all_examples(&self) -> impl ExactSizeIterator<Item = Result<Examples>> {
        FolderExt::all_examples(self)
    }

    pub fn outlines(&self, cx: &Context) -> Result<Vec<BatchOutline>> {
        FolderExt::outlines(self, cx)
    }

    pub fn label_names(&self, cx: &Context) -> Result<Vec<String>> {
        FolderExt::label_names(self, cx)
    }

    pub fn joined(&self, cx: &Context) -> Result<Joined<'static>> {
        FolderExt::joined(self, cx)
    }

    pub fn saved(&self) -> Saved {
        FolderExt::saved(self)
    }
}

#[doc(hidden)]
impl FolderWriter {
    pub fn push_named(&mut self, batch: &Examples, name: &str) -> Result<()> {
        FolderWriterExt::push_named(self, batch, name)
    }
}

#[cfg(feature = "csv")]
#[doc(hidden)]
impl TableOptions {
    pub fn expects_table(&self) -> bool {
        TableOptionsExt::expects_table(self)
    }

    pub fn charset(&self) -> Charset {
        TableOptionsExt::charset(self)
    }

    pub fn delimiter(&self) -> Option<u8> {
        TableOptionsExt::delimiter(self)
    }

    pub fn for_describing(self) -> Self {
        TableOptionsExt::for_describing(self)
    }
}

#[cfg(feature = "csv")]
#[doc(hidden)]
impl Labels {
    pub fn take(&self, blob: &Blob<'_>, options: &TableOptions) -> Result<crate::dataset::DataSet> {
        crate::csv::dataset::dataset_of_table(blob, self, options)
    }
}

#[doc(hidden)]
impl crate::nd4j::Record {
    pub fn cast(&self, dtype: nd_core::DType) -> Result<(Self, nd_core::internal::Loss)> {
        crate::nd4j::record::RecordExt::cast(self, dtype)
    }
}
