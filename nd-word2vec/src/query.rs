//! Finding words by cosine, ranked as gensim ranks them.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use multiversion::multiversion;
use nd_core::internal::counted;
use nd_core::{Code, Error, Result};

use crate::{Only, Word};

/// The rows that one thread scores at a time.
const BLOCK: usize = 16_384;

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

    /// The direction, at length 1, and the rows to leave out.
    fn resolve(&self, table: &impl Table) -> Result<(Vec<f64>, Vec<usize>)> {
        let rows =
            self.terms.iter().map(|(word, _)| table.require(word)).collect::<Result<Vec<_>>>()?;
        if let Some(vector) = self.vector.filter(|vector| vector.len() != table.width()) {
            let message = format!(
                "the query has {}, but the vectors have {}",
                counted(vector.len(), "value"),
                table.width()
            );
            return Err(Error::new(Code::Argument, message));
        }
        let (mut sum, mut scratch) = (self.vector.map(widened).unwrap_or_default(), Vec::new());
        for (&row, (_, sign)) in rows.iter().zip(&self.terms) {
            let term = unit(widened(table.values(row, &mut scratch)));
            sum.resize(term.len(), 0.0);
            sum.iter_mut().zip(term).for_each(|(sum, value)| *sum += sign * value);
        }
        let direction = unit(sum);
        if direction.iter().all(|&value| value == 0.0)
            || direction.iter().any(|value| !value.is_finite())
        {
            return Err(Error::new(
                Code::Argument,
                "the query has no direction, as its vector is zero or not finite",
            ));
        }
        Ok((direction, rows))
    }
}

/// A word that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbor<'a> {
    word: &'a Word,
    index: usize,
    similarity: f64,
}

impl<'a> Neighbor<'a> {
    /// The word.
    pub fn word(self) -> &'a str {
        self.word.text()
    }

    /// Whether the word stands for a document.
    pub fn is_label(self) -> bool {
        self.word.is_label()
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

/// Sorts the best first, and of equals the earlier row.
#[derive(Clone, Copy, PartialEq)]
struct Ranked {
    similarity: f64,
    index: usize,
}

impl Eq for Ranked {}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        other.similarity.total_cmp(&self.similarity).then(self.index.cmp(&other.index))
    }
}

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Vectors in memory or in a mapped file.
pub(crate) trait Table: Sync + Sized {
    fn entries(&self) -> &[Word];

    fn width(&self) -> usize;

    fn find(&self, word: &str) -> Option<usize>;

    fn values<'s>(&'s self, index: usize, scratch: &'s mut Vec<f32>) -> &'s [f32];

    fn require(&self, word: &str) -> Result<usize> {
        self.find(word).ok_or_else(|| unknown_word(word))
    }
}

pub(crate) fn unknown_word(word: &str) -> Error {
    Error::new(Code::Argument, format!("the word {word:?} is not in the vocabulary"))
}

pub(crate) fn mean(
    table: &impl Table,
    words: impl IntoIterator<Item: AsRef<str>>,
) -> Result<Vec<f32>> {
    let rows =
        words.into_iter().map(|word| table.require(word.as_ref())).collect::<Result<Vec<_>>>()?;
    if rows.is_empty() {
        return Err(Error::new(Code::Argument, "a mean needs at least one word"));
    }
    let (mut sum, mut scratch) = (vec![0.0; table.width()], Vec::new());
    for &row in &rows {
        sum.iter_mut()
            .zip(table.values(row, &mut scratch))
            .for_each(|(sum, &value)| *sum += f64::from(value));
    }
    Ok(sum.into_iter().map(|sum| (sum / rows.len() as f64) as f32).collect())
}

pub(crate) fn similarity(table: &impl Table, a: &str, b: &str) -> Result<f64> {
    let direction = unit(widened(table.values(table.require(a)?, &mut Vec::new())));
    Ok(cosine(&direction, table.values(table.require(b)?, &mut Vec::new())))
}

