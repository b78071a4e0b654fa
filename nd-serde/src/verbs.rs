//! `load`, `read`, `save` and `write`, written once for every format that holds one array.

use std::io::Read;
use std::path::Path;

use nd_core::{Array, ArrayView, Code, Error, ReadOptions, Result};
use nd_io::{Blob, Context, Source, Tensor};

use crate::codec::{ARRAY, Open};

/// Reads a source's one array, and whatever frames it.
///
/// A bare array has nowhere to carry warnings, so they are errors here.
pub(crate) fn take_array(
    source: &mut dyn Source,
    options: &ReadOptions,
    cx: &Context,
) -> Result<Array> {
    let Some(info) = source.next()? else {
        return Err(Error::new(Code::Truncated, "there is no array"));
    };
    let array = Tensor::of_source(info, source).cast(options.dtype()).into_array()?;

    if source.next()?.is_some() {
        return Err(Error::new(Code::Unsupported, "there is more than one array"));
    }
    cx.findings().deny_warnings()?;
    Ok(array)
}

/// Like [`take_array`], where nothing else may follow.
pub(crate) fn take_only_array(
    mut source: impl Source,
    options: &ReadOptions,
    cx: &Context,
) -> Result<Array> {
    let array = take_array(&mut source, options, cx)?;
    source.finish()?;
    cx.findings().deny_warnings()?;
    Ok(array)
}

pub(crate) fn load_array(path: &Path, options: &ReadOptions, open: Open) -> Result<Array> {
    let blob = Blob::open(path, &Context::reading(options))?;
    array_of_blob(&blob, options, open)
}

pub(crate) fn read_to_end(
    mut stream: impl Read,
    options: &ReadOptions,
    open: Open,
) -> Result<Array> {
    let blob = Blob::spool(&mut stream, &Context::reading(options))?;
    array_of_blob(&blob, options, open)
}

fn array_of_blob(blob: &Blob<'_>, options: &ReadOptions, open: Open) -> Result<Array> {
    open(blob)
        .and_then(|source| take_only_array(source, options, blob.cx()))
        .map_err(|error| error.at(blob.place()))
}

pub(crate) fn check_blob(blob: &Blob<'_>, open: Open) -> Result<()> {
    nd_io::check_source(&mut open(blob)?, blob.cx())
}

pub(crate) fn tensor_of<'a>(array: impl Into<ArrayView<'a>>) -> Result<Tensor<'a>> {
    Tensor::of_view(ARRAY, array.into())
}

/// Defines `load`, `read` and `validate` over a function that opens a `Source`.
///
/// A format that is `delimited` knows where it ends, and its function takes a `Reader`. One that is
/// read `whole` may need two passes, and its function takes a `Blob`. Either way the module also
/// gets `OPEN`, for its [`ArrayCodec`](crate::codec::ArrayCodec).
macro_rules! reading_verbs {
    ($format:literal, delimited $open:path) => {
        const OPEN: $crate::codec::Open = |blob| Ok(Box::new($open(blob.reader())?));

        fn read_stream(
            mut stream: impl std::io::Read,
            options: &nd_core::ReadOptions,
        ) -> nd_core::Result<nd_core::Array> {
            let cx = nd_io::Context::reading(options);
            let mut source = $open(nd_io::Reader::of_stream(&mut stream, &cx))?;
            $crate::verbs::take_array(&mut source, options, &cx)
        }

        $crate::verbs::reading_verbs!(
            @define $format,
            "Reads one array from a stream, and takes no byte after it."
        );
    };
    ($format:literal, whole $open:path) => {
        const OPEN: $crate::codec::Open = |blob| Ok(Box::new($open(blob)?));

        fn read_stream(
            stream: impl std::io::Read,
            options: &nd_core::ReadOptions,
        ) -> nd_core::Result<nd_core::Array> {
            $crate::verbs::read_to_end(stream, options, OPEN)
        }

        $crate::verbs::reading_verbs!(@define $format, "Reads a stream to its end as one array.");
    };
    (@define $format:literal, $summary:literal) => {
        $crate::verbs::validating_verbs!($format, |blob| $crate::verbs::check_blob(blob, OPEN));

        /// Loads the array in a file.
        ///
        /// # Errors
        ///
        /// If the file cannot be read, or is not exactly one sound array in this format.
        pub fn load(path: impl AsRef<std::path::Path>) -> nd_core::Result<nd_core::Array> {
            load_with(path, &nd_core::ReadOptions::new())
        }

        /// Like [`load`], with options.
        ///
        /// # Errors
        ///
        /// As for [`load`].
        pub fn load_with(
            path: impl AsRef<std::path::Path>,
            options: &nd_core::ReadOptions,
        ) -> nd_core::Result<nd_core::Array> {
            $crate::verbs::load_array(path.as_ref(), options, OPEN)
        }

        #[doc = $summary]
        ///
        /// # Errors
        ///
        /// If the stream fails, or does not hold a sound array in this format.
        pub fn read(stream: impl std::io::Read) -> nd_core::Result<nd_core::Array> {
            read_with(stream, &nd_core::ReadOptions::new())
        }

        /// Like [`read`], with options.
        ///
        /// # Errors
        ///
        /// As for [`read`].
        pub fn read_with(
            stream: impl std::io::Read,
            options: &nd_core::ReadOptions,
        ) -> nd_core::Result<nd_core::Array> {
            read_stream(stream, options)
        }
    };
}

