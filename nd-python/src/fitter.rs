//! A normalizer's fit in progress.

use nd_files::internal::fit_and_report;
use nd_files::nd_normalize::{self, Scheme};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Lent, Named, to_dict};
use crate::call::{self, guard};
use crate::error::{Result, warn};
use crate::normalizer::Normalizer;
use crate::options::{Keywords, Reading};
use crate::source::Source;

/// It never changes. Adding data gives a new one, so that a failure leaves the fit as it was.
#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Fitter(nd_normalize::Fitter);

#[pymethods]
impl Fitter {
    /// With a `range` it fits minima and maxima. `state` is empty, or that of an earlier fit.
    #[new]
    fn new(state: Named, options: Keywords<'_>) -> Result<Self> {
        let mut scheme = match options.range("range")? {
            Some((low, high)) => Scheme::min_max(low, high),
            None => Scheme::standardize(),
        };
        if options.switch("labels")? {
            scheme = scheme.with_labels();
        }
        let dtype = options.dtype("dtype")?;
        options.finish()?;

        let fitter = guard(|| nd_normalize::Fitter::from_state(scheme, state.to_arrays()?))?;
        Ok(Self(fitter.with_dtype(dtype)))
    }

    fn with_arrays(&self, py: Python<'_>, features: Lent, labels: Option<Lent>) -> Result<Self> {
        let mut fitter = self.0.clone();
        call::run_briefly(py, || {
            fitter.add_features(features.view())?;
            if let Some(labels) = &labels {
                fitter.add_labels(labels.view())?;
            }
            Ok(Self(fitter))
        })
    }

    fn with_source(&self, py: Python<'_>, source: Source, options: Keywords<'_>) -> Result<Self> {
        let reading = Reading::take_all(options)?;
        let mut fitter = self.0.clone();
        call::run(py, |call| {
            let add = |data: &_| fit_and_report(&mut fitter, data);
            let warning = source.read(call, &reading.options(call), add)?;
            call.warn(warning.as_slice());
            Ok(Self(fitter))
        })
    }

    fn merged(&self, shard: &Self) -> Result<Self> {
        let mut fitter = self.0.clone();
        guard(|| fitter.merge(&shard.0))?;
        Ok(Self(fitter))
    }

    fn state<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        to_dict(py, self.0.state())
    }

    fn finish(&self, py: Python<'_>) -> Result<Normalizer> {
        let normalizer = guard(|| self.0.finish())?;
        warn(py, normalizer.warnings())?;
        Ok(normalizer.into())
    }
}
