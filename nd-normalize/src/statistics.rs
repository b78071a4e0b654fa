use nd_core::internal::{Buffer, Layout};
use nd_core::{Array, ArrayView, Code, DType, Error, Order, Result, Scalar};
use nd_serde::nd4j::Record;

use crate::Method;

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

    pub(crate) fn new(method: Method, arrays: [Array; 2]) -> Result<Self> {
        let [first, second] =
            Self::stored(method, arrays.map(Record::from))?.records.map(|record| {
                let array = record.into_array();
                let row = [1, array.len()];
                array.reshape(&row, Order::C).map(Record::from)
            });
        Ok(Self { method, records: [first?, second?] })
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
        let [first, second] = [records[0].view(), records[1].view()];
        let is_vector = |array: &ArrayView<'_>| {
            array.dtype().is_float()
                && !array.is_empty()
                && array.shape().iter().filter(|&&side| side > 1).count() < 2
        };
        if !is_vector(&first) || !is_vector(&second) || first.len() != second.len() {
            let [a, b] = method.statistics_names();
            return Err(Error::new(
                Code::Shape,
                format!(
                    "{a} and {b} must be vectors of floats of one length, not {} {:?} and {} {:?}",
                    first.dtype(),
                    first.shape(),
                    second.dtype(),
                    second.shape()
                ),
            ));
        }
        drop((first, second));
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

    fn get(&self, method: Method, which: usize) -> Option<ArrayView<'_>> {
        (self.method == method).then(|| self.records[which].view())
    }

    pub(crate) fn values(&self) -> [Vec<f64>; 2] {
        self.records.each_ref().map(|record| record.view().scalars().map(Scalar::to_f64).collect())
    }

    /// The type in which DL4J adjusts the statistics: that of the deviations or the maxima.
    pub(crate) fn dtype(&self) -> DType {
        self.records[1].view().dtype()
    }
}
