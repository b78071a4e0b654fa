//! Data sets of either kind, whose arrays are NumPy's, and folders of them.

use std::path::PathBuf;
use std::sync::Arc;

use nd_files::internal::{Held, LentExamples, document_of, load_examples};
use nd_files::nd_serde::dataset::DataSet;
use nd_files::nd_serde::folder;
use nd_files::nd_serde::internal::{
    self, Arity, Extras, FolderExt, HoldsExamples, Mask, Part, RecordExt, Role,
};
use nd_files::{ArrayView, Code, DType, Error, OpenOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Access, Named, share, to_numpy};
use crate::call::{self, guard};
use crate::error::{Failure, Result, warn};
use crate::options::{Keywords, Reading};

/// A data set on its way to Python, which keeps it so that saving can give the same bytes.
#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct LoadedExamples(Arc<internal::Examples>);

impl From<internal::Examples> for LoadedExamples {
    fn from(examples: internal::Examples) -> Self {
        Self(Arc::new(examples))
    }
}

#[pymethods]
impl LoadedExamples {
    /// The arrays by the names of their tensors. Changing one in place changes this data set.
    fn parts<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let parts = PyDict::new(py);
        for (part, view) in self.0.parts() {
            let array = if self.has_stored_values(part) {
                // Those would be saved, and a change to the array lost.
                to_numpy(py, view.pack_any_order()?)?
            } else {
                let missing = || Error::new(Code::Argument, "the data set has no such part");
                share(py, &self.0, Access::Writable, |data| data.get(part).ok_or_else(missing))?
            };
            parts.set_item(part.name(self.0.arity), array)?;
        }
        Ok(parts)
    }

    fn is_multi(&self) -> bool {
        self.0.arity == Arity::Multi
    }

    fn labels_are_features(&self) -> bool {
        self.0.extras.labels_are_features
    }

    fn label_names(&self) -> Vec<String> {
        self.0.extras.label_names.clone()
    }

    fn metadata(&self) -> Option<&[u8]> {
        self.0.extras.metadata.as_deref()
    }
}

impl LoadedExamples {
    fn has_stored_values(&self, part: Part) -> bool {
        let is_repeat = self.0.extras.labels_are_features && !part.is_mask;
        let side = self.0.side(if is_repeat { Role::Features } else { part.role });
        let record = match side.masks.get(part.index) {
            Some(Mask::Present(mask)) if part.is_mask => Some(mask),
            _ => side.arrays.get(part.index),
        };
        record.is_some_and(RecordExt::has_stored_values)
    }

    fn is_same_as(&self, parts: &Named, arity: Arity, extras: &Extras) -> bool {
        let loaded = &self.0;
        let has_same_values = |(name, given): (&str, ArrayView<'_>)| {
            let stored = Part::parse(name).and_then(|(part, _)| loaded.get(part));
            stored.is_some_and(|stored| are_same(&stored, &given))
        };

        loaded.arity == arity
            && loaded.extras.labels_are_features == extras.labels_are_features
            && loaded.extras.label_names == extras.label_names
            && loaded.extras.metadata == extras.metadata
            && loaded.parts().len() == parts.0.len()
            && parts.views().all(has_same_values)
    }
}

/// Whether NumPy's array is the stored one, or a copy of it that has not changed.
fn are_same(stored: &ArrayView<'_>, given: &ArrayView<'_>) -> bool {
    if stored.dtype() == DType::BF16 {
        return stored.cast(DType::F32).is_ok_and(|widened| are_same(&widened.view(), given));
    }
    if stored.dtype() != given.dtype() || stored.shape() != given.shape() {
        return false;
    }

    let (Some(stored_values), Some(given_values)) = (stored.storage_slice(), given.storage_slice())
    else {
        return false;
    };
    let (stored_bytes, given_bytes) = (stored_values.as_bytes(), given_values.as_bytes());
    let mut axes = stored.strides().iter().zip(given.strides()).zip(stored.shape());
    let has_same_order = stored.is_empty() || axes.all(|((a, b), &side)| a == b || side == 1);
    has_same_order && (std::ptr::eq(stored_bytes, given_bytes) || stored_bytes == given_bytes)
}

/// A data set of Python's, lent for one call.
#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Examples(Arc<LentExamples>);

impl Examples {
    pub fn held(&self) -> Held {
        Held::Examples(self.0.clone())
    }

    /// A copy that the library may change.
    pub fn copied(&self) -> nd_files::Result<internal::Examples> {
        load_examples(&document_of(self.held(), &OpenOptions::new())?)
    }
}

#[pymethods]
impl Examples {
    #[new]
    fn new(
        parts: Named,
        is_multi: bool,
        labels_are_features: bool,
        label_names: Vec<String>,
        metadata: Option<Vec<u8>>,
        loaded: Option<&LoadedExamples>,
    ) -> Result<Self> {
        let arity = if is_multi { Arity::Multi } else { Arity::Single };
        let written_by = loaded.and_then(|loaded| loaded.0.written_by());
        let extras =
            Extras { labels_are_features, label_names, metadata, written_by, ..Extras::default() };

        let unchanged = loaded.filter(|loaded| loaded.is_same_as(&parts, arity, &extras));
        if let (None, Some(metadata)) = (unchanged, &extras.metadata) {
            guard(|| DataSet::default().with_metadata(metadata.clone()))?;
        }
        let loaded = unchanged.map(|loaded| loaded.0.clone());
        Ok(Self(Arc::new(LentExamples { parts: Arc::new(parts), arity, extras, loaded })))
    }

    fn shuffled(&self, py: Python<'_>, seed: u64) -> Result<LoadedExamples> {
        let shuffled =
            call::run_briefly(py, || DataSet::from_examples(self.copied()?).shuffled(seed))?;
        Ok(shuffled.into_examples().into())
    }

    #[staticmethod]
    fn join(py: Python<'_>, batches: Vec<Py<Self>>) -> Result<LoadedExamples> {
        let joined = call::run_briefly(py, || {
            let copies =
                batches.iter().map(|batch| batch.get().copied().map(DataSet::from_examples));
            DataSet::join(&copies.collect::<nd_files::Result<Vec<_>>>()?)
        })?;
        Ok(joined.into_examples().into())
    }
}

#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Folder(folder::Folder);

#[pymethods]
impl Folder {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, options: Keywords<'_>) -> Result<Self> {
        let reading = Reading::take_all(options)?;
        call::run_briefly(py, || folder::Folder::open_with(path, &reading.read)).map(Self)
    }

    /// Issues the warnings of the listing.
    fn warn(&self, py: Python<'_>) -> PyResult<()> {
        warn(py, self.0.warnings())
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn batch(&self, py: Python<'_>, index: usize) -> Result<LoadedExamples> {
        let batch = call::run_briefly(py, || self.0.examples_at(index).transpose())?;
        let batch = batch.ok_or_else(|| Failure::of_argument("the folder has no such batch"))?;
        warn(py, &batch.warnings)?;
        Ok(batch.into())
    }
}
