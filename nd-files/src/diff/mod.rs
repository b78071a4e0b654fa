//! Comparing two documents of any formats.

mod descriptions;
mod json;
mod movement;
mod words;

use std::collections::HashMap;

use nd_core::internal::{Buffer, Comparer};
use nd_core::{Comparison, Order, Result, Tolerance};
use nd_io::{Source, Tensor, TensorInfo};

pub use self::json::diff_json;
pub(crate) use self::movement::Movement;
use self::words::compare_by_word;
use crate::document::Cursor;
use crate::kinds::vectors::{IS_LABEL, VECTORS};
use crate::{Document, TensorSummary};

/// How two documents differ.
#[derive(Clone, Debug)]
pub struct Diff {
    tensors: Vec<TensorDiff>,
    differences: Vec<String>,
    remarks: Vec<String>,
}

/// One tensor in two documents.
#[derive(Clone, Debug)]
pub struct TensorDiff {
    name: String,
    left: Option<TensorSummary>,
    right: Option<TensorSummary>,
    comparison: Option<Comparison>,
    /// Where it was asked for, and the values could be compared piece by piece.
    pub(crate) movement: Option<Movement>,
}

impl Diff {
    /// Whether the values and the descriptions agree. Element types need not.
    pub fn is_equal(&self) -> bool {
        self.differences.is_empty() && self.tensors.iter().all(TensorDiff::is_equal)
    }

    /// Each tensor of the first document, and then those that only the second has.
    pub fn tensors(&self) -> &[TensorDiff] {
        &self.tensors
    }

    /// What else differs, in words: configurations, normalizers, labels, names, metadata.
    pub fn differences(&self) -> &[String] {
        &self.differences
    }

    /// What differs without making the documents unequal, in words: what one format has no place
    /// for, and what only further training needs.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }
}

impl TensorDiff {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The tensor in the first document, if that has it.
    pub fn left(&self) -> Option<&TensorSummary> {
        self.left.as_ref()
    }

    /// The tensor in the second document, if that has it.
    pub fn right(&self) -> Option<&TensorSummary> {
        self.right.as_ref()
    }

    /// How the values compare, if both documents have the tensor in one shape.
    pub fn comparison(&self) -> Option<&Comparison> {
        self.comparison.as_ref()
    }

    /// Whether both have the tensor, with values within the tolerance.
    pub fn is_equal(&self) -> bool {
        self.comparison.as_ref().is_some_and(Comparison::is_equal)
    }
}

impl Document {
    /// Compares two documents of any formats, tensor by tensor and by value.
    ///
    /// Tensors are paired by name, or with each other if each document has only one.
    /// Word vectors are paired by word, whatever their order. What else the documents hold is
    /// compared too, unless only some tensors were asked for.
    ///
    /// # Errors
    ///
    /// If the values cannot be read.
    pub fn diff(&self, other: &Self, tolerance: Tolerance) -> Result<Diff> {
        Sides { left: self, right: other, tolerance, measures_movement: false }.diff()
    }

    /// An exact comparison that also tells how far each tensor lies from its partner.
    pub(crate) fn measure_against(&self, other: &Self) -> Result<Diff> {
        Sides { left: self, right: other, tolerance: Tolerance::EXACT, measures_movement: true }
            .diff()
    }
}

/// The two documents of a comparison.
struct Sides<'d> {
    left: &'d Document,
    right: &'d Document,
    tolerance: Tolerance,
    measures_movement: bool,
}

