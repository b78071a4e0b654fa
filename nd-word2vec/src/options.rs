//! Options for reading and writing vectors.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use nd_core::{Code, Error, ReadOptions, Result, WriteOptions};
use nd_io::{Blob, Context};

use crate::lines::{for_each_line, lines_of};
use crate::query::Question;
use crate::{Format, Only};

/// Options for reading vectors.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub(crate) read: ReadOptions,
    pub(crate) format: Option<Format>,
    pub(crate) limit: Option<usize>,
    pub(crate) words: Option<Arc<HashSet<String>>>,
    pub(crate) only: Option<Only>,
    pub(crate) is_lenient: bool,
    /// All that will be asked of the result, so that other rows need not be kept.
    pub(crate) question: Option<Arc<Question>>,
}

impl LoadOptions {
    /// The defaults: the content decides the format, every row is taken, and a bad word is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the limits and the progress callback.
    #[must_use]
    pub fn with_read_options(self, read: ReadOptions) -> Self {
        Self { read, ..self }
    }

    /// Reads the file as this format, whatever it looks like.
    #[must_use]
    pub fn with_format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// Stops once this many rows have been taken.
    #[must_use]
    pub fn with_limit(self, limit: impl Into<Option<usize>>) -> Self {
        Self { limit: limit.into(), ..self }
    }

    /// Takes only these words, in the file's order.
    #[must_use]
    pub fn with_words(self, words: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { words: Some(Arc::new(words.into_iter().map(Into::into).collect())), ..self }
    }

    /// Takes only the words in a text file, which has one on each line.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn with_words_in(self, path: impl AsRef<Path>) -> Result<Self> {
        let blob = Blob::open(path.as_ref(), &Context::default())?;
        let mut words = Vec::new();
        for_each_line(&mut lines_of(blob.reader()), |line| {
            let word = str::from_utf8(line.trim_ascii()).map_err(|error| {
                Error::new(Code::Encoding, format!("the word is not UTF-8: {error}"))
            })?;
            words.push(word.to_owned());
            Ok(())
        })?;
        Ok(self.with_words(words))
    }

    /// Takes only the words, or only the labels.
    #[must_use]
    pub fn with_only(self, only: impl Into<Option<Only>>) -> Self {
        Self { only: only.into(), ..self }
    }

    /// Warns of bad words instead of failing. A row with an empty or a repeated word is left out,
    /// and bytes that are not UTF-8 become U+FFFD.
    #[must_use]
    pub fn with_leniency(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    pub(crate) fn is_selection(&self) -> bool {
        self.limit.is_some() || self.words.is_some() || self.only.is_some()
    }
}

/// Options for writing vectors.
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    pub(crate) write: WriteOptions,
    pub(crate) escapes: bool,
}

impl SaveOptions {
    /// The defaults: a word that the format cannot hold is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the release to write for, and the progress callback.
    #[must_use]
    pub fn with_write_options(self, write: WriteOptions) -> Self {
        Self { write, ..self }
    }

    /// Writes a word that the format cannot hold as `B64:` and its Base64.
    #[must_use]
    pub fn with_escaping(self) -> Self {
        Self { escapes: true, ..self }
    }
}
