//! Loading whole files.

use std::io::Read;
use std::mem;
use std::path::Path;

use nd_core::Result;
use nd_core::internal::{reserve, roomy_vec};
use nd_io::{Blob, Context};

use crate::input::Input;
use crate::{Embeddings, LoadOptions, RowReader, archive};

impl Embeddings {
    /// Loads a file of any format, which may be gzipped or alone in a zip.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is damaged, or has a word that is empty, repeated or not UTF-8.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::new())
    }

    /// Like [`load`](Self::load), with options.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let blob = Blob::open(path.as_ref(), &Context::reading(&options.read))?;
        Self::of_input(&Input::open(&blob, options.format)?, options)
    }

    /// Reads a stream to its end.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &LoadOptions::new())
    }

    /// Like [`read`](Self::read), with options.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn read_with(mut stream: impl Read, options: &LoadOptions) -> Result<Self> {
        let blob = Blob::spool(&mut stream, &Context::reading(&options.read))?;
        Self::of_input(&Input::open(&blob, options.format)?, options)
    }

    pub(crate) fn of_input(input: &Input, options: &LoadOptions) -> Result<Self> {
        if let Some(question) = &options.question
            && input.format.streams()
            && !options.is_selection()
        {
            return question.excerpt(input, options);
        }

        let mut reader = RowReader::of_input(input, options)?;
        let mut embeddings = Self::collect(&mut reader)?;

        if input.format.is_archive() {
            let zip = input.archive()?;
            if reader.is_faithful {
                archive::read_everything(&mut embeddings, &zip, input.format)?;
            } else {
                archive::read_without_tables(&mut embeddings, &zip)?;
            }
        }
        if !reader.is_faithful {
            embeddings.forget_tree();
        }
        Ok(Self { warnings: reader.warnings(), ..embeddings })
    }

    pub(crate) fn collect(reader: &mut RowReader) -> Result<Self> {
        let mut values = Vec::new();
        let words = reader.drain(|row, expected_rows| {
            if expected_rows > 0 {
                values = roomy_vec(expected_rows * row.vector().len())?;
            }
            reserve(&mut values, row.vector().len())?;
            values.extend_from_slice(row.vector());
            Ok(())
        })?;
        values.shrink_to_fit();

        Ok(Self {
            words,
            values,
            dimensions: reader.dimensions().unwrap_or(0),
            documents: reader.documents(),
            extras: mem::take(&mut reader.extras),
            ..Self::default()
        })
    }

    /// The Huffman tree and the output weights belong to the whole vocabulary.
    fn forget_tree(&mut self) {
        self.extras.syn1 = Vec::new();
        self.extras.syn1_neg = Vec::new();
        for training in self.words.all_training_mut() {
            self.extras.has_lost_tree |= !training.code.is_empty();
            training.code = Vec::new();
            training.points = Vec::new();
        }
    }
}
