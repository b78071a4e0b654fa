//! A word of the vocabulary, and how text files spell it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use compact_str::CompactString;
use nd_core::{Code, Error, Result};

pub(crate) const BASE64_PREFIX: &str = "B64:";
pub(crate) const SPACE: &str = "_Az92_";

/// A word or a document's label, with what training knew of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    text: CompactString,
    pub(crate) is_label: bool,
    /// Boxed, as the largest files have none.
    pub(crate) training: Option<Box<Training>>,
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
    pub(crate) fn new(text: &str, is_label: bool) -> Self {
        Self { text: text.into(), is_label, training: None }
    }

    pub(crate) fn trained(self, training: Option<Box<Training>>) -> Self {
        Self { training, ..self }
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

    pub(crate) fn training_mut(&mut self) -> &mut Training {
        self.training.get_or_insert_default()
    }
}

/// The word that a token of a text file stands for.
pub(crate) fn unescape(token: &[u8]) -> Result<Vec<u8>> {
    if let Some(encoded) = token.strip_prefix(BASE64_PREFIX.as_bytes()) {
        return BASE64.decode(encoded).map_err(|error| {
            Error::new(
                Code::Value,
                format!("the word {:?} is not Base64 ({error})", String::from_utf8_lossy(token)),
            )
        });
    }
    Ok(str::from_utf8(token)
        .map_or_else(|_| token.to_vec(), |text| text.replace(SPACE, " ").into()))
}

pub(crate) fn escape(word: &str) -> String {
    format!("{BASE64_PREFIX}{}", BASE64.encode(word))
}
