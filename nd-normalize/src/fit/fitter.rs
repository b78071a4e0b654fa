//! A fit in progress: a pool for each input and output that the scheme normalizes.

use std::collections::BTreeMap;

use nd_core::internal::list;
use nd_core::{Array, ArrayView, Code, DType, Error, Place, Result, Warning};
use nd_serde::internal::{Examples, Part, Role};

use super::pool::Pool;
use crate::normalizer::Indexed;
use crate::{Batch, Method, Normalizer, Scheme};

/// A fit in progress. Add batches in any number and size, then [`finish`](Self::finish).
///
/// Sums are kept to about 30 digits, so the statistics are right to their last place or two
/// however the data is cut, and do not depend on the number of threads.
///
/// ```
/// use nd_normalize::{Fitter, Scheme, ndarray::array};
///
/// let mut here = Fitter::new(Scheme::min_max(0.0, 1.0));
/// let mut there = here.clone();
/// here.add_features(&array![[1.0], [2.0]])?;
/// there.add_features(&array![[5.0]])?;
/// here.merge(&there)?;
///
/// let mut row = array![4.0];
/// here.finish()?.transform_features(&mut row)?;
/// assert_eq!(row[0], 0.75);
/// # Ok::<(), nd_normalize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fitter {
    scheme: Scheme,
    dtype: Option<DType>,
    pools: Pools,
}

type Pools = BTreeMap<Part, Pool>;

impl Fitter {
    /// Starts with no data.
    pub fn new(scheme: Scheme) -> Self {
        Self { scheme, dtype: None, pools: Pools::new() }
    }

    /// Sets the type of the statistics. By default `float64` data gives `float64`, and all other `float32`.
    ///
    /// DL4J can revert a table only if it has the type of the statistics.
    #[must_use]
    pub fn with_dtype(self, dtype: impl Into<Option<DType>>) -> Self {
        Self { dtype: dtype.into(), ..self }
    }

    /// Adds a batch. Steps of a sequence that its mask leaves out do not count.
    ///
    /// # Errors
    ///
    /// If the batch lacks an array that the scheme needs, or has other numbers of features than the
    /// batches before it. The fit is unchanged then.
    pub fn add(&mut self, batch: &impl Batch) -> Result<()> {
        add_examples(self, batch.examples())
    }

