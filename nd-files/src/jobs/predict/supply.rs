//! All that a prediction reads, cut alike: inputs, their masks, and labels.

use std::collections::BTreeMap;

use nd_core::{Array, Place, Result};
use nd_onnx::Batch;
use nd_serde::internal::{Part, Role};

use super::feed::Feed;

/// A feed for each input, output and mask of the model that the documents have.
#[derive(Default)]
pub(super) struct Supply<'d> {
    feeds: BTreeMap<Part, Feed<'d>>,
    inputs: usize,
    outputs: usize,
}

/// Something for each part of some examples.
pub(super) struct Portion<T> {
    pub features: Vec<T>,
    pub labels: Vec<T>,
    /// By the position of their input.
    pub features_masks: BTreeMap<usize, T>,
    /// By the position of their output.
    pub labels_masks: BTreeMap<usize, T>,
}

impl<'d> Supply<'d> {
    pub fn insert(&mut self, part: Part, feed: Feed<'d>) {
        self.feeds.insert(part, feed);
    }

    /// Makes room for one more input or output.
    pub fn add(&mut self, role: Role) -> Part {
        let count = match role {
            Role::Features => &mut self.inputs,
            Role::Labels => &mut self.outputs,
        };
        *count += 1;
        Part::array(role, *count - 1)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Feed<'d>> {
        self.feeds.iter().filter(|(part, _)| is_input(**part)).map(|(_, feed)| feed)
    }

    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Feed<'d>> {
        self.feeds.iter_mut().filter(|(part, _)| is_input(**part)).map(|(_, feed)| feed)
    }

    /// Of the whole tensors.
    pub fn input_shapes(&self) -> Vec<Vec<usize>> {
        self.inputs().map(|feed| feed.shape().to_vec()).collect()
    }

    /// Takes out the features masks, in the order of their inputs.
    pub fn remove_features_masks(&mut self) -> Vec<Feed<'d>> {
        let is_features_mask =
            |part: &Part, _: &mut Feed<'d>| part.role == Role::Features && part.is_mask;
        self.feeds.extract_if(.., is_features_mask).map(|(_, feed)| feed).collect()
    }

    pub fn has_masks(&self) -> bool {
        self.feeds.keys().any(|part| part.is_mask)
    }

    /// The file of the masks, if one has them all.
    pub fn place_of_masks(&self) -> Option<Place> {
        let masks = self.feeds.iter().filter(|(part, _)| part.is_mask);
        let mut places = masks.map(|(_, feed)| feed.place());
        let first = places.next()?;
        places.all(|place| place == first).then(|| first.clone())
    }

    pub fn is_exhausted(&self) -> bool {
        self.feeds.values().all(|feed| feed.remaining() == 0)
    }

    /// How many of the next examples have one shape in every part. `None` if the parts cannot be cut alike.
    pub fn alike_examples(&self) -> Option<usize> {
        let remaining = self.feeds.values().next()?.remaining();
        if remaining == 0 || self.feeds.values().any(|feed| feed.remaining() != remaining) {
            return None;
        }
        self.feeds.values().map(Feed::alike_examples).min()
    }

    /// The shapes of what [`take`](Self::take) would give.
    pub fn next_shapes(&self, examples: Option<usize>) -> Portion<Vec<usize>> {
        let shapes =
            self.feeds.iter().map(|(&part, feed)| Some((part, feed.next_shape(examples)?)));
        Portion::sorted(shapes.flatten().collect())
    }

    /// The next examples, which must be [alike](Self::alike_examples), or else all.
    pub fn take(&mut self, examples: Option<usize>) -> Result<Portion<Array>> {
        let mut arrays = BTreeMap::new();
        // A feed starts its document's progress anew when it opens, so the features go last.
        for (&part, feed) in self.feeds.iter_mut().rev() {
            if let Some(array) = feed.take(examples)? {
                arrays.insert(part, array);
            }
        }
        Ok(Portion::sorted(arrays))
    }

    /// Runs the checks at the end of each input, such as a checksum.
    pub fn finish(self) -> Result<()> {
        self.feeds.into_values().try_for_each(Feed::finish)
    }
}

fn is_input(part: Part) -> bool {
    part.role == Role::Features && !part.is_mask
}

impl<T> Portion<T> {
    fn sorted(parts: BTreeMap<Part, T>) -> Self {
        let mut portion = Self {
            features: Vec::new(),
            labels: Vec::new(),
            features_masks: BTreeMap::new(),
            labels_masks: BTreeMap::new(),
        };
        for (part, value) in parts {
            let (arrays, masks) = match part.role {
                Role::Features => (&mut portion.features, &mut portion.features_masks),
                Role::Labels => (&mut portion.labels, &mut portion.labels_masks),
            };
            if part.is_mask {
                masks.insert(part.index, value);
            } else {
                arrays.push(value);
            }
        }
        portion
    }
}

impl Portion<Array> {
    pub fn batch(&self) -> Batch<'_> {
        let mut batch = Batch::new(&self.features);
        for (&input, mask) in &self.features_masks {
            batch = batch.with_features_mask(input, mask);
        }
        for (&output, mask) in &self.labels_masks {
            batch = batch.with_labels_mask(output, mask);
        }
        batch
    }
}
