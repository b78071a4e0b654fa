//! The inputs of one prediction, with their masks.

use std::collections::BTreeMap;

use nd_core::{ArrayView, Progress};
use nd_serde::dataset::DataSet;
use nd_serde::multi_dataset::MultiDataSet;

/// Borrowed inputs and their masks, for [`Predictor::predict_batch`](crate::Predictor::predict_batch).
///
/// A reference to a [`DataSet`] or a [`MultiDataSet`] converts to one, with its features and both
/// kinds of mask.
#[derive(Clone, Debug)]
pub struct Batch<'a> {
    pub(super) inputs: Vec<ArrayView<'a>>,
    pub(super) features_masks: BTreeMap<usize, ArrayView<'a>>,
    pub(super) labels_masks: BTreeMap<usize, ArrayView<'a>>,
    pub(super) progress: Option<Progress>,
}

impl<'a> Batch<'a> {
    /// One array for each input of the model, without masks.
    pub fn new(inputs: impl IntoIterator<Item: Into<ArrayView<'a>>>) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            features_masks: BTreeMap::new(),
            labels_masks: BTreeMap::new(),
            progress: None,
        }
    }

    /// Masks the input at this position, with 1 for what counts and 0 for padding.
    ///
    /// The mask of sequences is `[batch, time]`, and that of rows `[batch, 1]`. The mask of images
    /// is `[batch, 1, height, width]`, where a side of 1 stands for the whole axis.
    #[must_use]
    pub fn with_features_mask(mut self, input: usize, mask: impl Into<ArrayView<'a>>) -> Self {
        self.features_masks.insert(input, mask.into());
        self
    }

    /// Has the model's output layer at this position multiply its result by a mask.
    ///
    /// The mask is `[batch, time]` for sequences and `[batch, 1]` for rows, or has the output's shape.
    #[must_use]
    pub fn with_labels_mask(mut self, output: usize, mask: impl Into<ArrayView<'a>>) -> Self {
        self.labels_masks.insert(output, mask.into());
        self
    }

    /// Sets a callback that can cancel. It counts examples, and is called between the pieces of a large batch.
    #[must_use]
    pub fn with_progress(self, progress: Progress) -> Self {
        Self { progress: Some(progress), ..self }
    }
}

impl<'a> From<&'a DataSet> for Batch<'a> {
    fn from(data: &'a DataSet) -> Self {
        Self {
            features_masks: by_position([data.features_mask()]),
            labels_masks: by_position([data.labels_mask()]),
            ..Self::new(data.features())
        }
    }
}

impl<'a> From<&'a MultiDataSet> for Batch<'a> {
    fn from(data: &'a MultiDataSet) -> Self {
        let inputs = 0..data.input_count();
        let outputs = 0..data.output_count();
        Self {
            features_masks: by_position(inputs.clone().map(|input| data.features_mask(input))),
            labels_masks: by_position(outputs.map(|output| data.labels_mask(output))),
            ..Self::new(inputs.filter_map(|input| data.features(input)))
        }
    }
}

fn by_position<'a>(
    masks: impl IntoIterator<Item = Option<ArrayView<'a>>>,
) -> BTreeMap<usize, ArrayView<'a>> {
    masks.into_iter().enumerate().filter_map(|(position, mask)| Some((position, mask?))).collect()
}
