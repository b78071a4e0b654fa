//! A word2vec binary, queried where it lies.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;
use nd_core::internal::reserve;
use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::{Blob, Context};

use crate::codec::Rows;
use crate::codec::binary::{Binary, decode};
use crate::input::Input;
use crate::query::Table;
use crate::vocabulary::Vocabulary;
use crate::{Format, LoadOptions, RowReader, Word};

/// An uncompressed word2vec binary in a memory map. Only its words are held.
#[derive(Debug)]
pub struct MappedEmbeddings {
    map: Mmap,
    words: Vocabulary,
    offsets: Vec<usize>,
    dimensions: usize,
    warnings: Vec<Warning>,
}

#[expect(unsafe_code)]
impl MappedEmbeddings {
    /// Maps a file, and reads its words.
    ///
    /// # Safety
    ///
    /// Nothing may change or shorten the file while the result lives.
    ///
    /// # Errors
    ///
    /// As for [`Embeddings::load`](crate::Embeddings::load), or if the file is compressed or of another format.
    pub unsafe fn open(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller's promise is passed on.
        unsafe { Self::open_with(path, &LoadOptions::new()) }
    }

    /// Like [`MappedEmbeddings::open`], with options.
    ///
    /// # Safety
    ///
    /// As for [`MappedEmbeddings::open`].
    ///
    /// # Errors
    ///
    /// As for [`MappedEmbeddings::open`].
    pub unsafe fn open_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let path = path.as_ref();
        let place = Place::file(path);
        let cx = Context::reading(&options.read);
        let blob = Blob::open(path, &cx)?;

        let is_bare = blob.head(1)?.first().is_some_and(u8::is_ascii_digit);
        if Input::open(&blob, options.format)?.format != Format::Word2VecBinary || !is_bare {
            let message = "only an uncompressed word2vec binary can be mapped";
            return Err(Error::new(Code::Unsupported, message).at(&place));
        }
        // SAFETY: the caller promises that the file stays as it is.
        let map = File::open(path)
            .and_then(|file| unsafe { Mmap::map(&file) })
            .map_err(|error| Error::from(error).at(&place))?;

        let parser = Binary::open(blob.reader())?.skipping_values();
        let dimensions = parser.header().map_or(0, |header| header.dimensions);
        let mut reader = RowReader::new(Box::new(parser), options, &cx);
        let mut offsets = Vec::new();
        let words = reader.drain(|row, _| {
            reserve(&mut offsets, 1)?;
            offsets.push(row.offset() as usize);
            Ok(())
        })?;
        Ok(Self { map, words, offsets, dimensions, warnings: reader.warnings() })
    }
}

impl MappedEmbeddings {
    /// The words, in the file's order.
    pub fn words(&self) -> &[Word] {
        self.words.words()
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// A copy of a word's vector, which the file does not align.
    ///
    /// # Errors
    ///
    /// If the word is unknown.
    pub fn vector(&self, word: &str) -> Result<Vec<f32>> {
        let mut vector = Vec::new();
        self.values(self.require(word)?, &mut vector);
        Ok(vector)
    }

    /// What was odd about the file.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl Table for MappedEmbeddings {
    fn vocabulary(&self) -> &Vocabulary {
        &self.words
    }

    fn width(&self) -> usize {
        self.dimensions
    }

    fn rows<'s>(&'s self, rows: Range<usize>, scratch: &'s mut Vec<f32>) -> &'s [f32] {
        scratch.clear();
        for &offset in &self.offsets[rows] {
            scratch.extend(decode(&self.map[offset..][..4 * self.dimensions]));
        }
        scratch
    }
}

crate::query::queries!(MappedEmbeddings);
