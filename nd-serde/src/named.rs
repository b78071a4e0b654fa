//! What the formats that hold several named arrays share.

use std::collections::HashSet;

use nd_core::{Array, ArrayView, Code, Error, ReadOptions, Result, Warning};
use nd_io::{Blob, Source, Tensor, TensorInfo};

use crate::codec::Open;

/// The name of the words beside word vectors, in an npz or in the metadata of safetensors.
pub(crate) const WORDS: &str = "words";

/// Arrays by name, in the order of their file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NamedArrays {
    arrays: Vec<(String, Array)>,
    warnings: Vec<Warning>,
}

impl NamedArrays {
    /// The array of this name.
    pub fn get(&self, name: &str) -> Option<&Array> {
        self.arrays.iter().find(|(stored_name, _)| stored_name == name).map(|(_, array)| array)
    }

    /// Each name and array, in a form that the `save` functions take.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, ArrayView<'_>)> {
        self.arrays.iter().map(|(name, array)| (name.as_str(), array.view()))
    }

    /// The number of arrays.
    pub fn len(&self) -> usize {
        self.arrays.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.arrays.is_empty()
    }

    /// What was odd about the input.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn of_blob(blob: &Blob<'_>, options: &ReadOptions, open: Open) -> Result<Self> {
        let arrays = open(blob)
            .and_then(|source| read_arrays(source, options))
            .map_err(|error| error.at(blob.place()))?;
        Ok(Self { arrays, warnings: blob.cx().findings().warnings() })
    }
}

impl IntoIterator for NamedArrays {
    type Item = (String, Array);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.arrays.into_iter()
    }
}

fn read_arrays(mut source: impl Source, options: &ReadOptions) -> Result<Vec<(String, Array)>> {
    let mut arrays = Vec::new();
    while let Some(info) = source.next()? {
        let tensor = Tensor::of_source(info, &mut source).cast(options.dtype());
        arrays.push((tensor.name().to_owned(), tensor.into_array()?));
    }
    source.finish()?;
    Ok(arrays)
}

pub(crate) fn check_distinct(tensors: &[TensorInfo], code: Code) -> Result<()> {
    let mut names = HashSet::new();
    for info in tensors {
        if !names.insert(&info.name) {
            return Err(Error::new(code, format!("two arrays are named {:?}", info.name)));
        }
    }
    Ok(())
}

/// Defines `load` and `read` over an [`Open`].
macro_rules! reading_verbs {
    ($format:literal, $open:path) => {
        $crate::verbs::validating_verbs!($format, |blob| $crate::verbs::check_blob(blob, $open));

        /// Loads every array in a file.
        ///
        /// # Errors
        ///
        /// If the file cannot be read, or is not sound.
        pub fn load(path: impl AsRef<std::path::Path>) -> nd_core::Result<$crate::NamedArrays> {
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
        ) -> nd_core::Result<$crate::NamedArrays> {
            let blob = nd_io::Blob::open(path.as_ref(), &nd_io::Context::reading(options))?;
            $crate::NamedArrays::of_blob(&blob, options, $open)
        }

        /// Reads a stream to its end.
        ///
        /// # Errors
        ///
        /// If the stream fails, or is not sound.
        pub fn read(stream: impl std::io::Read) -> nd_core::Result<$crate::NamedArrays> {
            read_with(stream, &nd_core::ReadOptions::new())
        }

        /// Like [`read`], with options.
        ///
        /// # Errors
        ///
        /// As for [`read`].
        pub fn read_with(
            mut stream: impl std::io::Read,
            options: &nd_core::ReadOptions,
        ) -> nd_core::Result<$crate::NamedArrays> {
            let blob = nd_io::Blob::spool(&mut stream, &nd_io::Context::reading(options))?;
            $crate::NamedArrays::of_blob(&blob, options, $open)
        }
    };
}

/// Defines `save` and `write` over a function that writes `Tensors`.
macro_rules! writing_verbs {
    ($encode:expr) => {
        /// Saves arrays by name. The file at `path` is replaced only once the new one is whole.
        ///
        /// # Errors
        ///
        /// If the file cannot be written, or two arrays have the same name.
        pub fn save<'a>(
            path: impl AsRef<std::path::Path>,
            arrays: impl IntoIterator<Item = (impl AsRef<str>, impl Into<nd_core::ArrayView<'a>>)>,
        ) -> nd_core::Result<nd_core::Saved> {
            save_with(path, arrays, &nd_core::WriteOptions::new())
        }

        /// Like [`save`], with options.
        ///
        /// # Errors
        ///
        /// As for [`save`].
        pub fn save_with<'a>(
            path: impl AsRef<std::path::Path>,
            arrays: impl IntoIterator<Item = (impl AsRef<str>, impl Into<nd_core::ArrayView<'a>>)>,
            options: &nd_core::WriteOptions,
        ) -> nd_core::Result<nd_core::Saved> {
            nd_io::save(path.as_ref(), options, |out| $encode(out, &mut nd_io::Views::new(arrays)?))
        }

        /// Writes arrays by name to a stream.
        ///
        /// # Errors
        ///
        /// If the stream fails, or two arrays have the same name.
        pub fn write<'a>(
            stream: impl std::io::Write,
            arrays: impl IntoIterator<Item = (impl AsRef<str>, impl Into<nd_core::ArrayView<'a>>)>,
        ) -> nd_core::Result<nd_core::Saved> {
            write_with(stream, arrays, &nd_core::WriteOptions::new())
        }

        /// Like [`write()`], with options.
        ///
        /// # Errors
        ///
        /// As for [`write()`].
        pub fn write_with<'a>(
            mut stream: impl std::io::Write,
            arrays: impl IntoIterator<Item = (impl AsRef<str>, impl Into<nd_core::ArrayView<'a>>)>,
            options: &nd_core::WriteOptions,
        ) -> nd_core::Result<nd_core::Saved> {
            nd_io::write(&mut stream, options, |out| $encode(out, &mut nd_io::Views::new(arrays)?))
        }
    };
}

pub(crate) use {reading_verbs, writing_verbs};
