//! What pictures and sequences both offer: any of their examples, as a batch.

use std::fmt::Debug;

use nd_core::{Array, DType, Order, Result};
use nd_serde::internal::{Part, Role};

use super::files::Files;

pub(super) const FEATURES: Part = Part::array(Role::Features, 0);
pub(super) const LABELS: Part = Part::array(Role::Labels, 0);

/// An example is named by the position of its file.
pub(super) trait ExampleReader: Debug + Send + Sync {
    fn files(&self) -> &Files;

    /// Of every part.
    fn dtype(&self) -> DType;

    fn class_names(&self) -> &[String];

    /// The parts that a batch of these examples has, in the order of a file, each with the shape of
    /// one example.
    fn example_shapes(&self, examples: &[usize]) -> Vec<(Part, Vec<usize>)>;

    /// One part of these examples, each in that shape.
    fn read(&self, part: Part, example_shape: &[usize], examples: &[usize]) -> Result<Array>;
}

/// Joins batches of one example each. Zeros follow any side that is short.
pub(super) fn stack(examples: &[Array], example_shape: &[usize], dtype: DType) -> Result<Array> {
    let mut batch = Array::zeros(dtype, &[&[examples.len()], example_shape].concat(), Order::C)?;
    for (index, example) in examples.iter().enumerate() {
        let mut corner = batch.view_mut().slice_axis(0, index..index + 1)?;
        for (axis, &side) in example.shape().iter().enumerate().skip(1) {
            corner = corner.slice_axis(axis, 0..side)?;
        }
        corner.assign(example)?;
    }
    Ok(batch)
}