    /// Adds bare features, of rank 2 or more.
    ///
    /// # Errors
    ///
    /// If their number is not that of the data before. The fit is unchanged then.
    pub fn add_features<'a>(&mut self, features: impl Into<ArrayView<'a>>) -> Result<()> {
        self.add_bare(Role::Features, &features.into())
    }

    /// Adds bare labels, if the scheme fits labels.
    ///
    /// # Errors
    ///
    /// As for [`add_features`](Self::add_features).
    pub fn add_labels<'a>(&mut self, labels: impl Into<ArrayView<'a>>) -> Result<()> {
        self.add_bare(Role::Labels, &labels.into())
    }

    /// Adds all that another fit has seen.
    ///
    /// # Errors
    ///
    /// If the strategies or the numbers of features differ. The fit is unchanged then.
    pub fn merge(&mut self, shard: &Self) -> Result<()> {
        if self.scheme.plans != shard.scheme.plans {
            return Err(Error::new(Code::Argument, "cannot merge fits of different schemes"));
        }
        self.absorb(&shard.pools)?;

        if self.pools.len() == shard.pools.len() && self.scheme.clone().multi() == shard.scheme {
            self.scheme = shard.scheme.clone();
        }
        Ok(())
    }

    /// All that the fit has seen, as named arrays that can travel to another machine, in an npz say.
    pub fn state(&self) -> Vec<(String, Array)> {
        self.pools.iter().map(|(&part, pool)| (self.name(part), pool.to_state())).collect()
    }

    /// Takes up a fit again from its [`state`](Self::state) and its scheme.
    ///
    /// # Errors
    ///
    /// If the arrays are not such a state.
    pub fn from_state(
        scheme: Scheme,
        state: impl IntoIterator<Item = (String, Array)>,
    ) -> Result<Self> {
        let mut fitter = Self::new(scheme);
        for (name, array) in state {
            let unfit = || {
                let message =
                    format!("{name:?} is not part of the state of a fit with this scheme");
                Error::new(Code::Argument, message)
            };
            let (part, arity) = Part::parse(&name).ok_or_else(unfit)?;
            if !fitter.fits(part) {
                return Err(unfit());
            }

            let pool = Pool::from_state(fitter.method(part), array).ok_or_else(unfit)?;
            fitter.pools.insert(part, pool);
            fitter.scheme = fitter.scheme.with_arity(arity);
        }
        Ok(fitter)
    }

    /// The normalizer for the data so far. Its warnings name the features that held NaN.
    ///
    /// # Errors
    ///
    /// If there was no data for an array that the scheme needs.
    pub fn finish(&self) -> Result<Normalizer> {
        for part in self.needed_parts() {
            if !self.pools.contains_key(&part) {
                let message = format!("there is no data to fit for {}", self.name(part));
                return Err(Error::new(Code::Mismatch, message));
            }
        }

        let mut indexed = Indexed::default();
        let mut warnings = Vec::new();
        for (&part, pool) in &self.pools {
            let name = self.name(part);
            let statistics = pool.statistics(self.dtype).map_err(|error| error.about(&name))?;
            indexed[part.role as usize].push((part.index, statistics));
            if let Some(warning) = nan_warning(&name, pool) {
                warnings.push(warning);
            }
        }

        let normalizer = Normalizer::newly_fitted(self.scheme.clone(), indexed)?;
        Ok(Normalizer { warnings, ..normalizer })
    }

    /// The arrays that have a strategy whatever the number of inputs and outputs.
    fn needed_parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for role in Role::BOTH {
            let indices = self.scheme.plan(role).overridden_indices().chain([0]);
            parts.extend(indices.map(|index| Part::array(role, index)));
        }
        parts.retain(|&part| self.fits(part));
        parts
    }

    /// Whether the scheme needs statistics of this part.
    fn fits(&self, part: Part) -> bool {
        !part.is_mask && self.method(part) != Method::None
    }

    fn method(&self, part: Part) -> Method {
        self.scheme.strategy(part.role, part.index).method
    }

    fn name(&self, part: Part) -> String {
        self.scheme.name(part.role, part.index)
    }

    fn add_bare(&mut self, role: Role, array: &ArrayView<'_>) -> Result<()> {
        let part = Part::array(role, 0);
        if !self.fits(part) {
            return Ok(());
        }

        let pool = self.summarize(part, array, None)?;
        self.absorb(&Pools::from([(part, pool)]))
    }

    fn summarize(
        &self,
        part: Part,
        array: &ArrayView<'_>,
        mask: Option<&ArrayView<'_>>,
    ) -> Result<Pool> {
        Pool::of(self.method(part), array, mask).map_err(|error| error.about(self.name(part)))
    }

    /// Merges all of the pools, or none.
    fn absorb(&mut self, pools: &Pools) -> Result<()> {
        for (part, pool) in pools {
            if let Some(so_far) = self.pools.get(part) {
                so_far.check_joins(pool).map_err(|error| error.about(self.name(*part)))?;
            }
        }

        for (&part, pool) in pools {
            let so_far = self.pools.entry(part).or_insert_with(|| Pool::empty(pool.method));
            so_far.merge(pool)?;
        }
        Ok(())
    }
}

/// Adds a batch of either kind to a fit.
///
/// # Errors
///
/// As for [`Fitter::add`].
pub fn add_examples(fitter: &mut Fitter, examples: &Examples) -> Result<()> {
    let mut pools = Pools::new();
    for (part, array) in examples.parts() {
        if fitter.fits(part) {
            let mask = examples.get(part.to_mask());
            pools.insert(part, fitter.summarize(part, &array, mask.as_ref())?);
        }
    }

    for part in fitter.needed_parts().iter().chain(fitter.pools.keys()) {
        if !pools.contains_key(part) {
            let message = format!("the batch has no {} to fit", part.name(examples.arity));
            return Err(Error::new(Code::Mismatch, message));
        }
    }

    fitter.absorb(&pools)?;
    fitter.scheme = fitter.scheme.clone().with_arity(examples.arity);
    Ok(())
}

/// The features of the first input that have held NaN in a fit.
pub fn features_with_nan(fitter: &Fitter) -> Vec<usize> {
    let pool = fitter.pools.get(&Part::array(Role::Features, 0));
    pool.map(Pool::features_with_nan).unwrap_or_default()
}

fn nan_warning(name: &str, pool: &Pool) -> Option<Warning> {
    const SHOWN: usize = 10;

    let features = pool.features_with_nan();
    if features.is_empty() {
        return None;
    }

    let mut columns = list(features.iter().take(SHOWN));
    if features.len() > SHOWN {
        columns = format!("{columns} and {} more", features.len() - SHOWN);
    }
    let outcome =
        if pool.method == Method::MinMax { "it is passed over" } else { "the mean there is NaN" };
    let message =
        format!("{name}: NaN in column {columns} (counted from 0); as in DL4J, {outcome}");
    Some(Warning::new(Code::Value, Place::default(), message))
}
