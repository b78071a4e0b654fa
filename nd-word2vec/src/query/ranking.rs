//! The best rows so far for one query.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::Target;
use super::cosine::cosine;
use super::estimate::{estimate, tolerance};
use crate::Only;

/// Sorts the best first, and of equals the earlier row.
pub(super) struct Ranked<T> {
    pub similarity: f64,
    pub index: usize,
    /// What the caller keeps of the row.
    pub kept: T,
}

/// A row that is offered to a [`Ranking`].
#[derive(Clone, Copy)]
pub(super) struct Candidate<'v> {
    pub index: usize,
    pub vector: &'v [f32],
    pub is_label: bool,
}

pub(super) struct Ranking<'t, T> {
    target: &'t Target,
    count: usize,
    /// With the worst on top.
    best: BinaryHeap<Ranked<T>>,
    bar: f32,
}

impl<'t, T> Ranking<'t, T> {
    pub fn new(target: &'t Target, count: usize) -> Self {
        Self { target, count, best: BinaryHeap::new(), bar: f32::NEG_INFINITY }
    }

    /// A row whose estimate is less than this cannot be among the best.
    pub fn bar(&self) -> f32 {
        self.bar
    }

    /// Like [`offer`](Self::offer), but first tries to rule the row out by an estimate.
    pub fn screen(&mut self, candidate: Candidate<'_>, keep: impl FnOnce() -> T) {
        let is_ruled_out = estimate(&self.target.rough_direction, candidate.vector) < self.bar;
        if !is_ruled_out {
            self.offer(candidate, keep);
        }
    }

    /// Takes a row if its exact cosine is among the best. Rows must come in their order.
    pub fn offer(&mut self, candidate: Candidate<'_>, keep: impl FnOnce() -> T) {
        let Candidate { index, vector, is_label } = candidate;
        if !Only::admits(self.target.only, is_label) || self.target.query_rows.contains(&index) {
            return;
        }
        let similarity = cosine(&self.target.direction, vector);
        let is_better = |worst: &Ranked<T>| similarity.total_cmp(&worst.similarity).is_gt();
        let is_in_reach = self.best.len() < self.count || self.best.peek().is_some_and(is_better);
        if similarity.is_nan() || !is_in_reach {
            return;
        }

        self.best.push(Ranked { similarity, index, kept: keep() });
        if self.best.len() > self.count {
            self.best.pop();
        }
        if let Some(worst) = self.best.peek().filter(|_| self.best.len() == self.count) {
            self.bar = (worst.similarity - tolerance(vector.len())) as f32;
        }
    }

    /// In no order.
    pub fn into_best(self) -> Vec<Ranked<T>> {
        self.best.into_vec()
    }
}

impl<T> Ord for Ranked<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.similarity.total_cmp(&self.similarity).then(self.index.cmp(&other.index))
    }
}

impl<T> PartialOrd for Ranked<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Ranked<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Ranked<T> {}
