//! Finding words by cosine, ranked as gensim ranks them.

mod cosine;
mod estimate;
mod excerpt;
mod ranking;
mod search;

use std::ops::Range;

use nd_core::internal::counted;
use nd_core::{Code, Error, Result};

use self::cosine::{cosine, unit, widened};
pub use self::excerpt::Question;
pub(crate) use self::search::search;
use crate::Only;
use crate::vocabulary::Vocabulary;

/// What to look for: a sum of words, each scaled to length 1, or a vector.
///
/// ```
/// use nd_word2vec::{Embeddings, Query};
///
/// let words = Embeddings::read("man 1 0 0\nwoman 0 1 0\nking 1 0 1\nqueen 0 1 1\n".as_bytes())?;
/// let best = words.search(&Query::word("king").minus("man").plus("woman"), 1)?;
/// assert_eq!(best[0].word(), "queen");
/// # Ok::<(), nd_word2vec::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Query<'a> {
    terms: Vec<(&'a str, f64)>,
    vector: Option<&'a [f32]>,
    only: Option<Only>,
}

impl<'a> Query<'a> {
    /// Near a word. The words of a query are left out of its result.
    pub fn word(word: &'a str) -> Self {
        Self::default().plus(word)
    }

    /// Near a vector.
    pub fn vector(vector: &'a [f32]) -> Self {
        Self { vector: Some(vector), ..Self::default() }
    }

    /// Also near this word.
    #[must_use]
    pub fn plus(mut self, word: &'a str) -> Self {
        self.terms.push((word, 1.0));
        self
    }

    /// Away from this word.
    #[must_use]
    pub fn minus(mut self, word: &'a str) -> Self {
        self.terms.push((word, -1.0));
        self
    }

    /// Ranks only the words, or only the labels.
    #[must_use]
    pub fn only(self, only: impl Into<Option<Only>>) -> Self {
        Self { only: only.into(), ..self }
    }

    fn resolve(&self, table: &impl Table) -> Result<Target> {
        let query_rows = rows_of(table, self.terms.iter().map(|(word, _)| word))?;
        if let Some(vector) = self.vector.filter(|vector| vector.len() != table.width()) {
            let values = counted(vector.len(), "value");
            let message = format!("the query has {values}, but the vectors have {}", table.width());
            return Err(Error::new(Code::Argument, message));
        }

        let mut sum = self.vector.map(widened).unwrap_or_default();
        let mut scratch = Vec::new();
        for (&row, (_, sign)) in query_rows.iter().zip(&self.terms) {
            let term = unit(widened(table.values(row, &mut scratch)));
            sum.resize(term.len(), 0.0);
            for (total, value) in sum.iter_mut().zip(term) {
                *total += sign * value;
            }
        }

        let direction = unit(sum);
        let is_zero = direction.iter().all(|&value| value == 0.0);
        if is_zero || direction.iter().any(|value| !value.is_finite()) {
            let message = "the query has no direction, as its vector is zero or not finite";
            return Err(Error::new(Code::Argument, message));
        }
        let rough_direction = direction.iter().map(|&value| value as f32).collect();
        Ok(Target { direction, rough_direction, query_rows, only: self.only })
    }
}

/// A query whose words have been looked up.
struct Target {
    /// Of length 1.
    direction: Vec<f64>,
    /// The same, for estimates.
    rough_direction: Vec<f32>,
    /// The rows of the query's words, which are no answers.
    query_rows: Vec<usize>,
    only: Option<Only>,
}

/// A word that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbor<'a> {
    word: &'a str,
    is_label: bool,
    index: usize,
    similarity: f64,
}

impl<'a> Neighbor<'a> {
    /// The word.
    pub fn word(self) -> &'a str {
        self.word
    }

    /// Whether the word stands for a document.
    pub fn is_label(self) -> bool {
        self.is_label
    }

    /// The word's row.
    pub fn index(self) -> usize {
        self.index
    }

    /// The cosine with the query. It is 0 for a vector of zeros.
    pub fn similarity(self) -> f64 {
        self.similarity
    }
}

