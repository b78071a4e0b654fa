//! A map of the most frequent words, by their first two principal components.

use nd_core::Result;
use nd_core::ndarray::{Array1, Array2, ArrayRef1, Axis};
use nd_word2vec::{Embeddings, Query};
use serde::Serialize;

/// Only the first rows of a file are loaded. DL4J and word2vec store the frequent words first.
pub(super) const LOADED: usize = 50_000;
const MAPPED: usize = 500;
const NEIGHBORS: usize = 10;

#[derive(Debug, Serialize)]
pub struct WordMap {
    /// The most frequent first.
    pub words: Vec<MappedWord>,
    /// Whether the file has counts. If not, its order stands for them.
    pub is_by_count: bool,
    /// The share of the variance that each axis explains.
    pub explained: [f32; 2],
    /// Among how many words the neighbors were sought.
    pub searched: usize,
}

#[derive(Debug, Serialize)]
pub struct MappedWord {
    pub text: String,
    pub is_label: bool,
    pub count: Option<f64>,
    pub position: [f32; 2],
    /// The nearest first, each with its cosine.
    pub neighbors: Vec<(String, f32)>,
}

impl WordMap {
    /// `None` if no vector has a direction.
    pub(super) fn of(embeddings: &Embeddings) -> Result<Option<Self>> {
        let words = embeddings.words();
        let vectors = embeddings.vectors();
        let has_direction = |&row: &usize| length(&vectors.row(row)).is_normal();
        let count_of = |row: usize| words[row].count().unwrap_or(0.0);

        let mut rows: Vec<_> = (0..words.len()).filter(has_direction).collect();
        rows.sort_by(|&a, &b| count_of(b).total_cmp(&count_of(a)));
        rows.truncate(MAPPED);
        let Some(&first) = rows.first() else { return Ok(None) };

        let mut points = directions(vectors.select(Axis(0), &rows));
        let variance = points.iter().map(|value| value * value).sum::<f32>().max(f32::MIN_POSITIVE);
        let axes = [take_component(&mut points), take_component(&mut points)];

        let queries: Vec<_> = rows.iter().map(|&row| Query::word(words[row].text())).collect();
        let neighbors = embeddings.search_all(&queries, NEIGHBORS)?;
        let mapped = rows.iter().zip(neighbors).enumerate().map(|(index, (&row, neighbors))| {
            let hits = neighbors.iter().map(|hit| (hit.word().to_owned(), hit.similarity() as f32));
            MappedWord {
                text: words[row].text().to_owned(),
                is_label: words[row].is_label(),
                count: words[row].count(),
                position: [axes[0][index], axes[1][index]],
                neighbors: hits.collect(),
            }
        });

        Ok(Some(Self {
            words: mapped.collect(),
            is_by_count: words[first].count().is_some(),
            explained: axes.each_ref().map(|scores| scores.dot(scores) / variance),
            searched: words.len(),
        }))
    }
}

fn length(vector: &ArrayRef1<f32>) -> f32 {
    vector.dot(vector).sqrt()
}

/// The vectors at length 1, as cosines compare them, and around their mean.
fn directions(mut vectors: Array2<f32>) -> Array2<f32> {
    for mut vector in vectors.rows_mut() {
        let length = length(&vector);
        vector /= length;
    }
    if let Some(mean) = vectors.mean_axis(Axis(0)) {
        vectors -= &mean;
    }
    vectors
}

/// Gives each point's score on the first principal component, and takes that out of the points.
///
/// This is power iteration, from the point that lies farthest out.
fn take_component(points: &mut Array2<f32>) -> Array1<f32> {
    const MOST_ROUNDS: usize = 300;
    const SETTLED: f32 = 1e-5;

    let by_dimension = points.t().as_standard_layout().into_owned();
    let farthest = points.rows().into_iter().max_by(|a, b| length(a).total_cmp(&length(b)));
    let unit = |vector: Array1<f32>| &vector / length(&vector).max(f32::MIN_POSITIVE);
    let mut axis = unit(farthest.map(|point| point.to_owned()).unwrap_or_default());
    for _ in 0..MOST_ROUNDS {
        let next = unit(by_dimension.dot(&points.dot(&axis)));
        let step = length(&(&next - &axis));
        axis = next;
        if step < SETTLED {
            break;
        }
    }

    let scores = points.dot(&axis);
    for (mut point, &score) in points.rows_mut().into_iter().zip(&scores) {
        point.scaled_add(-score, &axis);
    }
    scores
}

#[cfg(test)]
mod tests {
    use nd_core::ndarray::array;

    use super::*;

    #[test]
    fn components_come_in_order_of_variance() {
        // A cross along the diagonals, whose arms are 3 and 1 times the root of 2 long.
        let mut points = array![[3.0, 3.0], [-3.0, -3.0], [1.0, -1.0], [-1.0, 1.0]];
        for expected in [[3.0, 3.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0]] {
            let scores = take_component(&mut points).mapv(f32::abs) / 2.0_f32.sqrt();
            assert!(length(&(scores - Array1::from(expected.to_vec()))) < 1e-4);
        }
    }
}
