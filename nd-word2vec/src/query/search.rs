//! Ranking every row against some queries, in blocks and without a full sort.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use nd_core::Result;

use super::cosine::cosine;
use super::{Neighbor, Query, Table, Target};
use crate::{Only, Word};

/// The rows that one thread scores at a time.
const BLOCK: usize = 16_384;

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

/// Answers all queries in one pass over the rows.
pub(crate) fn search<'t>(
    table: &'t impl Table,
    queries: &[Query<'_>],
    count: usize,
) -> Result<Vec<Vec<Neighbor<'t>>>> {
    let words = table.entries();
    let targets = queries.iter().map(|query| query.resolve(table)).collect::<Result<Vec<_>>>()?;

    let starts = (0..words.len()).step_by(BLOCK).collect();
    let bytes = (words.len() * table.width()) as u64 * 4;
    let blocks = nd_io::parallel::map(starts, bytes, |start| {
        Ok(best_of_block(table, &targets, start, count))
    })?;

    let neighbor =
        |Ranked { similarity, index }| Neighbor { word: &words[index], index, similarity };
    let best_of_all = |query: usize| {
        let mut best: Vec<Ranked> =
            blocks.iter().flat_map(|heaps| &heaps[query]).copied().collect();
        best.sort_unstable();
        best.into_iter().take(count).map(neighbor).collect()
    };
    Ok((0..queries.len()).map(best_of_all).collect())
}

/// A heap for each target, with the worst of its best rows on top.
fn best_of_block(
    table: &impl Table,
    targets: &[Target],
    start: usize,
    count: usize,
) -> Vec<BinaryHeap<Ranked>> {
    let mut heaps = vec![BinaryHeap::new(); targets.len()];
    let mut scratch = Vec::new();
    for (index, word) in table.entries().iter().enumerate().skip(start).take(BLOCK) {
        let vector = table.values(index, &mut scratch);
        for (heap, target) in heaps.iter_mut().zip(targets) {
            let ranked = Ranked { similarity: cosine(&target.direction, vector), index };
            let is_in_reach =
                heap.len() < count || heap.peek().is_some_and(|worst| ranked < *worst);
            if is_in_reach && is_answer(target, word, ranked) {
                heap.push(ranked);
                if heap.len() > count {
                    heap.pop();
                }
            }
        }
    }
    heaps
}

fn is_answer(target: &Target, word: &Word, ranked: Ranked) -> bool {
    !ranked.similarity.is_nan()
        && Only::admits(target.only, word.is_label())
        && !target.query_rows.contains(&ranked.index)
}
