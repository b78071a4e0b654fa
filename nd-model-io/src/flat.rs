//! The flat vectors in which a model keeps its parameters and its updater's state.

use nd_core::internal::{Buffer, Convert, Layout, Slice};
use nd_core::ndarray::aview1;
use nd_core::{
    Array, ArrayView, Code, DType, Error, Order, Result, Scalar, map_typed, match_typed,
};
use nd_io::zip::Entry;
use nd_io::{Source, TensorInfo};
use nd_serde::internal::Records;
use nd_serde::nd4j::Record;

/// A vector in a zip, of which only the header has been read.
pub(crate) struct PackedVector<'a> {
    pub records: Records<'a>,
    pub info: TensorInfo,
}

impl<'a> PackedVector<'a> {
    /// `None` for an empty entry.
    pub fn open(entry: &Entry<'a>) -> Result<Option<Self>> {
        let mut records = Records::new(entry.reader()?);
        if records.between()?.at_end()? {
            return Ok(None);
        }

        let info = records.begin(entry.name())?;
        if !is_vector(info.dtype, info.shape()) || !info.layout.is_dense() {
            return Err(no_vector(info.dtype, info.shape()).at(entry.place()));
        }
        Ok(Some(Self { records, info }))
    }

    pub fn len(&self) -> usize {
        self.info.layout.len()
    }

    /// Reads the values, and the entry to its end.
    pub fn load(mut self, dtype: Option<DType>) -> Result<Record> {
        let record = self.records.take(self.info, dtype)?;
        self.records.finish()?;
        Ok(record)
    }
}

/// Fails unless these are floats with at most one long axis.
pub(crate) fn check(values: &ArrayView<'_>) -> Result<()> {
    if !is_vector(values.dtype(), values.shape()) {
        return Err(no_vector(values.dtype(), values.shape()));
    }
    Ok(())
}

fn is_vector(dtype: DType, shape: &[usize]) -> bool {
    let long_axes = shape.iter().filter(|&&side| side > 1).count();
    dtype.is_float() && long_axes < 2
}

fn no_vector(dtype: DType, shape: &[usize]) -> Error {
    let message = format!("expected a flat vector of floats, but found {dtype} {shape:?}");
    Error::new(Code::Shape, message)
}

/// The values in the shape `[1, n]`, which every release loads.
pub(crate) fn row_of_buffer(values: Buffer) -> Result<Array> {
    Layout::packed(&[1, values.len()], Order::C)?.array(values)
}

/// Like [`row_of_buffer`], for a caller's vector, which is checked first.
pub(crate) fn row_of_array(vector: Array) -> Result<Array> {
    check(&vector.view())?;
    let shape = [1, vector.len()];
    vector.reshape(&shape, Order::C)
}

/// The values with one axis.
pub(crate) fn view(values: Slice<'_>) -> ArrayView<'_> {
    ArrayView(map_typed!(values.0, values => aview1(values).into_dyn()))
}

/// Changes each value, computing in `float64` whatever the element type.
pub(crate) fn change_each(array: &mut Array, change: impl Fn(f64) -> f64) {
    match_typed!(&mut array.0, values => values.mapv_inplace(|value| {
        Convert::from_scalar(Scalar::Float(change(value.to_scalar().to_f64())))
    }));
}
