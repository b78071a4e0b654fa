//! The two vectors that a normalizer keeps for one array.

use nd_core::internal::{Buffer, Layout};
use nd_core::{Array, ArrayView, Code, DType, Error, Order, Result, Scalar};
use nd_io::{Findings, Tensor};
use nd_serde::nd4j::Record;

use crate::arithmetic::rounded;
use crate::{EPSILON, Method};

/// What a normalizer knows of one array: a mean and a deviation, or a minimum and a maximum, per feature.
///
/// The arrays are as a file has them, as a rule of shape `[1, n]`.
#[derive(Clone, Debug)]
pub struct Statistics {
    pub(crate) method: Method,
    pub(crate) records: [Record; 2],
}

impl Statistics {
    /// Statistics for [`Method::Standardize`]. DL4J's deviation is that of the population.
    ///
    /// # Errors
    ///
    /// Unless both are vectors of floats of one length.
    pub fn mean_std(mean: impl Into<Array>, std: impl Into<Array>) -> Result<Self> {
        Self::new(Method::Standardize, [mean.into(), std.into()])
    }

    /// Statistics for [`Method::MinMax`].
    ///
    /// # Errors
    ///
    /// Unless both are vectors of floats of one length.
    pub fn min_max(min: impl Into<Array>, max: impl Into<Array>) -> Result<Self> {
        Self::new(Method::MinMax, [min.into(), max.into()])
    }

    /// New statistics, which get the shape that DL4J gives them.
    pub(crate) fn new(method: Method, [first, second]: [Array; 2]) -> Result<Self> {
        check_vectors(method, &first.view(), &second.view())?;

        let row = [1, first.len()];
        let first = first.reshape(&row, Order::C)?;
        let second = second.reshape(&row, Order::C)?;
        Ok(Self { method, records: [first.into(), second.into()] })
    }

    pub(crate) fn of_values(
        method: Method,
        dtype: DType,
        [first, second]: [Vec<f64>; 2],
    ) -> Result<Self> {
        let array = |values: Vec<f64>| {
            Layout::packed(&[values.len()], Order::C)?.array(Buffer::new(values))?.into_cast(dtype)
        };
        Self::new(method, [array(first)?, array(second)?])
    }

    /// Keeps the records as they are, so that they are written back with the same bytes.
    pub(crate) fn stored(method: Method, records: [Record; 2]) -> Result<Self> {
        let [first, second] = &records;
        check_vectors(method, &first.view(), &second.view())?;
        Ok(Self { method, records })
    }

    /// The method that these statistics are for.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.records[0].view().len()
    }

    /// The means.
    pub fn mean(&self) -> Option<ArrayView<'_>> {
        self.get(Method::Standardize, 0)
    }

    /// The deviations.
    pub fn std(&self) -> Option<ArrayView<'_>> {
        self.get(Method::Standardize, 1)
    }

    /// The minima.
    pub fn min(&self) -> Option<ArrayView<'_>> {
        self.get(Method::MinMax, 0)
    }

    /// The maxima. A fit raises that of a constant feature by 1e-5, as DL4J does.
    pub fn max(&self) -> Option<ArrayView<'_>> {
        self.get(Method::MinMax, 1)
    }

    fn get(&self, method: Method, position: usize) -> Option<ArrayView<'_>> {
        (self.method == method).then(|| self.records[position].view())
    }

    /// The two arrays, each with a name such as `mean`.
    pub(crate) fn named_records(&self) -> [(&'static str, &Record); 2] {
        let names = self.method.statistics_names();
        [0, 1].map(|position| (names[position], &self.records[position]))
    }

    pub(crate) fn cast(&self, dtype: DType, findings: &Findings) -> Result<Self> {
        let cast = |(name, record): (&str, &Record)| {
            Tensor::of_view(name, record.view())?.cast(Some(dtype)).audited(findings).into_array()
        };
        let [first, second] = self.named_records();
        Self::new(self.method, [cast(first)?, cast(second)?])
    }

    /// The features whose deviation is at its floor.
    pub(crate) fn constant_features(&self) -> Vec<usize> {
        if self.method != Method::Standardize {
            return Vec::new();
        }

        let floor = rounded(self.dtype(), EPSILON);
        let [_, deviations] = self.values();
        (0..deviations.len()).filter(|&feature| deviations[feature] <= floor).collect()
    }

    pub(crate) fn values(&self) -> [Vec<f64>; 2] {
        self.records.each_ref().map(|record| record.view().scalars().map(Scalar::to_f64).collect())
    }

    /// The type in which DL4J adjusts the statistics: that of the deviations or the maxima.
    pub(crate) fn dtype(&self) -> DType {
        self.records[1].view().dtype()
    }
}

fn check_vectors(method: Method, first: &ArrayView<'_>, second: &ArrayView<'_>) -> Result<()> {
    if is_float_vector(first) && is_float_vector(second) && first.len() == second.len() {
        return Ok(());
    }

    let [first_name, second_name] = method.statistics_names();
    let describe = |array: &ArrayView<'_>| format!("{} {:?}", array.dtype(), array.shape());
    let message = format!(
        "{first_name} and {second_name} must be vectors of floats of one length, not {} and {}",
        describe(first),
        describe(second)
    );
    Err(Error::new(Code::Shape, message))
}

fn is_float_vector(array: &ArrayView<'_>) -> bool {
    let long_axes = array.shape().iter().filter(|&&side| side > 1).count();
    array.dtype().is_float() && !array.is_empty() && long_axes < 2
}
