//! Words with their vectors, in memory.

use std::borrow::Cow;
use std::ops::Range;

use nd_core::internal::counted;
use nd_core::ndarray::{Array2, ArrayView2};
use nd_core::{Code, Error, Result, Warning};

use crate::Word;
use crate::extras::Extras;
use crate::original::Original;
use crate::query::{Table, unknown_word};
use crate::vocabulary::Vocabulary;

/// Words with their vectors, and what training left beside them. Queries never change them.
#[derive(Clone, Debug, Default)]
pub struct Embeddings {
    pub(crate) words: Vocabulary,
    pub(crate) values: Vec<f32>,
    pub(crate) dimensions: usize,
    pub(crate) documents: usize,
    pub(crate) extras: Extras,
    /// How to write the same entries again, until something changes.
    pub(crate) original: Option<Original>,
    pub(crate) warnings: Vec<Warning>,
}

impl Embeddings {
    /// Gives each word a row of the matrix.
    ///
    /// # Errors
    ///
    /// If their numbers differ, or a word is empty or repeated.
    pub fn new(words: impl IntoIterator<Item: AsRef<str>>, vectors: Array2<f32>) -> Result<Self> {
        let mut vocabulary = Vocabulary::default();
        vocabulary.reserve(vectors.nrows().min(vectors.len()))?;
        for word in words {
            let word = word.as_ref();
            if word.is_empty() || !vocabulary.insert(word)? {
                let row = vocabulary.len() + 1;
                let message = format!("the word {word:?} of row {row} is empty or came before");
                return Err(Error::new(Code::Argument, message));
            }
        }
        check_count(vocabulary.len(), "word", vectors.nrows())?;

        let dimensions = vectors.ncols();
        Ok(Self {
            words: vocabulary,
            values: into_row_major(vectors),
            dimensions,
            ..Self::default()
        })
    }

    /// Marks these words as the labels of documents.
    ///
    /// # Errors
    ///
    /// If one is not among the words.
    pub fn with_labels(mut self, labels: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        for label in labels {
            let row = self.index_of(label.as_ref()).ok_or_else(|| unknown_word(label.as_ref()))?;
            self.words.mark_as_label(row)?;
        }
        Ok(Self { original: None, ..self })
    }

    /// Sets how often each word occurred, which shapes the Huffman tree if DL4J trains on.
    ///
    /// # Errors
    ///
    /// If there is not one count for each word.
    pub fn with_counts(mut self, counts: &[f64]) -> Result<Self> {
        check_count(counts.len(), "count", self.len())?;
        for (row, &count) in counts.iter().enumerate() {
            self.words.training_mut(row)?.count = Some(count);
        }
        Ok(Self { original: None, ..self })
    }

    /// The number of words, labels included.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The words and labels, in the order of the rows.
    ///
    /// The first call makes this list, which takes 40 bytes for each word. Queries do not need it.
    pub fn words(&self) -> &[Word] {
        self.words.words()
    }

    /// The row of a word.
    pub fn index_of(&self, word: &str) -> Option<usize> {
        self.words.find(word)
    }

    /// A word's vector.
    ///
    /// # Errors
    ///
    /// If the word is unknown.
    pub fn vector(&self, word: &str) -> Result<&[f32]> {
        self.index_of(word).map(|index| self.row(index)).ok_or_else(|| unknown_word(word))
    }

    /// The matrix, with a row for each word. DL4J calls it `syn0`.
    pub fn vectors(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.len(), self.dimensions), &self.values)
            .unwrap_or_else(|_| ArrayView2::from(&[[0.0; 0]; 0]))
    }

    /// The output weights of hierarchical softmax.
    pub fn syn1(&self) -> Option<ArrayView2<'_, f32>> {
        self.table(&self.extras.syn1)
    }

    /// The output weights of negative sampling.
    pub fn syn1_neg(&self) -> Option<ArrayView2<'_, f32>> {
        self.table(&self.extras.syn1_neg)
    }

    /// The JSON of DL4J's `VectorsConfiguration`.
    pub fn configuration(&self) -> Option<&str> {
        self.extras.configuration.as_deref()
    }

    /// What was odd about the file.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.dimensions..][..self.dimensions]
    }

    /// DL4J has a default for every other key.
    pub(crate) fn configuration_or_default(&self) -> Cow<'_, str> {
        match self.configuration() {
            Some(json) => json.into(),
            None => format!(r#"{{"layersSize":{}}}"#, self.dimensions).into(),
        }
    }

    fn table<'s>(&self, values: &'s [f32]) -> Option<ArrayView2<'s, f32>> {
        let rows = values.len().checked_div(self.dimensions).filter(|&rows| rows > 0)?;
        ArrayView2::from_shape((rows, self.dimensions), values).ok()
    }
}

impl Table for Embeddings {
    fn vocabulary(&self) -> &Vocabulary {
        &self.words
    }

    fn width(&self) -> usize {
        self.dimensions
    }

    fn rows<'s>(&'s self, rows: Range<usize>, _: &'s mut Vec<f32>) -> &'s [f32] {
        &self.values[rows.start * self.dimensions..rows.end * self.dimensions]
    }
}

crate::query::queries!(Embeddings);

/// Copies only a matrix that lies in another order.
fn into_row_major(matrix: Array2<f32>) -> Vec<f32> {
    if !matrix.is_standard_layout() {
        return matrix.iter().copied().collect();
    }
    let len = matrix.len();
    let (mut values, start) = matrix.into_raw_vec_and_offset();
    values.drain(..start.unwrap_or(0));
    values.truncate(len);
    values
}

fn check_count(count: usize, noun: &str, rows: usize) -> Result<()> {
    if count != rows {
        let message = format!("got {} for {}", counted(count, noun), counted(rows, "row"));
        return Err(Error::new(Code::Argument, message));
    }
    Ok(())
}
