//! Running a plan on arrays of any element type. The engine has `float32`, and `int32` for the rest.

use nd_core::ndarray::ArrayD;
use nd_core::{Array, ArrayView, Code, DType, Element, Error, Result};
use rten::{Value, ValueOrView};
use rten_tensor::prelude::*;
use rten_tensor::{Tensor, TensorView};

use super::{Plan, Threads, failure};

impl Plan {
    /// Takes `float32` or `int32` for each input, and gives whatever types the engine computed.
    pub fn run_typed(&self, inputs: &[ArrayView<'_>], threads: &Threads) -> Result<Vec<Array>> {
        threads.run(|| {
            let operands = inputs.iter().map(operand).collect::<Result<_>>()?;
            self.run(operands, threads)?.into_iter().map(result).collect()
        })
    }
}

fn operand<'a>(array: &ArrayView<'a>) -> Result<ValueOrView<'a>> {
    if array.dtype() != DType::F32 {
        let ints = array.typed::<i32>()?.iter().copied().collect::<Vec<_>>();
        return Ok(Tensor::from_data(array.shape(), ints).into());
    }
    let floats = array.typed::<f32>()?;
    Ok(match floats.to_slice() {
        Some(values) => TensorView::from_data(array.shape(), values).into(),
        None => Tensor::from_data(array.shape(), floats.iter().copied().collect::<Vec<_>>()).into(),
    })
}

fn result(value: Value) -> Result<Array> {
    match value {
        Value::FloatTensor(tensor) => array_of(tensor),
        Value::Int32Tensor(tensor) => array_of(tensor),
        Value::Int8Tensor(tensor) => array_of(tensor),
        Value::UInt8Tensor(tensor) => array_of(tensor),
        _ => Err(Error::new(Code::Unsupported, "an output is no tensor")),
    }
}

fn array_of<T: Element>(tensor: Tensor<T>) -> Result<Array> {
    let shape = tensor.shape().to_vec();
    Ok(ArrayD::from_shape_vec(shape, tensor.into_data()).map_err(failure)?.into())
}
