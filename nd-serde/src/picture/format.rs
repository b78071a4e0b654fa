//! Telling pictures by their first bytes, and wording their decoders' errors.

use std::fmt::Display;
use std::io;

use image::{ImageError, ImageFormat};
use nd_core::{Code, Error};

/// The formats, as a message lists them.
pub const FORMATS: &str = "PNG, JPEG, BMP, GIF or TIFF";

/// Whether a file starts as a picture does. It takes 18 bytes to tell.
pub fn has_magic(head: &[u8]) -> bool {
    format_of(head).is_some()
}

/// Unlike `image::guess_format`, this does not take a table that starts with `BMI` for a bitmap.
pub(super) fn format_of(head: &[u8]) -> Option<ImageFormat> {
    Some(match head {
        [0x89, b'P', b'N', b'G', ..] => ImageFormat::Png,
        [0xFF, 0xD8, 0xFF, ..] => ImageFormat::Jpeg,
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => ImageFormat::Gif,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => ImageFormat::Tiff,
        // The length of the second header, of which there are several versions.
        [b'B', b'M', ..] if matches!(head.get(14..18), Some([12..=124, 0, 0, 0])) => {
            ImageFormat::Bmp
        }
        _ => return None,
    })
}

pub(super) fn truncated() -> Error {
    Error::new(Code::Truncated, "the picture ends before all its pixels")
}

pub(super) fn damaged(cause: impl Display) -> Error {
    Error::new(Code::Structure, format!("the picture is damaged: {}", one_line(cause)))
}

pub(super) fn unsupported(cause: impl Display) -> Error {
    let message = format!("the picture cannot be decoded: {}; save it as PNG", one_line(cause));
    Error::new(Code::Unsupported, message)
}

/// The file is in memory by now, so a decoder's trouble with reading is the file's fault.
pub(super) fn of_reading(error: &io::Error) -> Error {
    if error.kind() == io::ErrorKind::UnexpectedEof { truncated() } else { damaged(error) }
}

pub(super) fn oversized() -> Error {
    damaged("a part of it claims to be far larger than its pixels need")
}

pub(super) fn of_decoder(error: ImageError) -> Error {
    match error {
        ImageError::IoError(error) => of_reading(&error),
        ImageError::Unsupported(cause) => unsupported(cause),
        ImageError::Limits(_) => oversized(),
        error => damaged(error),
    }
}

fn one_line(cause: impl Display) -> String {
    let text = cause.to_string();
    text.trim_end_matches(['.', '\n']).replace('\n', " ")
}
