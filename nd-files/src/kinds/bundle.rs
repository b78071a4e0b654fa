//! Arrays with names of their own, in an npz or in safetensors. Words may lie beside them.

use nd_core::Result;
use nd_io::zip::{Archive, Packing};
use nd_io::{Blob, Source, Writer};
use nd_model_io::internal::container;
use nd_serde::internal::{self, Metadata};

use super::File;
use crate::Kind;
use crate::conversion::Conversion;
use crate::document::{Attached, Attachment, Content, Cursor};

#[derive(Debug)]
struct Npz(Blob<'static>);

/// A model stays a model if someone has added arrays to its zip.
pub(crate) fn shows_npz(zip: &Archive<'_>) -> bool {
    internal::is_npz(zip) && !container::is_model(zip)
}

#[expect(clippy::unnecessary_wraps, reason = "the table of formats has one type of opener")]
pub(crate) fn open_npz(file: &File<'_>) -> Result<Box<dyn Content>> {
    Ok(Box::new(Npz(file.blob.clone())))
}

impl Content for Npz {
    fn kind(&self) -> Kind {
        Kind::Arrays
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        internal::OPEN_NPZ(&self.0)
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        let mut attachments = Vec::new();
        if self.stored_words()?.is_some() {
            attachments.push(Attachment::Words.unspelled());
        }
        for entry in internal::npz_other_members(&self.0)? {
            attachments
                .push(Attachment::Member(entry.name().to_owned()).with_bytes(entry.bytes()?));
        }
        Ok(attachments)
    }

    fn stored_words(&self) -> Result<Option<Vec<String>>> {
        internal::npz_words(&self.0)
    }
}

pub(crate) fn write_npz(
    conversion: &Conversion<'_>,
    cursor: &mut Cursor<'_>,
    out: &mut Writer<'_>,
) -> Result<()> {
    let is_compressed = conversion.options.compression.is_some();
    let packing = if is_compressed { Packing::Deflated } else { Packing::Stored };
    match conversion.document.words_to_keep()? {
        Some(words) => internal::encode_npz_with_words(out, cursor, &words, packing),
        None => internal::encode_npz(out, cursor, packing),
    }
}

#[derive(Debug)]
struct Safetensors(Blob<'static>);

#[expect(clippy::unnecessary_wraps, reason = "the table of formats has one type of opener")]
pub(crate) fn open_safetensors(file: &File<'_>) -> Result<Box<dyn Content>> {
    Ok(Box::new(Safetensors(file.blob.clone())))
}

impl Content for Safetensors {
    fn kind(&self) -> Kind {
        Kind::Arrays
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        internal::OPEN_SAFETENSORS(&self.0)
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        let mut attachments = Vec::new();
        if self.stored_words()?.is_some() {
            attachments.push(Attachment::Words.unspelled());
        }
        for (key, value) in internal::safetensors_metadata(&self.0)? {
            attachments.push(Attachment::Metadata(key).with_bytes(value.into()));
        }
        Ok(attachments)
    }

    fn stored_words(&self) -> Result<Option<Vec<String>>> {
        internal::safetensors_words(&self.0)
    }
}

pub(crate) fn write_safetensors(
    conversion: &Conversion<'_>,
    cursor: &mut Cursor<'_>,
    out: &mut Writer<'_>,
) -> Result<()> {
    let words = conversion.document.words_to_keep()?;
    let metadata = match conversion.document.content_as::<Safetensors>() {
        Some(Safetensors(blob)) => internal::safetensors_metadata(blob)?,
        None => Metadata::new(),
    };
    internal::encode_safetensors(out, cursor, metadata, words.as_deref())
}
