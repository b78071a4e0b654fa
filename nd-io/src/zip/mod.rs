//! Zip files, read through their directory and written so that both of Java's readers load them.

mod archive;
mod entry;
mod local;
mod salvage;
mod writer;

use nd_core::{Code, Error};
use zip::result::ZipError;

pub use self::archive::Archive;
pub use self::entry::{Entry, Timestamp};
pub use self::salvage::Salvage;
pub use self::writer::{Packing, ZipWriter};
use crate::unpack::blame_data;

/// Whether a file starts as a zip does.
pub fn has_magic(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

fn explain(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => blame_data(error, "zip"),
        ZipError::InvalidArchive(cause) => {
            Error::new(Code::Structure, format!("the zip is damaged: {cause}"))
        }
        _ => Error::new(Code::Unsupported, error.to_string()),
    }
}
