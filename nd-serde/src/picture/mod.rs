//! PNG, JPEG, BMP, GIF and TIFF files, as DataVec's `NativeImageLoader` reads them.
//!
//! A picture becomes a batch of one, in `float32`: `[1, channels, height, width]`. Colours come in
//! the order blue, green, red, from 0 to 255, or to 65,535 if the file has 16 bits for each. Alpha
//! is dropped, the EXIF orientation is applied, and of several frames or pages the first is taken.
//!
//! ```no_run
//! use nd_serde::picture::{self, PictureOptions};
//!
//! let options = PictureOptions::new().with_size(28, 28).with_channels(1);
//! let pixels = picture::load_with("seven.png", &options)?;
//! assert_eq!(pixels.shape(), [1, 1, 28, 28]);
//! # Ok::<(), nd_serde::Error>(())
//! ```

mod decode;
pub(crate) mod file;
pub(crate) mod format;
mod jpeg;
pub(crate) mod options;
mod pixels;
mod resize;
mod sample;
mod tiff;

use std::io::Read;
use std::path::Path;

use nd_core::{Array, Result};
use nd_io::{Blob, Context};

use self::file::PictureFile;
pub use self::options::PictureOptions;

/// Loads a picture at its own size, with one channel if it is grey and otherwise three.
///
/// # Errors
///
/// If the file cannot be read, is no picture, is damaged, or has more [pixels](crate::Limit::Pixels)
/// than the limit.
pub fn load(path: impl AsRef<Path>) -> Result<Array> {
    load_with(path, &PictureOptions::new())
}

/// Like [`load`], with options such as the size.
///
/// # Errors
///
/// As for [`load`], or if the options ask for what no picture can have.
pub fn load_with(path: impl AsRef<Path>, options: &PictureOptions) -> Result<Array> {
    take(&Blob::open(path.as_ref(), &Context::reading(&options.read))?, options)
}

/// Reads a stream to its end as a picture.
///
/// # Errors
///
/// As for [`load`].
pub fn read(stream: impl Read) -> Result<Array> {
    read_with(stream, &PictureOptions::new())
}

/// Like [`read`], with options.
///
/// # Errors
///
/// As for [`load_with`].
pub fn read_with(mut stream: impl Read, options: &PictureOptions) -> Result<Array> {
    take(&Blob::spool(&mut stream, &Context::reading(&options.read))?, options)
}

fn take(blob: &Blob<'_>, options: &PictureOptions) -> Result<Array> {
    let picture = PictureFile::read(blob)?.decode()?;
    picture.into_array(options)
}
