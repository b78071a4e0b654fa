use std::borrow::Cow;
use std::sync::Arc;

use nd_core::internal::{counted, reserve, roomy_vec};
use nd_core::ndarray::{Array2, ArrayView2};
use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::Context;

use crate::archive::Original;
use crate::codec::{RawRow, Rows};
use crate::query::{Table, unknown_word};
use crate::reader::Extras;
use crate::vocabulary::Vocabulary;
use crate::{LoadOptions, RowReader, Word};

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
        let (count, dimensions) = vectors.dim();
        let mut embeddings = Self { dimensions, ..Self::default() };
        for word in words {
            let word = word.as_ref();
            if word.is_empty() || !embeddings.words.insert(Word::new(word, false))? {
                let message = format!(
                    "the word {word:?} of row {} is empty or came before",
                    embeddings.len() + 1
                );
                return Err(Error::new(Code::Argument, message));
            }
        }
        check_count(embeddings.len(), "word", count)?;
        embeddings.values = if vectors.is_standard_layout() {
            let (mut values, start) = vectors.into_raw_vec_and_offset();
            values.drain(..start.unwrap_or(0));
            values.truncate(count * dimensions);
            values
        } else {
            vectors.iter().copied().collect()
        };
        Ok(embeddings)
    }

    /// Marks these words as the labels of documents.
    ///
    /// # Errors
    ///
    /// If one is not among the words.
    pub fn with_labels(mut self, labels: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        for label in labels {
            let row = self.index_of(label.as_ref()).ok_or_else(|| unknown_word(label.as_ref()))?;
            self.words[row].is_label = true;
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
        self.words
            .iter_mut()
            .zip(counts)
            .for_each(|(word, &count)| word.training_mut().count = Some(count));
        Ok(Self { original: None, ..self })
    }

    /// For words and a matrix from a file, which are checked and selected as any file's rows are.
    #[doc(hidden)]
    pub fn of_parts(
        words: Vec<(String, bool)>,
        vectors: Array2<f32>,
        options: &LoadOptions,
        place: &Place,
        cx: &Context,
    ) -> Result<Self> {
        let dimensions = vectors.ncols();
        let rows = Parts { words: words.into_iter(), vectors, next: 0, place: place.clone() };
        let collected = Self::collect(&mut RowReader::new(Box::new(rows), options, cx))?;
        Ok(Self { dimensions, warnings: cx.warnings(), ..collected })
    }

    pub(crate) fn collect(reader: &mut RowReader) -> Result<Self> {
        let mut values = Vec::new();
        let words = reader.drain(|row, expected| {
            if expected > 0 {
                values = roomy_vec(expected * row.vector.len())?;
            }
            reserve(&mut values, row.vector.len()).map(|()| values.extend_from_slice(&row.vector))
        })?;
        values.shrink_to_fit();
        let (dimensions, documents) = (reader.dimensions().unwrap_or(0), reader.documents());
        let extras = std::mem::take(&mut reader.extras);
        Ok(Self { words, values, dimensions, documents, extras, ..Self::default() })
    }

    /// The number of words, labels included.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The words and labels, in the order of the rows.
    pub fn words(&self) -> &[Word] {
        &self.words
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
        self.configuration()
            .map_or_else(|| format!(r#"{{"layersSize":{}}}"#, self.dimensions).into(), Cow::from)
    }

    fn table<'s>(&self, values: &'s [f32]) -> Option<ArrayView2<'s, f32>> {
        let rows = values.len().checked_div(self.dimensions).filter(|&rows| rows > 0)?;
        ArrayView2::from_shape((rows, self.dimensions), values).ok()
    }
}

impl Table for Embeddings {
    fn entries(&self) -> &[Word] {
        &self.words
    }

    fn width(&self) -> usize {
        self.dimensions
    }

    fn find(&self, word: &str) -> Option<usize> {
        self.index_of(word)
    }

    fn values<'s>(&'s self, index: usize, _: &'s mut Vec<f32>) -> &'s [f32] {
        self.row(index)
    }
}

crate::query::queries!(Embeddings);

/// Loaded vectors as rows again.
pub(crate) struct InMemory {
    pub embeddings: Arc<Embeddings>,
    pub next: usize,
}

impl Rows for InMemory {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        let Some(word) = self.embeddings.words.get(self.next) else { return Ok(false) };
        word.text().as_bytes().clone_into(&mut row.word);
        self.embeddings.row(self.next).clone_into(&mut row.vector);
        (row.is_label, self.next) = (word.is_label(), self.next + 1);
        Ok(true)
    }

    fn place(&self) -> Place {
        Place::default()
    }
}

/// Words, with their marks, and a matrix that has a row for each.
struct Parts {
    words: std::vec::IntoIter<(String, bool)>,
    vectors: Array2<f32>,
    next: usize,
    place: Place,
}

impl Rows for Parts {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        let Some((word, is_label)) = self.words.next() else { return Ok(false) };
        (row.word, row.is_label) = (word.into(), is_label);
        row.vector = self.vectors.row(self.next).to_vec();
        self.next += 1;
        Ok(true)
    }

    fn place(&self) -> Place {
        self.place.clone()
    }
}

fn check_count(found: usize, noun: &str, rows: usize) -> Result<()> {
    if found == rows {
        return Ok(());
    }
    Err(Error::new(
        Code::Argument,
        format!("got {} for {}", counted(found, noun), counted(rows, "row")),
    ))
}
