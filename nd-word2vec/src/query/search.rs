//! Ranking every row against some queries, in blocks and without a full sort.
//!
//! Estimates only rule rows out. The exact cosines decide, so a query has the same answer alone or
//! among others, on any processor.

use std::ops::Range;

use nd_core::Result;
use nd_core::ndarray::Array2;

use super::estimate::estimate_all;
use super::ranking::{Candidate, Ranked, Ranking};
use super::{Neighbor, Query, Table, Target};

/// The rows that one thread scores at a time.
const BLOCK: usize = 16_384;
/// From so many queries on, one matrix product gives their estimates.
const MANY: usize = 4;
/// The rows and the queries of one product, whose result stays in the cache.
const PRODUCT_ROWS: usize = 256;
const PRODUCT_QUERIES: usize = 512;
/// The estimates that are compared with their bars in one go.
const GROUP: usize = 32;

/// For each query, its best rows in no order.
type Best = Vec<Vec<Ranked<()>>>;

pub(crate) fn search<'t>(
    table: &'t impl Table,
    queries: &[Query<'_>],
    count: usize,
) -> Result<Vec<Vec<Neighbor<'t>>>> {
    let words = table.vocabulary();
    let targets = queries.iter().map(|query| query.resolve(table)).collect::<Result<Vec<_>>>()?;
    let neighbor = |Ranked { similarity, index, .. }| Neighbor {
        word: words.text(index),
        is_label: words.is_label(index),
        index,
        similarity,
    };

    let mut answers = Vec::new();
    for targets in targets.chunks(PRODUCT_QUERIES) {
        for mut best in best_of_table(table, targets, count)? {
            best.sort_unstable();
            answers.push(best.into_iter().take(count).map(neighbor).collect());
        }
    }
    Ok(answers)
}

fn best_of_table(table: &impl Table, targets: &[Target], count: usize) -> Result<Best> {
    let len = table.vocabulary().len();
    let bytes = (len * table.width()) as u64 * 4;
    let blocks = nd_io::parallel::map(pieces(0..len, BLOCK).collect(), bytes, |rows| {
        let mut rankings: Vec<_> =
            targets.iter().map(|target| Ranking::new(target, count)).collect();
        if targets.len() < MANY {
            rank_row_by_row(table, rows, &mut rankings);
        } else {
            rank_by_products(table, rows, targets, &mut rankings)?;
        }
        Ok(rankings)
    })?;

    let mut best: Best = targets.iter().map(|_| Vec::new()).collect();
    for rankings in blocks {
        for (best, ranking) in best.iter_mut().zip(rankings) {
            best.extend(ranking.into_best());
        }
    }
    Ok(best)
}

fn pieces(rows: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(len).map(move |start| start..rows.end.min(start + len))
}

fn rank_row_by_row(table: &impl Table, rows: Range<usize>, rankings: &mut [Ranking<'_, ()>]) {
    let mut scratch = Vec::new();
    for index in rows {
        let vector = table.values(index, &mut scratch);
        let candidate = Candidate { index, vector, is_label: table.vocabulary().is_label(index) };
        for ranking in &mut *rankings {
            ranking.screen(candidate, || ());
        }
    }
}

fn rank_by_products(
    table: &impl Table,
    rows: Range<usize>,
    targets: &[Target],
    rankings: &mut [Ranking<'_, ()>],
) -> Result<()> {
    let width = table.width();
    let directions = targets.iter().flat_map(|target| &target.rough_direction).copied().collect();
    let directions = Array2::from_shape_vec((targets.len(), width), directions)?;
    let mut estimates = Array2::zeros((PRODUCT_ROWS, targets.len()));
    let mut bars: Vec<_> = rankings.iter().map(Ranking::bar).collect();

    let mut scratch = Vec::new();
    for rows in pieces(rows, PRODUCT_ROWS) {
        let vectors = table.rows(rows.clone(), &mut scratch);
        estimate_all(&directions, vectors, &mut estimates)?;

        for ((index, vector), estimates) in rows.zip(vectors.chunks(width)).zip(estimates.rows()) {
            let is_label = table.vocabulary().is_label(index);
            let estimates = estimates.to_slice().unwrap_or_default();
            offer_to_all(Candidate { index, vector, is_label }, estimates, &mut bars, rankings);
        }
    }
    Ok(())
}

/// `bars` are those of the rankings, side by side so that a group is compared without a branch.
fn offer_to_all(
    candidate: Candidate<'_>,
    estimates: &[f32],
    bars: &mut [f32],
    rankings: &mut [Ranking<'_, ()>],
) {
    for group in pieces(0..estimates.len(), GROUP) {
        let pairs = estimates[group.clone()].iter().zip(&bars[group.clone()]);
        if pairs.filter(|(estimate, bar)| estimate < bar).count() == group.len() {
            continue;
        }
        for query in group {
            let is_ruled_out = estimates[query] < bars[query];
            if !is_ruled_out {
                rankings[query].offer(candidate, || ());
                bars[query] = rankings[query].bar();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Embeddings;
    use crate::query::cosine::cosine;

    /// Rows that differ by less than an estimate can tell, at lengths that `f32` cannot square.
    fn near_ties(rows: usize, width: usize) -> Embeddings {
        let scales = [1.0, 3.0, 1e-30, 1e25, 1e-44, 0.0, 1.0, f32::NAN, 1e-9, 1e14];
        let mut noise = nd_testkit::noise(1).map(|share| share as f32 - 0.5);
        let centres: Vec<_> = noise.by_ref().take(7 * width).collect();
        let vectors = Array2::from_shape_fn((rows, width), |(row, column)| {
            let value = centres[row % 7 * width + column] + 1e-3 * noise.next().unwrap();
            value * scales[row % scales.len()]
        });
        Embeddings::new((0..rows).map(|row| row.to_string()), vectors).unwrap()
    }

    #[test]
    fn estimates_change_no_answer_of_a_full_sort() {
        for (rows, width, query_count) in [(BLOCK + 9, 3, 5), (600, 37, 40), (30, 2, 600)] {
            let table = near_ties(rows, width);
            let vectors = (0..query_count).map(|query| table.row(query * 10 % rows));
            let queries: Vec<_> = vectors.map(Query::vector).collect();
            let together = search(&table, &queries, 5).unwrap();

            for (query, answer) in queries.iter().zip(together) {
                let direction = query.resolve(&table).unwrap().direction;
                let mut all: Vec<_> =
                    (0..rows).map(|row| (cosine(&direction, table.row(row)), row)).collect();
                all.retain(|(similarity, _)| !similarity.is_nan());
                all.sort_by(|a, b| b.0.total_cmp(&a.0));

                let ranks: Vec<_> = answer.iter().map(|hit| (hit.similarity, hit.index)).collect();
                assert_eq!(ranks, all[..5]);
                assert_eq!(table.search(query, 5).unwrap(), answer);
            }
        }
    }
}
