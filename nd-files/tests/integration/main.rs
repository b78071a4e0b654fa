//! Tests through the crate's interface.

#![allow(clippy::unwrap_used)]

mod converting;
mod describing;
#[cfg(feature = "predict")]
mod evaluating;
mod losses;
mod near_misses;
mod object_streams;
#[cfg(feature = "predict")]
mod predicting;
mod scoring;
mod validating;

use nd_files::{ConvertOptions, Document, Format, Output, Release, Result};

fn open(release: Release, path: &str) -> Document {
    Document::open(nd_testkit::fixture(release, path).path).unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> Document {
    Document::read(bytes.as_ref()).unwrap()
}

fn bytes_as(document: &Document, format: Format) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    document
        .convert(Output::stream(&mut bytes), &ConvertOptions::new().with_format(format))
        .map(|_| bytes)
}
