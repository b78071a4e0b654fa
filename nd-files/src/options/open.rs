//! Options for opening a file.

use nd_core::ReadOptions;
use nd_serde::csv::TableOptions;
use nd_serde::picture::PictureOptions;
use nd_word2vec::LoadOptions;

use super::sequences::SequenceOptions;
use crate::Format;

/// Options for opening any file.
#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    pub(crate) read: ReadOptions,
    pub(crate) format: Option<Format>,
    pub(crate) table: TableOptions,
    pub(crate) pictures: PictureOptions,
    pub(crate) sequences: Option<SequenceOptions>,
    pub(crate) vectors: LoadOptions,
    pub(crate) tensors: Vec<String>,
    pub(crate) has_updater: bool,
    pub(crate) salvages: bool,
    /// Whether word vectors are loaded while they are opened.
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

    /// Says what pictures become, when they are opened [as inputs](crate::Document::open_inputs) or
    /// [with labels](crate::Document::open_labelled). A model supplies what is not set, and the layout.
    #[must_use]
    pub fn with_pictures(self, pictures: PictureOptions) -> Self {
        Self { pictures, ..self }
    }

    /// Takes each table for one sequence, when it is opened [as an input](crate::Document::open_inputs)
    /// or [with labels](crate::Document::open_labelled).
    #[must_use]
    pub fn with_sequences(self, sequences: impl Into<Option<SequenceOptions>>) -> Self {
        Self { sequences: sequences.into(), ..self }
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

    /// Whether only some tensors were asked for.
    pub(crate) fn is_selection(&self) -> bool {
        !self.tensors.is_empty()
    }

    pub(crate) fn selects(&self, name: &str) -> bool {
        !self.is_selection() || self.tensors.iter().any(|pattern| matches(pattern, name))
    }

    /// The first pattern that none of these names matches.
    pub(crate) fn unmatched_pattern(&self, names: &[&str]) -> Option<&str> {
        let is_matched = |pattern: &str| names.iter().any(|name| matches(pattern, name));
        self.tensors.iter().map(String::as_str).find(|pattern| !is_matched(pattern))
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, after_start)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = after_start.rsplit_once('*').unwrap_or(("", after_start));
    let Some(mut rest) = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) else {
        return false;
    };

    for piece in middle.split('*') {
        let Some((_, after_piece)) = rest.split_once(piece) else { return false };
        rest = after_piece;
    }
    true
}