/// Defines `validate` over a function that checks a `Blob`.
macro_rules! validating_verbs {
    ($format:literal, $check:expr) => {
        /// Checks a whole file with the parser that [`load`] uses.
        pub fn validate(path: impl AsRef<std::path::Path>) -> nd_core::Report {
            validate_with(path, &nd_core::ReadOptions::new())
        }

        /// Like [`validate`], with options.
        pub fn validate_with(
            path: impl AsRef<std::path::Path>,
            options: &nd_core::ReadOptions,
        ) -> nd_core::Report {
            nd_io::validate($format, path.as_ref(), options, $check)
        }
    };
}

/// Defines `save` and `write` over a function that writes a `Tensor`.
macro_rules! writing_verbs {
    ($encode:expr) => {
        /// Saves an array. The file at `path` is replaced only once the new one is whole.
        ///
        /// # Errors
        ///
        /// If the file cannot be written, or the format cannot hold the array.
        pub fn save<'a>(
            path: impl AsRef<std::path::Path>,
            array: impl Into<nd_core::ArrayView<'a>>,
        ) -> nd_core::Result<nd_core::Saved> {
            save_with(path, array, &nd_core::WriteOptions::new())
        }

        /// Like [`save`], with options.
        ///
        /// # Errors
        ///
        /// As for [`save`].
        pub fn save_with<'a>(
            path: impl AsRef<std::path::Path>,
            array: impl Into<nd_core::ArrayView<'a>>,
            options: &nd_core::WriteOptions,
        ) -> nd_core::Result<nd_core::Saved> {
            nd_io::save(path.as_ref(), options, |out| {
                $encode(out, $crate::verbs::tensor_of(array)?)
            })
        }

        /// Writes an array to a stream.
        ///
        /// # Errors
        ///
        /// If the stream fails, or the format cannot hold the array.
        pub fn write<'a>(
            stream: impl std::io::Write,
            array: impl Into<nd_core::ArrayView<'a>>,
        ) -> nd_core::Result<nd_core::Saved> {
            write_with(stream, array, &nd_core::WriteOptions::new())
        }

        /// Like [`write()`], with options.
        ///
        /// # Errors
        ///
        /// As for [`write()`].
        pub fn write_with<'a>(
            mut stream: impl std::io::Write,
            array: impl Into<nd_core::ArrayView<'a>>,
            options: &nd_core::WriteOptions,
        ) -> nd_core::Result<nd_core::Saved> {
            nd_io::write(&mut stream, options, |out| $encode(out, $crate::verbs::tensor_of(array)?))
        }
    };
}

pub(crate) use {reading_verbs, validating_verbs, writing_verbs};
