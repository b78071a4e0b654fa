//! Running a formula on small tensors, for the kernels' tests.

use std::array;

use nd_core::Result;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use super::{Plan, Threads};
use crate::graph::{Graph, Value};

pub(super) fn tensor(shape: &[usize], values: &[f32]) -> Tensor {
    Tensor::from_data(shape, values.to_vec())
}

/// Distinct values between -1 and 1.
pub(super) fn varied(shape: &[usize]) -> Tensor {
    let len: usize = shape.iter().product();
    let values: Vec<f32> = (0..len).map(|index| ((index + len) as f32 * 1.7).sin()).collect();
    tensor(shape, &values)
}

pub(super) fn weight<'g>(graph: &'g Graph, values: &Tensor) -> Value<'g> {
    let values = nd_core::ndarray::ArrayD::from_shape_vec(values.shape(), values.to_vec()).unwrap();
    graph.weight("weight", &values.view())
}

pub(super) fn run<const N: usize>(
    inputs: [Tensor; N],
    formula: impl for<'g> FnOnce([Value<'g>; N]) -> Value<'g>,
) -> Tensor {
    try_run(inputs, formula).unwrap()
}

pub(super) fn try_run<const N: usize>(
    inputs: [Tensor; N],
    formula: impl for<'g> FnOnce([Value<'g>; N]) -> Value<'g>,
) -> Result<Tensor> {
    let graph = Graph::default();
    let values = array::from_fn(|index| graph.input(&format!("input_{index}"), Vec::new()));
    graph.output("output", formula(values), Vec::new());

    let plan = Plan::new(graph.finish(String::new()))?;
    let threads = Threads::at_most(None);
    let mut results = threads.run(|| plan.run(inputs.map(Into::into).into(), &threads))?;
    Ok(results.remove(0).try_into().unwrap())
}

/// NaN is close only to NaN.
#[track_caller]
pub(super) fn assert_close(actual: &Tensor, expected: &Tensor) {
    assert_eq!(actual.shape(), expected.shape());
    for (a, b) in actual.iter().zip(expected.iter()) {
        let is_close = a == b || (a - b).abs() < 1e-5 || (a.is_nan() && b.is_nan());
        assert!(is_close, "{actual:?} is not {expected:?}");
    }
}
