//! A normalizer that is ready to use.

use std::sync::Arc;

use nd_files::ApplyOptions;
use nd_files::internal::{apply_to_array, apply_to_examples, apply_to_view};
use nd_files::nd_normalize;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Lent, Named, change_in_place, to_dict, to_numpy};
use crate::call::{self, guard};
use crate::error::{Failure, Result};
use crate::examples::{Examples, LoadedExamples};
use crate::options::Keywords;

#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Normalizer(pub Arc<nd_normalize::Normalizer>);

impl From<nd_normalize::Normalizer> for Normalizer {
    fn from(normalizer: nd_normalize::Normalizer) -> Self {
        Self(Arc::new(normalizer))
    }
}

#[pymethods]
impl Normalizer {
    #[staticmethod]
    fn image(brightest: f64, options: Keywords<'_>) -> Result<Self> {
        let range = options.range("range")?.unwrap_or((0.0, 1.0));
        if !(brightest > 0.0 && brightest.is_finite()) {
            return Err(Failure::of_argument("brightest: expected a number above 0, such as 255"));
        }
        Ok(nd_normalize::Normalizer::image(range, brightest).into())
    }

    #[staticmethod]
    fn of_statistics(statistics: Named, options: Keywords<'_>) -> Result<Self> {
        let range = options.range("range")?;
        Ok(guard(|| nd_normalize::Normalizer::from_named(statistics.to_arrays()?, range))?.into())
    }

    fn kind(&self) -> String {
        self.0.kind().to_string()
    }

    fn has_labels(&self) -> bool {
        self.0.has_labels()
    }

    fn range(&self) -> Option<(f64, f64)> {
        self.0.range()
    }

    fn brightest(&self) -> Option<f64> {
        self.0.brightest_pixel()
    }

    /// The number of features of the first input, if that is fixed.
    fn width(&self) -> Option<usize> {
        self.0.input(0)?.width()
    }

    fn labels_width(&self) -> Option<usize> {
        self.0.output(0)?.width()
    }

    /// The release whose arithmetic it follows, unless the caller named one.
    fn latest_writer(&self) -> Option<String> {
        self.0.written_by().map(|range| range.latest().to_string())
    }

    fn statistics<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let named = self.0.to_named().into_iter();
        let copies = named.map(|(name, view)| Ok((name, view.pack_any_order()?)));
        to_dict(py, copies.collect::<nd_files::Result<_>>()?)
    }

    /// Without `copies`, the result is the array itself if that can be changed.
    fn apply_to_array<'py>(
        &self,
        array: &Bound<'py, PyAny>,
        reverts: bool,
        is_labels: bool,
        copies: bool,
    ) -> Result<Bound<'py, PyAny>> {
        let options = if is_labels { options(reverts).with_labels() } else { options(reverts) };
        if !copies && change_in_place(array, |view| apply_to_view(&self.0, view, &options))? {
            return Ok(array.clone());
        }

        let given = Lent::of(array)?;
        let result = call::run_briefly(array.py(), || {
            apply_to_array(&self.0, given.view().pack_any_order()?, &options)
        })?;
        to_numpy(array.py(), result)
    }

    fn apply_to_examples(
        &self,
        py: Python<'_>,
        examples: &Examples,
        reverts: bool,
    ) -> Result<LoadedExamples> {
        let apply = || apply_to_examples(&self.0, examples.copied()?, &options(reverts));
        Ok(call::run_briefly(py, apply)?.into())
    }
}

fn options(reverts: bool) -> ApplyOptions {
    if reverts { ApplyOptions::new().with_revert() } else { ApplyOptions::new() }
}
