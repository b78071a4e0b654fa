//! `DataSet`: features and labels, with their masks.
//!
//! ```
//! use nd_serde::dataset::{self, DataSet};
//! use nd_serde::ndarray::array;
//!
//! let features = array![[5.1_f32, 3.5], [7.0, 3.2], [6.3, 3.3]];
//! let labels = array![[1.0_f32, 0.0], [0.0, 1.0], [0.0, 1.0]];
//! let data = DataSet::new(features).with_labels(labels)?.with_label_names(["setosa", "other"]);
//!
//! let mut bytes = Vec::new();
//! dataset::write(&mut bytes, &data)?;
//! let sizes = dataset::read(bytes.as_slice())?.batches(2)?.map(|batch| Ok(batch?.len())).collect::<nd_serde::Result<Vec<_>>>()?;
//! assert_eq!(sizes, [2, 1]);
//! # Ok::<(), nd_serde::Error>(())
//! ```

use nd_core::{Array, ArrayView, ArrayViewMut, Result};

use crate::examples::{Arity, Examples, Part, Role};
use crate::nd4j::Record;

/// Examples with one array of features and one of labels. Axis 0 counts the examples.
#[derive(Clone, Debug, Default)]
pub struct DataSet(pub(crate) Examples);

crate::examples::verbs::data_set_verbs!(DataSet, "dataset", Arity::Single);

impl DataSet {
    /// A data set with features only.
    pub fn new(features: impl Into<Array>) -> Self {
        let mut data = Self::default();
        data.0.features.arrays.push(Record::from(features.into()));
        data
    }

    /// Sets the labels.
    ///
    /// # Errors
    ///
    /// If they have another number of examples.
    pub fn with_labels(mut self, labels: impl Into<Array>) -> Result<Self> {
        self.0.labels.arrays.clear();
        self.0.extras.labels_are_features = false;
        self.with_part(Part::array(Role::Labels, 0), labels.into())
    }

    /// Makes the features their own labels, as for an autoencoder. They are stored once.
    #[must_use]
    pub fn with_features_as_labels(mut self) -> Self {
        self.0.labels.arrays.clear();
        self.0.extras.labels_are_features = !self.0.features.arrays.is_empty();
        self
    }

    /// Sets the features' mask: 1 where a value counts and 0 where not, `[examples, time]` for sequences.
    ///
    /// # Errors
    ///
    /// If it has another number of examples.
    pub fn with_features_mask(self, mask: impl Into<Array>) -> Result<Self> {
        self.with_part(Part::mask(Role::Features, 0), mask.into())
    }

    /// Sets the labels' mask.
    ///
    /// # Errors
    ///
    /// If it has another number of examples.
    pub fn with_labels_mask(self, mask: impl Into<Array>) -> Result<Self> {
        self.with_part(Part::mask(Role::Labels, 0), mask.into())
    }

    /// Names the classes. Releases before 1.0.0-M2 ignore the names.
    #[must_use]
    pub fn with_label_names(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.0.extras.label_names = names.into_iter().map(Into::into).collect();
        self.0.extras.stored_names = None;
        self
    }

    /// The features.
    pub fn features(&self) -> Option<ArrayView<'_>> {
        self.0.features.array(0)
    }

    /// The labels.
    pub fn labels(&self) -> Option<ArrayView<'_>> {
        self.0.get(Part::array(Role::Labels, 0))
    }

    /// The features' mask.
    pub fn features_mask(&self) -> Option<ArrayView<'_>> {
        self.0.features.mask(0)
    }

    /// The labels' mask.
    pub fn labels_mask(&self) -> Option<ArrayView<'_>> {
        self.0.labels.mask(0)
    }

    /// The features, for changing.
    pub fn features_mut(&mut self) -> Option<ArrayViewMut<'_>> {
        self.0.features.arrays.first_mut().map(Record::view_mut)
    }

    /// The labels, for changing. Where they are the features, both change.
    pub fn labels_mut(&mut self) -> Option<ArrayViewMut<'_>> {
        let role = if self.labels_are_features() { Role::Features } else { Role::Labels };
        self.0.side_mut(role).arrays.first_mut().map(Record::view_mut)
    }

    /// Whether the labels are the very same array as the features.
    pub fn labels_are_features(&self) -> bool {
        self.0.extras.labels_are_features
    }

    /// The names of the classes; empty if there are none.
    pub fn label_names(&self) -> &[String] {
        &self.0.extras.label_names
    }
}
