//! `MultiDataSet`: examples for a network with several inputs or outputs.

use nd_core::{Array, ArrayView, ArrayViewMut, Result};

use crate::examples::{Arity, Examples, Part, Role};
use crate::nd4j::Record;

/// Examples with any number of arrays of features and of labels, each with a mask or none.
///
/// The placeholder that DL4J stores for a missing mask is read as no mask.
#[derive(Clone, Debug)]
pub struct MultiDataSet(pub(crate) Examples);

crate::examples::verbs::data_set_verbs!(MultiDataSet, "multi-dataset", Arity::Multi);

impl MultiDataSet {
    /// A data set with one array for each input and for each output.
    ///
    /// # Errors
    ///
    /// If the arrays differ in their number of examples.
    pub fn new(
        features: impl IntoIterator<Item = Array>,
        labels: impl IntoIterator<Item = Array>,
    ) -> Result<Self> {
        let mut examples = Examples::new(Arity::Multi);
        examples.features.arrays.extend(features.into_iter().map(Record::from));
        examples.labels.arrays.extend(labels.into_iter().map(Record::from));
        examples.count()?;
        Ok(Self(examples))
    }

    /// Sets the mask of one input.
    ///
    /// # Errors
    ///
    /// If there is no such input, or the mask has another number of examples.
    pub fn with_features_mask(self, input: usize, mask: impl Into<Array>) -> Result<Self> {
        self.with_part(Part::mask(Role::Features, input), mask.into())
    }

    /// Sets the mask of one output.
    ///
    /// # Errors
    ///
    /// If there is no such output, or the mask has another number of examples.
    pub fn with_labels_mask(self, output: usize, mask: impl Into<Array>) -> Result<Self> {
        self.with_part(Part::mask(Role::Labels, output), mask.into())
    }

    /// The number of arrays of features.
    pub fn input_count(&self) -> usize {
        self.0.features.arrays.len()
    }

    /// The number of arrays of labels.
    pub fn output_count(&self) -> usize {
        self.0.labels.arrays.len()
    }

    /// The features of one input.
    pub fn features(&self, input: usize) -> Option<ArrayView<'_>> {
        self.0.features.array(input)
    }

    /// The labels of one output.
    pub fn labels(&self, output: usize) -> Option<ArrayView<'_>> {
        self.0.labels.array(output)
    }

    /// The mask of one input.
    pub fn features_mask(&self, input: usize) -> Option<ArrayView<'_>> {
        self.0.features.mask(input)
    }

    /// The mask of one output.
    pub fn labels_mask(&self, output: usize) -> Option<ArrayView<'_>> {
        self.0.labels.mask(output)
    }

    /// The features of one input, for changing.
    pub fn features_mut(&mut self, input: usize) -> Option<ArrayViewMut<'_>> {
        self.0.features.arrays.get_mut(input).map(Record::view_mut)
    }

    /// The labels of one output, for changing.
    pub fn labels_mut(&mut self, output: usize) -> Option<ArrayViewMut<'_>> {
        self.0.labels.arrays.get_mut(output).map(Record::view_mut)
    }
}
