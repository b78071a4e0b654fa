use nd_core::{Code, Error, ReadOptions};
use nd_serde::csv::TableOptions;
use nd_word2vec::LoadOptions;

use crate::Format;

/// Options for opening any file.
#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    pub(crate) read: ReadOptions,
    pub(crate) format: Option<Format>,
    pub(crate) table: TableOptions,
    pub(crate) vectors: LoadOptions,
    pub(crate) tensors: Vec<String>,
    pub(crate) has_updater: bool,
    pub(crate) salvages: bool,
    pub(crate) preloads: bool,
}

impl OpenOptions {
    /// The defaults: the content decides the format, and every tensor is taken.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the limits, the progress callback and the release that wrote the file. Element types
    /// stay as they are stored; converting changes them.
    #[must_use]
    pub fn with_read_options(self, read: ReadOptions) -> Self {
        Self { read: read.with_dtype(None), ..self }
    }

    /// Reads the file as this format, whatever it looks like.
    #[must_use]
    pub fn with_format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// Says how to read the file if it is delimited text.
    #[must_use]
    pub fn with_table(self, table: TableOptions) -> Self {
        Self { table, ..self }
    }

    /// Says which rows to take if the file holds word vectors, and what to do about bad words.
    #[must_use]
    pub fn with_vectors(self, vectors: LoadOptions) -> Self {
        Self { vectors, ..self }
    }

    /// Takes only the tensors of these names, in which `*` stands for any text.
    #[must_use]
    pub fn with_tensors(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { tensors: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Also takes a model's updater state, as `0_W/m` and the like.
    #[must_use]
    pub fn with_updater(self) -> Self {
        Self { has_updater: true, ..self }
    }

    /// Takes a zip for a damaged model, and opens the entries that are whole. The warnings say what is lost.
    #[must_use]
    pub fn with_salvage(self) -> Self {
        Self { salvages: true, ..self }
    }

    /// Loads word vectors while opening them, which spares a second pass if all are needed.
    #[must_use]
    #[doc(hidden)]
    pub fn with_preloading(self) -> Self {
        Self { preloads: true, ..self }
    }

    /// For a configuration where weights are needed.
    pub(crate) fn without_weights(&self) -> Error {
        if self.salvages {
            let message =
                "the weights are lost; an output that ends in .json gets the configuration";
            return Error::new(Code::Truncated, message);
        }
        let message = "a bare configuration has no weights; `nd model pack` joins it with some";
        Error::new(Code::Unsupported, message)
    }

    pub(crate) fn selects(&self, name: &str) -> bool {
        self.tensors.is_empty() || self.tensors.iter().any(|pattern| matches(pattern, name))
    }
}

pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, more)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = more.rsplit_once('*').unwrap_or(("", more));
    let rest = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    rest.and_then(|rest| {
        middle.split('*').try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))
    })
    .is_some()
}