/// Vectors in memory or in a mapped file.
pub(crate) trait Table: Sync + Sized {
    fn vocabulary(&self) -> &Vocabulary;

    fn width(&self) -> usize;

    /// The vectors of some rows, end to end.
    fn rows<'s>(&'s self, rows: Range<usize>, scratch: &'s mut Vec<f32>) -> &'s [f32];

    fn values<'s>(&'s self, index: usize, scratch: &'s mut Vec<f32>) -> &'s [f32] {
        self.rows(index..index + 1, scratch)
    }

    fn require(&self, word: &str) -> Result<usize> {
        self.vocabulary().find(word).ok_or_else(|| unknown_word(word))
    }
}

pub(crate) fn unknown_word(word: &str) -> Error {
    Error::new(Code::Argument, format!("the word {word:?} is not in the vocabulary"))
}

fn rows_of(table: &impl Table, words: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<usize>> {
    words.into_iter().map(|word| table.require(word.as_ref())).collect()
}

pub(crate) fn mean(
    table: &impl Table,
    words: impl IntoIterator<Item: AsRef<str>>,
) -> Result<Vec<f32>> {
    let rows = rows_of(table, words)?;
    if rows.is_empty() {
        return Err(Error::new(Code::Argument, "a mean needs at least one word"));
    }

    let mut sum = vec![0.0; table.width()];
    let mut scratch = Vec::new();
    for &row in &rows {
        for (total, &value) in sum.iter_mut().zip(table.values(row, &mut scratch)) {
            *total += f64::from(value);
        }
    }
    Ok(sum.into_iter().map(|total| (total / rows.len() as f64) as f32).collect())
}

pub(crate) fn similarity(table: &impl Table, a: &str, b: &str) -> Result<f64> {
    let mut scratch = Vec::new();
    let direction = unit(widened(table.values(table.require(a)?, &mut scratch)));
    Ok(cosine(&direction, table.values(table.require(b)?, &mut scratch)))
}

/// The query methods of a [`Table`], which is private and so cannot lend them.
macro_rules! queries {
    ($table:ty) => {
        impl $table {
            /// The mean of the words' vectors, as they are stored.
            ///
            /// # Errors
            ///
            /// If a word is unknown, or there is none.
            pub fn mean(
                &self,
                words: impl IntoIterator<Item: AsRef<str>>,
            ) -> nd_core::Result<Vec<f32>> {
                $crate::query::mean(self, words)
            }

            /// The cosine of two words' vectors.
            ///
            /// # Errors
            ///
            /// If a word is unknown.
            pub fn similarity(&self, a: &str, b: &str) -> nd_core::Result<f64> {
                $crate::query::similarity(self, a, b)
            }

            /// The `count` words that are nearest to a word.
            ///
            /// # Errors
            ///
            /// As for [`search`](Self::search).
            pub fn nearest(
                &self,
                word: &str,
                count: usize,
            ) -> nd_core::Result<Vec<$crate::Neighbor<'_>>> {
                self.search(&$crate::Query::word(word), count)
            }

            /// The `count` best answers, best first. Of equals the earlier row comes first, and
            /// rows that are not finite are left out.
            ///
            /// # Errors
            ///
            /// If a word is unknown, or the query's vector has another length or no direction.
            pub fn search(
                &self,
                query: &$crate::Query<'_>,
                count: usize,
            ) -> nd_core::Result<Vec<$crate::Neighbor<'_>>> {
                Ok(self.search_all(std::slice::from_ref(query), count)?.concat())
            }

            /// Answers several queries, each as [`search`](Self::search) does, and many far faster.
            ///
            /// # Errors
            ///
            /// As for [`search`](Self::search).
            pub fn search_all(
                &self,
                queries: &[$crate::Query<'_>],
                count: usize,
            ) -> nd_core::Result<Vec<Vec<$crate::Neighbor<'_>>>> {
                $crate::query::search(self, queries, count)
            }
        }
    };
}

pub(crate) use queries;
