use std::collections::HashMap;

use nd_core::internal::{Buffer, Comparer};
use nd_core::{Comparison, Order, Result, Tolerance};
use nd_io::{Source, Tensor, TensorInfo};

use crate::document::{Body, Cursor};
use crate::{Document, TensorSummary};

/// How two documents differ.
#[derive(Clone, Debug)]
pub struct Diff {
    tensors: Vec<TensorDiff>,
    differences: Vec<String>,
}

/// One tensor in two documents.
#[derive(Clone, Debug)]
pub struct TensorDiff {
    name: String,
    left: Option<TensorSummary>,
    right: Option<TensorSummary>,
    comparison: Option<Comparison>,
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

    /// What else differs, in words: configurations, a normalizer's settings, label names.
    pub fn differences(&self) -> &[String] {
        &self.differences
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
    /// Word vectors are paired by word, whatever their order.
    ///
    /// # Errors
    ///
    /// If the values cannot be read.
    pub fn diff(&self, other: &Self, tolerance: Tolerance) -> Result<Diff> {
        if self.has_words() && other.has_words() {
            let (comparison, differences) = crate::vectors::compare_by_word(
                &*self.embeddings()?,
                &*other.embeddings()?,
                tolerance,
            )?;
            let [left, right] = [self, other].map(|document| document.matrix().cloned());
            let vectors =
                TensorDiff { name: crate::vectors::VECTORS.into(), left, right, comparison };
            return Ok(Diff { tensors: vec![vectors], differences });
        }
        let mut diff = Diff { tensors: Vec::new(), differences: self.differences(other) };
        if [self, other].iter().any(|document| matches!(document.body, Body::Configuration(_)))
            && self.kind() == other.kind()
        {
            return Ok(diff);
        }
        let mut unpaired: HashMap<_, _> =
            other.tensors().iter().map(TensorSummary::name).zip(0..).collect();
        let (mut ours, mut theirs) = (Cursor::new(self), Cursor::new(other));
        for (index, left) in self.tensors().iter().enumerate() {
            let name = if let ([_], [only]) = (self.tensors(), other.tensors()) {
                only.name()
            } else {
                left.name()
            };
            let (partner, mut comparison) = (unpaired.remove(name), None);
            if let Some(partner) =
                partner.filter(|&partner| other.tensors()[partner].shape() == left.shape())
            {
                comparison = Some(compare(ours.seek(index)?, theirs.seek(partner)?, tolerance)?);
            }
            let right = partner.map(|partner| other.tensors()[partner].clone());
            diff.tensors.push(TensorDiff {
                name: left.name().to_owned(),
                left: Some(left.clone()),
                right,
                comparison,
            });
        }
        let extra = other.tensors().iter().filter(|right| unpaired.contains_key(right.name()));
        diff.tensors.extend(extra.map(|right| TensorDiff {
            name: right.name().to_owned(),
            left: None,
            right: Some(right.clone()),
            comparison: None,
        }));
        ours.finish().and_then(|()| theirs.finish()).map(|()| diff)
    }

    fn differences(&self, other: &Self) -> Vec<String> {
        if !self.options.tensors.is_empty() {
            return Vec::new();
        }
        let mut found = self
            .configuration()
            .zip(other.configuration())
            .map(|(ours, theirs)| ours.differences(theirs))
            .unwrap_or_default();
        if let (Body::Normalizer(ours), Body::Normalizer(theirs)) = (&self.body, &other.body) {
            let [ours, theirs] = [ours, theirs].map(|normalizer| {
                (
                    normalizer.kind(),
                    normalizer.range(),
                    normalizer.brightest_pixel(),
                    normalizer.scheme(),
                    normalizer.custom(),
                )
            });
            found.extend((ours != theirs).then(|| match (ours.1, theirs.1) {
                _ if ours.0 != theirs.0 => format!("the kind is {} against {}", ours.0, theirs.0),
                (Some(ours), Some(theirs)) if ours != theirs => {
                    format!("the target range is {ours:?} against {theirs:?}")
                }
                _ => "the normalizers' settings differ".to_owned(),
            }));
        }
        let (ours, theirs) = (self.label_names(), other.label_names());
        found.extend(
            (ours != theirs && !ours.is_empty() && !theirs.is_empty())
                .then(|| format!("the label names are {ours:?} against {theirs:?}")),
        );
        found
    }
}

/// Walks both files at once. If they store the tensor in two orders, the first one's is held.
fn compare(
    (ours, left): (TensorInfo, &mut dyn Source),
    (theirs, right): (TensorInfo, &mut dyn Source),
    tolerance: Tolerance,
) -> Result<Comparison> {
    let left = Tensor::of_source(ours, left);
    let Some(order) = [Order::C, Order::F].into_iter().find(|&own| theirs.layout.is_packed(own))
    else {
        let right = Tensor::of_source(theirs, right);
        return nd_core::compare(&left.into_array()?, &right.into_array()?, tolerance);
    };
    let mut comparer = Comparer::new(theirs.shape(), order, tolerance);
    let mut scratch = Buffer::scratch(theirs.dtype, theirs.layout.len())?;
    left.for_each(&theirs.layout, &mut |chunk| {
        right.fill(scratch.as_slice_mut().range(0..chunk.len()))?;
        comparer.push(chunk, scratch.as_slice().range(0..chunk.len()));
        Ok(())
    })?;
    Ok(comparer.finish())
}
