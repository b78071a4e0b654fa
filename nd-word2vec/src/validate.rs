//! Checking a whole file of vectors.

use std::path::Path;

use nd_core::internal::Slice;
use nd_core::{DType, Place, Report, Result};
use nd_io::{Blob, Context, NonFinite};

use crate::input::Input;
use crate::{Embeddings, LoadOptions, RowReader};

impl Embeddings {
    /// Checks a file of any format, with the parser that [`load`](Self::load) uses.
    ///
    /// The flat formats stream. DL4J's zips are loaded, since their entries refer to each other.
    pub fn validate(path: impl AsRef<Path>) -> Report {
        Self::validate_with(path, &LoadOptions::new())
    }

    /// Like [`validate`](Self::validate), with options.
    pub fn validate_with(path: impl AsRef<Path>, options: &LoadOptions) -> Report {
        let path = path.as_ref();
        let cx = Context::validating(&options.read);
        let input = Blob::open(path, &cx).and_then(|blob| Input::open(&blob, options.format));
        let format = input.as_ref().ok().map(|input| input.format.name());
        cx.findings().report(
            format,
            Place::file(path),
            input.and_then(|input| audit(&input, options)),
        )
    }
}

/// Reads all of a file, and tells its context what is odd.
///
/// # Errors
///
/// For the first fault that ends the reading.
pub fn audit(input: &Input, options: &LoadOptions) -> Result<()> {
    let mut non_finite = NonFinite::default();
    if input.format.is_archive() {
        let embeddings = Embeddings::of_input(input, options)?;
        non_finite.add("the vectors", Slice::new(&embeddings.values));
    } else {
        let mut rows = RowReader::of_input(input, options)?;
        while let Some(row) = rows.next_row()? {
            non_finite.add("the vectors", Slice::new(row.vector()));
        }
    }

    input.blob.cx().findings().saw_tensor("vectors", DType::F32);
    non_finite.warn(input.blob.place(), input.blob.cx().findings());
    Ok(())
}
