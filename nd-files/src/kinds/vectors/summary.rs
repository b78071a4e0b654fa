//! What one pass over the rows tells of word vectors.

use nd_core::Result;
use nd_core::internal::Slice;
use nd_io::NonFinite;
use nd_word2vec::{Embeddings, RowReader, internal};

const FIRST_WORDS: usize = 8;
/// Allows for vectors that were rounded to four decimals, or to float16.
const UNIT_TOLERANCE: f64 = 1e-3;

#[derive(Debug, Default)]
pub(super) struct Summary {
    pub dimensions: usize,
    pub first_words: Vec<String>,
    /// A mark for each row.
    pub is_label: Vec<bool>,
    pub lengths: VectorLengths,
    pub non_finite: NonFinite,
    /// As the header counts them.
    pub documents: usize,
    /// Whether the file is known to need no mending, in its header or in any word.
    pub is_regular: bool,
}

/// The Euclidean lengths of the finite vectors.
#[derive(Clone, Copy, Debug, Default)]
pub struct VectorLengths {
    /// The shortest and the longest, apart from zeros.
    pub range: Option<(f64, f64)>,
    /// How many vectors are all zeros, as padding is.
    pub zeros: usize,
}

impl Summary {
    pub fn of_rows(mut rows: RowReader) -> Result<Self> {
        let mut summary = Self::default();
        while let Some(row) = rows.next_row()? {
            summary.add_word(row.word(), row.is_label());
            summary.add_vector(row.vector());
        }

        summary.dimensions = rows.dimensions().unwrap_or(0);
        summary.documents = internal::document_count(&rows);
        summary.is_regular = internal::is_regular(&rows);
        Ok(summary)
    }

    /// Leaves out all that takes a look at the values.
    pub fn of_words(embeddings: &Embeddings) -> Self {
        let mut summary = Self { dimensions: embeddings.dimensions(), ..Self::default() };
        for (word, is_label) in internal::marked_words(embeddings) {
            summary.add_word(word, is_label);
        }
        summary
    }

    pub fn of_embeddings(embeddings: &Embeddings) -> Self {
        let mut summary = Self::of_words(embeddings);
        for vector in embeddings.vectors().rows() {
            summary.add_vector(vector.as_slice().unwrap_or_default());
        }
        summary
    }

    pub fn words(&self) -> usize {
        self.is_label.len()
    }

    pub fn has_labels(&self) -> bool {
        self.is_label.contains(&true)
    }

    fn add_word(&mut self, word: &str, is_label: bool) {
        if self.first_words.len() < FIRST_WORDS {
            self.first_words.push(word.to_owned());
        }
        self.is_label.push(is_label);
    }

    fn add_vector(&mut self, vector: &[f32]) {
        let length = length_of(vector);
        if length.is_finite() {
            self.lengths.add(length);
        } else {
            self.non_finite.add("the vectors", Slice::new(vector));
        }
    }
}

impl VectorLengths {
    /// Whether every vector that has a direction has the length 1.
    pub fn is_unit(self) -> bool {
        self.range.is_some_and(|(shortest, longest)| {
            shortest >= 1.0 - UNIT_TOLERANCE && longest <= 1.0 + UNIT_TOLERANCE
        })
    }

    fn add(&mut self, length: f64) {
        if length == 0.0 {
            self.zeros += 1;
            return;
        }
        let (shortest, longest) = self.range.unwrap_or((length, length));
        self.range = Some((shortest.min(length), longest.max(length)));
    }
}

/// The sums run in lanes so that they vectorize.
fn length_of(vector: &[f32]) -> f64 {
    const LANES: usize = 8;
    let square = |value: &f32| f64::from(*value).powi(2);

    let (chunks, rest) = vector.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for chunk in chunks {
        for (sum, value) in sums.iter_mut().zip(chunk) {
            *sum += square(value);
        }
    }
    sums.into_iter().chain(rest.iter().map(square)).sum::<f64>().sqrt()
}
