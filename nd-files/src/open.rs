//! Opening a file, a folder or a stream as a document.

use std::io::Read;
use std::path::Path;

use nd_core::{Place, Result};
use nd_io::{Blob, Context};

use crate::detect::identify;
use crate::document::Origin;
use crate::kinds::{self, vectors};
use crate::{Document, OpenOptions, codec};

impl Document {
    /// Opens a file, which may be gzipped or alone in a zip; a folder of batches; an unzipped model;
    /// or the newest whole model in a folder of checkpoints.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is of no known format, or has a damaged header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::new())
    }

    /// Like [`Document::open`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Document::open`], or if it lacks a tensor that the options name.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let path = path.as_ref();
        let cx = Context::reading(&options.read);
        let document = if path.is_dir() {
            open_folder(path, options, cx)
        } else {
            Blob::open(path, &cx).and_then(|blob| open_file(&blob, options))
        };
        document.map_err(|error| error.at(&Place::file(path)))
    }

    /// Reads a stream to its end, into a temporary file if it is long.
    ///
    /// # Errors
    ///
    /// As for [`Document::open`].
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &OpenOptions::new())
    }

    /// Like [`Document::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Document::read`].
    pub fn read_with(mut stream: impl Read, options: &OpenOptions) -> Result<Self> {
        let blob = Blob::spool(&mut stream, &Context::reading(&options.read))?;
        open_file(&blob, options)
    }
}

/// Opens bytes that a front end holds.
///
/// # Errors
///
/// As for [`Document::open`].
pub fn open_blob(blob: &Blob<'static>, options: &OpenOptions) -> Result<Document> {
    let blob = blob.as_input_of(&Context::reading(&options.read));
    open_file(&blob, options).map_err(|error| error.at(blob.place()))
}

pub(crate) fn open_file(blob: &Blob<'static>, options: &OpenOptions) -> Result<Document> {
    let file = identify(blob, options)?;
    let content = codec::open(&file)?;
    let origin = Origin {
        format: file.format,
        place: blob.place().clone(),
        blob: Some(file.blob),
        cx: blob.cx().clone(),
    };
    vectors::select_words(Document::new(content, origin, options)?)
}

fn open_folder(path: &Path, options: &OpenOptions, cx: Context) -> Result<Document> {
    let (content, format) = kinds::open_folder(path, options, &cx)?;
    let origin = Origin { format, place: Place::file(path), blob: None, cx };
    Document::new(content, origin, options)
}
