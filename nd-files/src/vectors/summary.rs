//! What one pass over the rows tells of word vectors.

use nd_core::internal::Slice;
use nd_io::NonFinite;

const FIRST_WORDS: usize = 8;
/// Allows for vectors that were rounded to four decimals, or to float16.
const UNIT_TOLERANCE: f64 = 1e-3;

#[derive(Debug, Default)]
pub(crate) struct Summary {
    pub first_words: Vec<String>,
    /// A mark for each row.
    pub is_label: Vec<bool>,
    pub lengths: VectorLengths,
    pub non_finite: NonFinite,
}

/// The Euclidean lengths of the finite vectors.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct VectorLengths {
    /// The shortest and the longest, apart from zeros.
    pub range: Option<(f64, f64)>,
    /// How many vectors are all zeros, as padding is.
    pub zeros: usize,
}

impl Summary {
    pub fn add_word(&mut self, word: &str, is_label: bool) {
        if self.first_words.len() < FIRST_WORDS {
            self.first_words.push(word.to_owned());
        }
        self.is_label.push(is_label);
    }

    pub fn add_vector(&mut self, vector: &[f32]) {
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