impl Sides<'_> {
    fn diff(&self) -> Result<Diff> {
        let mut diff = Diff { tensors: Vec::new(), differences: Vec::new(), remarks: Vec::new() };

        let is_by_word = self.are_paired_by_word()?;
        if is_by_word {
            self.compare_words(&mut diff)?;
        }
        if self.have_values() {
            let done: &[&str] = if is_by_word { &[VECTORS, IS_LABEL] } else { &[] };
            diff.tensors.extend(self.compare_tensors(done)?);
        }
        if !self.left.options.is_selection() && !self.right.options.is_selection() {
            self.compare_descriptions(&mut diff)?;
        }
        Ok(diff)
    }

    /// Arrays with the same words in the same order are compared as they are, in their own types.
    fn are_paired_by_word(&self) -> Result<bool> {
        if !self.left.has_words() || !self.right.has_words() {
            return Ok(false);
        }
        let words = self.left.content.stored_words()?;
        Ok(words.is_none() || words != self.right.content.stored_words()?)
    }

    /// A bare configuration and a model are compared by their configurations alone.
    fn have_values(&self) -> bool {
        let is_bare = |document: &Document| document.content.lack_of_values().is_some();
        self.left.kind() != self.right.kind() || !(is_bare(self.left) || is_bare(self.right))
    }

    fn compare_words(&self, diff: &mut Diff) -> Result<()> {
        let words =
            compare_by_word(&*self.left.embeddings()?, &*self.right.embeddings()?, self.tolerance)?;
        diff.tensors.push(TensorDiff {
            name: VECTORS.into(),
            left: self.left.matrix().cloned(),
            right: self.right.matrix().cloned(),
            comparison: words.comparison,
            movement: None,
        });
        diff.differences.extend(words.differences);
        if self.left.options.has_updater {
            diff.differences.extend(words.training);
        } else {
            diff.remarks.extend(words.training);
        }
        Ok(())
    }

    /// Passes over the tensors that are `done`.
    fn compare_tensors(&self, done: &[&str]) -> Result<Vec<TensorDiff>> {
        let is_wanted = |tensor: &TensorSummary| !done.contains(&tensor.name());
        let right_tensors = self.right.tensors();
        let mut unpaired: HashMap<_, _> =
            right_tensors.iter().map(TensorSummary::name).zip(0..).collect();
        let mut left_cursor = Cursor::new(self.left);
        let mut right_cursor = Cursor::new(self.right);

        let mut tensors = Vec::new();
        for (index, left) in self.left.tensors().iter().enumerate() {
            if !is_wanted(left) {
                continue;
            }
            let partner = match (self.left.tensors(), right_tensors) {
                ([_], [only]) => unpaired.remove(only.name()),
                _ => unpaired.remove(left.name()),
            };

            let mut comparison = None;
            let mut movement = self.measures_movement.then(Movement::default);
            if let Some(partner) = partner
                && right_tensors[partner].shape() == left.shape()
            {
                let left_values = left_cursor.seek(index)?;
                let right_values = right_cursor.seek(partner)?;
                comparison =
                    Some(compare(left_values, right_values, self.tolerance, &mut movement)?);
            }
            tensors.push(TensorDiff {
                name: left.name().to_owned(),
                left: Some(left.clone()),
                right: partner.map(|partner| right_tensors[partner].clone()),
                comparison,
                movement,
            });
        }

        for right in right_tensors {
            if is_wanted(right) && unpaired.contains_key(right.name()) {
                let name = right.name().to_owned();
                tensors.push(TensorDiff {
                    name,
                    left: None,
                    right: Some(right.clone()),
                    comparison: None,
                    movement: None,
                });
            }
        }

        left_cursor.finish()?;
        right_cursor.finish()?;
        Ok(tensors)
    }
}

/// Walks both files at once. If they store the tensor in two orders, the first one's is held.
fn compare(
    (left_info, left): (TensorInfo, &mut dyn Source),
    (right_info, right): (TensorInfo, &mut dyn Source),
    tolerance: Tolerance,
    movement: &mut Option<Movement>,
) -> Result<Comparison> {
    let left = Tensor::of_source(left_info, left);
    let Some(order) =
        [Order::C, Order::F].into_iter().find(|&order| right_info.layout.is_packed(order))
    else {
        *movement = None;
        let right = Tensor::of_source(right_info, right);
        return nd_core::compare(&left.into_array()?, &right.into_array()?, tolerance);
    };

    let mut comparer = Comparer::new(right_info.shape(), order, tolerance);
    let mut scratch = Buffer::scratch(right_info.dtype, right_info.layout.len())?;
    left.for_each(&right_info.layout, &mut |chunk| {
        right.fill(scratch.as_slice_mut().range(0..chunk.len()))?;
        let right_chunk = scratch.as_slice().range(0..chunk.len());
        comparer.push(chunk, right_chunk);
        if let Some(movement) = movement {
            movement.add(chunk, right_chunk);
        }
        Ok(())
    })?;
    Ok(comparer.finish())
}
