//! The kinds of document. Each module has one kind's [`Content`], the methods of `Document` that
//! only it answers, its part of a description, and the functions that the table of formats names.

pub(crate) mod arrays;
pub(crate) mod bundle;
pub(crate) mod data_sets;
pub(crate) mod examples;
pub(crate) mod java;
pub(crate) mod lent;
pub(crate) mod model;
pub(crate) mod normalizer;
pub(crate) mod onnx;
pub(crate) mod records;
pub(crate) mod samediff;
pub(crate) mod table;
pub(crate) mod vectors;

use std::path::Path;

use nd_core::Result;
use nd_io::{Blob, Context};

use crate::document::Content;
use crate::{Format, OpenOptions};

/// A file whose format is known, about to be opened.
pub(crate) struct File<'o> {
    /// Out of any gzip or zip around it, except for word vectors, which unpack themselves.
    pub blob: Blob<'static>,
    pub format: Format,
    pub options: &'o OpenOptions,
}

/// Opens a folder that is one document, and says which format its files have.
pub(crate) fn open_folder(
    path: &Path,
    options: &OpenOptions,
    cx: &Context,
) -> Result<(Box<dyn Content>, Format)> {
    match model::open_folder(path, options, cx)? {
        Some(model) => Ok((model, Format::Model)),
        None => data_sets::open_folder(path, options, cx),
    }
}