/// Answers all queries in one pass over the rows.
pub(crate) fn search<'t>(
    table: &'t impl Table,
    queries: &[Query<'_>],
    count: usize,
) -> Result<Vec<Vec<Neighbor<'t>>>> {
    let (words, targets) = (
        table.entries(),
        queries.iter().map(|query| query.resolve(table)).collect::<Result<Vec<_>>>()?,
    );
    let best_of_block = |start: usize| {
        let (mut heaps, mut scratch) = (vec![BinaryHeap::new(); queries.len()], Vec::new());
        for (index, word) in words.iter().enumerate().skip(start).take(BLOCK) {
            let vector = table.values(index, &mut scratch);
            for ((heap, query), (direction, left_out)) in
                heaps.iter_mut().zip(queries).zip(&targets)
            {
                let ranked = Ranked { similarity: cosine(direction, vector), index };
                let is_in_reach =
                    heap.len() < count || heap.peek().is_some_and(|worst| ranked < *worst);
                if is_in_reach
                    && !ranked.similarity.is_nan()
                    && Only::admits(query.only, word.is_label())
                    && !left_out.contains(&index)
                {
                    heap.push(ranked);
                    (heap.len() > count).then(|| heap.pop());
                }
            }
        }
        Ok(heaps)
    };
    let bytes = (words.len() * table.width()) as u64 * 4;
    let blocks =
        nd_io::parallel::map((0..words.len()).step_by(BLOCK).collect(), bytes, best_of_block)?;
    let best = |query: usize| {
        let mut all: Vec<Ranked> = blocks.iter().flat_map(|heaps| &heaps[query]).copied().collect();
        all.sort_unstable();
        all.into_iter()
            .take(count)
            .map(|Ranked { similarity, index }| Neighbor { word: &words[index], index, similarity })
            .collect()
    };
    Ok((0..queries.len()).map(best).collect())
}

fn widened(vector: &[f32]) -> Vec<f64> {
    vector.iter().copied().map(f64::from).collect()
}

fn unit(mut vector: Vec<f64>) -> Vec<f64> {
    let length = vector.iter().map(|value| value * value).sum::<f64>().sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
    vector
}

/// `direction` has length 1. The sums run in lanes so that they vectorize.
#[multiversion(targets("x86_64+avx2"))]
fn cosine(direction: &[f64], vector: &[f32]) -> f64 {
    const LANES: usize = 8;
    let (mut dots, mut squares) = ([0.0; LANES], [0.0; LANES]);
    let mut add = |direction: &[f64], vector: &[f32]| {
        for (((dot, square), toward), &value) in
            dots.iter_mut().zip(&mut squares).zip(direction).zip(vector)
        {
            *dot += toward * f64::from(value);
            *square += f64::from(value) * f64::from(value);
        }
    };
    let ((directions, last_direction), (vectors, last_vector)) =
        (direction.as_chunks::<LANES>(), vector.as_chunks::<LANES>());
    directions.iter().zip(vectors).for_each(|(direction, vector)| add(direction, vector));
    add(last_direction, last_vector);
    match squares.iter().sum::<f64>() {
        0.0 => 0.0,
        square => (dots.iter().sum::<f64>() / square.sqrt()).clamp(-1.0, 1.0),
    }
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

            /// Answers several queries in one pass over the vectors.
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

#[cfg(test)]
mod tests {
    use super::{cosine, unit};

    #[test]
    fn summing_in_lanes_equals_summing_in_turn() {
        for len in 1..40 {
            let direction = unit(nd_testkit::noise(1).take(len).collect());
            let vector: Vec<_> =
                nd_testkit::noise(2).take(len).map(|own| own as f32 - 0.5).collect();
            let plain: f64 =
                unit(super::widened(&vector)).iter().zip(&direction).map(|(a, b)| a * b).sum();
            assert!((cosine(&direction, &vector) - plain).abs() < 1e-14);
        }
    }
}
