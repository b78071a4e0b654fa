//! Fitting statistics to batches, in constant memory.

mod pool;
mod summary;
mod wide;

use std::collections::BTreeMap;

use nd_core::internal::list;
use nd_core::ndarray::{Array2, ArrayView1};
use nd_core::{Array, ArrayView, Code, DType, Error, Place, Result, Warning};
use nd_serde::internal::{Examples, Part, Role};

use self::pool::Pool;
use self::summary::Summary;
use self::wide::Wide;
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
/// let (mut here, mut there) = (Fitter::new(Scheme::min_max(0.0, 1.0)), Fitter::new(Scheme::min_max(0.0, 1.0)));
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

/// The numbers that [`Fitter::state`] has for each feature.
const STATE_WIDTH: usize = 9;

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
        self.add_examples(batch.examples())
    }

    #[doc(hidden)]
    pub fn add_examples(&mut self, examples: &Examples) -> Result<()> {
        let mut pools = Pools::new();
        for (part, array) in examples.parts().into_iter().filter(|(part, _)| !part.is_mask) {
            self.summarize(
                part,
                &array,
                examples.get(Part { is_mask: true, ..part }).as_ref(),
                &mut pools,
            )?;
        }
        if let Some(absent) =
            self.needed().chain(self.pools.keys().copied()).find(|part| !pools.contains_key(part))
        {
            return Err(Error::new(
                Code::Mismatch,
                format!("the batch has no {} to fit", absent.name(examples.is_multi)),
            ));
        }
        self.absorb(&pools)?;
        if examples.is_multi {
            self.scheme = self.scheme.clone().multi();
        }
        Ok(())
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
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if self.scheme.plans != other.scheme.plans {
            return Err(Error::new(Code::Argument, "cannot merge fits of different schemes"));
        }
        self.absorb(&other.pools)?;
        if self.pools.len() == other.pools.len() && self.scheme.clone().multi() == other.scheme {
            self.scheme = other.scheme.clone();
        }
        Ok(())
    }

    /// All that the fit has seen, as named arrays that can travel to another machine, in an npz say.
    pub fn state(&self) -> Vec<(String, Array)> {
        let array = |pool: &Pool| {
            let row = |own: &Summary| {
                let Summary { count, sum, spread, min, max, has_nan } = *own;
                [
                    count,
                    sum.high,
                    sum.low,
                    spread.high,
                    spread.low,
                    min,
                    max,
                    has_nan.into(),
                    pool.is_double.into(),
                ]
            };
            Array2::from(pool.summaries.iter().map(row).collect::<Vec<_>>()).into()
        };
        self.pools
            .iter()
            .map(|(part, pool)| (self.scheme.name(part.role, part.index), array(pool)))
            .collect()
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
                Error::new(
                    Code::Argument,
                    format!("{name:?} is not part of the state of a fit with this scheme"),
                )
            };
            let (part, is_multi) = Part::parse(&name)
                .filter(|(part, _)| !part.is_mask && fitter.method(*part) != Method::None)
                .ok_or_else(unfit)?;
            let rows = Array2::<f64>::try_from(array)
                .ok()
                .filter(|rows| rows.ncols() == STATE_WIDTH)
                .ok_or_else(unfit)?;
            let summary = |row: ArrayView1<'_, f64>| {
                let (sum, spread) =
                    (Wide { high: row[1], low: row[2] }, Wide { high: row[3], low: row[4] });
                Summary {
                    count: row[0],
                    sum,
                    spread,
                    min: row[5],
                    max: row[6],
                    has_nan: row[7] != 0.0,
                }
            };
            let is_double = rows.column(STATE_WIDTH - 1).sum() != 0.0;
            fitter.pools.insert(
                part,
                Pool {
                    method: fitter.method(part),
                    is_double,
                    summaries: rows.rows().into_iter().map(summary).collect(),
                },
            );
            if is_multi {
                fitter.scheme = fitter.scheme.multi();
            }
        }
        Ok(fitter)
    }

    /// The normalizer for the data so far. Its warnings name the features that held NaN.
    ///
    /// # Errors
    ///
    /// If there was no data for an array that the scheme needs.
    pub fn finish(&self) -> Result<Normalizer> {
        if let Some(absent) = self.needed().find(|part| !self.pools.contains_key(part)) {
            return Err(Error::new(
                Code::Mismatch,
                format!(
                    "there is no data to fit for {}",
                    self.scheme.name(absent.role, absent.index)
                ),
            ));
        }
        let (mut indexed, mut warnings) = (Indexed::default(), Vec::new());
        for (part, pool) in &self.pools {
            let name = self.scheme.name(part.role, part.index);
            indexed[part.role as usize].push((
                part.index,
                pool.statistics(self.dtype).map_err(|error| error.about(&name))?,
            ));
            warnings.extend(nan_warning(&name, pool));
        }
        Ok(Normalizer { warnings, ..Normalizer::newly_fitted(self.scheme.clone(), indexed)? })
    }

    /// The features of the first input that have held NaN.
    #[doc(hidden)]
    pub fn features_with_nan(&self) -> Vec<usize> {
        self.pools
            .get(&Part::array(Role::Features, 0))
            .map(Pool::features_with_nan)
            .unwrap_or_default()
    }

    /// The arrays that have a strategy whatever the number of inputs and outputs.
    fn needed(&self) -> impl Iterator<Item = Part> {
        let named = |role: Role| {
            self.scheme.plans[role as usize]
                .overrides
                .iter()
                .map(|(index, _)| *index)
                .chain([0])
                .map(move |index| Part::array(role, index))
        };
        Role::BOTH.into_iter().flat_map(named).filter(|&part| self.method(part) != Method::None)
    }

    fn method(&self, part: Part) -> Method {
        self.scheme.strategy(part.role, part.index).method
    }

    fn add_bare(&mut self, role: Role, array: &ArrayView<'_>) -> Result<()> {
        let mut pools = Pools::new();
        self.summarize(Part::array(role, 0), array, None, &mut pools)
            .and_then(|()| self.absorb(&pools))
    }

    fn summarize(
        &self,
        part: Part,
        array: &ArrayView<'_>,
        mask: Option<&ArrayView<'_>>,
        pools: &mut Pools,
    ) -> Result<()> {
        if self.method(part) != Method::None {
            pools.insert(
                part,
                Pool::of(self.method(part), array, mask)
                    .map_err(|error| error.about(self.scheme.name(part.role, part.index)))?,
            );
        }
        Ok(())
    }

    fn absorb(&mut self, pools: &Pools) -> Result<()> {
        for (part, pool) in pools {
            let joins = self.pools.get(part).map_or(Ok(()), |own| own.check_joins(pool));
            joins.map_err(|error| error.about(self.scheme.name(part.role, part.index)))?;
        }
        pools.iter().try_for_each(|(part, pool)| {
            self.pools
                .entry(*part)
                .or_insert_with(|| Pool { summaries: Vec::new(), ..*pool })
                .merge(pool)
        })
    }
}

fn nan_warning(name: &str, pool: &Pool) -> Option<Warning> {
    const SHOWN: usize = 10;
    let columns = pool.features_with_nan();
    let more = if columns.len() > SHOWN {
        format!(" and {} more", columns.len() - SHOWN)
    } else {
        String::new()
    };
    let outcome =
        if pool.method == Method::MinMax { "it is passed over" } else { "the mean there is NaN" };
    let message = format!(
        "{name}: NaN in column {}{more} (counted from 0); as in DL4J, {outcome}",
        list(columns.iter().take(SHOWN))
    );
    (!columns.is_empty()).then(|| Warning::new(Code::Value, Place::default(), message))
}
