//! A file of vectors: what it is packed in, and its format.

use nd_core::{Code, Error, Result};
use nd_io::zip::{self, Archive};
use nd_io::{Blob, Reader};

use crate::Format;
use crate::detect::{self, Prior};

/// A file whose format of vectors is known.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) blob: Blob<'static>,
    pub(crate) format: Format,
}

#[allow(clippy::missing_errors_doc)]
impl Input {
    /// For a file that is known to hold vectors.
    pub fn open(blob: &Blob<'static>, format: Option<Format>) -> Result<Self> {
        let format = match format {
            Some(format) => format,
            None => format_of(blob, Prior::Vectors)?.ok_or_else(|| {
                Error::new(Code::UnknownFormat, "this is in no format of word vectors")
                    .at(blob.place())
            })?,
        };
        Ok(Self { blob: blob.clone(), format })
    }

    /// For a file that might be anything, such as a table.
    pub fn recognize(blob: &Blob<'static>) -> Result<Option<Self>> {
        Ok(format_of(blob, Prior::Anything)?.map(|format| Self { blob: blob.clone(), format }))
    }

    /// The format within any gzip or zip.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The bytes of the format, from the start, out of any gzip or zip around them.
    pub fn reader(&self) -> Result<Reader<'static>> {
        self.blob.cx().meter().begin(self.blob.len());
        if self.format.is_archive() && !self.blob.is_gzip()? {
            return Ok(self.blob.reader());
        }
        unpacked(&self.blob)?.ok_or_else(|| {
            Error::new(Code::Structure, "a zip around a file of vectors must have just one entry")
                .at(self.blob.place())
        })
    }

    /// Verifies the checksums of a zip's entries.
    pub fn check_entries(&self) -> Result<()> {
        if !self.format.is_archive() {
            return Ok(());
        }
        for entry in self.archive()?.entries() {
            entry.check()?;
        }
        Ok(())
    }

    pub(crate) fn archive(&self) -> Result<Archive<'static>> {
        self.blob.cx().meter().begin(self.blob.len());
        Archive::open(&self.blob.gunzipped()?)
    }
}

/// `None` for a zip of several files.
fn unpacked(blob: &Blob<'static>) -> Result<Option<Reader<'static>>> {
    if !zip::has_magic(&blob.head(4)?) {
        return blob.gunzipped_reader().map(Some);
    }
    let archive = Archive::open(blob)?;
    let mut files = archive.entries().iter().filter(|entry| entry.is_content());
    match (files.next(), files.next()) {
        (Some(only), None) => only.reader().map(Some),
        _ => Ok(None),
    }
}

fn format_of(blob: &Blob<'static>, prior: Prior) -> Result<Option<Format>> {
    let blob = &blob.with_context(&blob.cx().detached());
    let start = blob.gunzipped_reader()?.up_to(4)?;
    if zip::has_magic(&start)
        && let Some(format) = detect::of_archive(&Archive::open(&blob.gunzipped()?)?)
    {
        return Ok(Some(format));
    }

    let Some(mut reader) = unpacked(blob)? else { return Ok(None) };
    let head = reader.up_to(detect::HEAD_LEN as u64)?;
    detect::of_head(&head, prior).map_err(|error| error.at(blob.place()))
}
