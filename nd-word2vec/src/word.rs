//! A word of the vocabulary, or a label among them.

use std::sync::Arc;

use compact_str::CompactString;

/// A word or a document's label, with what training knew of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    text: CompactString,
    is_label: bool,
    pub(crate) training: Option<Arc<Training>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Training {
    pub count: Option<f64>,
    pub documents: i64,
    pub code: Vec<u8>,
    /// The rows of `syn1` along the code, and one number more.
    pub points: Vec<i64>,
}

impl Word {
    pub(crate) fn new(text: &str, is_label: bool, training: Option<Arc<Training>>) -> Self {
        Self { text: text.into(), is_label, training }
    }

    /// The text, unescaped.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it stands for a document.
    pub fn is_label(&self) -> bool {
        self.is_label
    }

    /// How often it occurred in training.
    pub fn count(&self) -> Option<f64> {
        self.training.as_ref()?.count
    }

    /// Its Huffman code as 0s and 1s, from the root; empty if it has none.
    pub fn code(&self) -> &[u8] {
        self.training.as_ref().map_or(&[], |training| &training.code)
    }

    pub(crate) fn documents(&self) -> i64 {
        self.training.as_ref().map_or(0, |training| training.documents)
    }
}

/// One of the two kinds of row in paragraph vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Only {
    /// The words.
    Words,
    /// The labels of documents.
    Labels,
}

impl Only {
    pub(crate) fn admits(only: Option<Self>, is_label: bool) -> bool {
        only.is_none_or(|only| is_label == (only == Self::Labels))
    }
}
