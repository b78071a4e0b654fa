//! What a graph needs for integers and booleans beside its floats.

use nd_core::ndarray::{ArrayViewD, arr0};

use super::{Graph, Value};
use crate::proto::{self, Dimension, Tensor, ValueInfo};

impl Graph {
    /// Adds an input of a reserved name.
    pub fn typed_input(&self, name: &str, element_type: i32, shape: Vec<Dimension>) -> Value<'_> {
        self.0.borrow_mut().current.input.push(ValueInfo::of(
            name.into(),
            element_type,
            Some(shape),
        ));
        self.named(name.into())
    }

    /// Adds an output of a reserved name.
    pub fn typed_output(
        &self,
        name: &str,
        value: Value<'_>,
        element_type: i32,
        shape: Vec<Dimension>,
    ) {
        self.call("Identity", &[value]).add(vec![name.into()]);
        self.0.borrow_mut().current.output.push(ValueInfo::of(
            name.into(),
            element_type,
            Some(shape),
        ));
    }

    /// A scalar.
    pub fn int(&self, value: i64) -> Value<'_> {
        self.constant(ints(self.scoped("int"), &arr0(value).into_dyn().view()))
    }

    pub fn int_weight(&self, name: &str, values: &ArrayViewD<'_, i64>) -> Value<'_> {
        self.constant(ints(self.unique(name), values))
    }
}

pub(super) fn ints(name: String, values: &ArrayViewD<'_, i64>) -> Tensor {
    let raw_data = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    let dims = proto::ints(values.shape());
    Tensor { name, dims, data_type: proto::INT64, raw_data, ..Tensor::default() }
}
