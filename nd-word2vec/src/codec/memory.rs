//! Rows that are in memory already.

use std::sync::Arc;
use std::vec;

use nd_core::ndarray::Array2;
use nd_core::{Place, Result};

use super::{RawRow, Rows};
use crate::Embeddings;

/// A file that has to be read whole, as its rows are out of order or lie apart from their words.
pub(crate) struct Held {
    rows: vec::IntoIter<IndexedRow>,
    place: Place,
}

/// A row with the position that its file gives it.
pub(crate) struct IndexedRow {
    pub index: i64,
    pub row: RawRow,
}

impl Held {
    pub fn sorted(mut rows: Vec<IndexedRow>, place: &Place) -> Self {
        rows.sort_by_key(|row| row.index);
        Self { rows: rows.into_iter(), place: place.clone() }
    }
}

impl Rows for Held {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        let Some(next) = self.rows.next() else { return Ok(false) };
        *row = next.row;
        Ok(true)
    }

    fn place(&self) -> Place {
        self.place.clone()
    }
}

/// Loaded vectors as rows again.
pub(crate) struct Loaded {
    embeddings: Arc<Embeddings>,
    next: usize,
}

impl Loaded {
    pub fn new(embeddings: Arc<Embeddings>) -> Self {
        Self { embeddings, next: 0 }
    }
}

impl Rows for Loaded {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        let words = &self.embeddings.words;
        if self.next == words.len() {
            return Ok(false);
        }
        words.text(self.next).as_bytes().clone_into(&mut row.word);
        self.embeddings.row(self.next).clone_into(&mut row.vector);
        row.is_label = words.is_label(self.next);
        self.next += 1;
        Ok(true)
    }

    fn place(&self) -> Place {
        Place::default()
    }
}

/// Words with their marks as labels, and a matrix that has a row for each.
pub(crate) struct Parts {
    words: vec::IntoIter<(String, bool)>,
    vectors: Array2<f32>,
    next: usize,
    place: Place,
}

impl Parts {
    pub fn new(words: Vec<(String, bool)>, vectors: Array2<f32>, place: &Place) -> Self {
        Self { words: words.into_iter(), vectors, next: 0, place: place.clone() }
    }
}

impl Rows for Parts {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        let Some((word, is_label)) = self.words.next() else { return Ok(false) };
        row.word = word.into();
        row.is_label = is_label;
        row.vector = self.vectors.row(self.next).to_vec();
        self.next += 1;
        Ok(true)
    }

    fn place(&self) -> Place {
        self.place.clone()
    }
}
