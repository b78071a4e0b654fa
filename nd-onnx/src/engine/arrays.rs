//! Running a plan on ndarray's arrays, so that rten's types stay within the engine.

use nd_core::Result;
use nd_core::ndarray::{ArrayD, ArrayViewD};
use nd_io::parallel::has_global_pool;
use rten::{Value, ValueOrView};
use rten_tensor::prelude::*;
use rten_tensor::{Tensor, TensorView};

use super::failure;
use super::threads::guarded;
use super::{Plan, Threads};

impl Plan {
    /// Like [`run_arrays`](Self::run_arrays), but to be called from outside the engine's threads.
    pub fn run_whole(
        &self,
        inputs: &[ArrayViewD<'_, f32>],
        threads: &Threads,
    ) -> Result<Vec<ArrayD<f32>>> {
        let job = || self.run_arrays(inputs, threads);
        // Handing a light job over would take several times as long as doing it. A product on
        // this thread asks Rayon's global pool for its size, and so needs one.
        if self.is_light(inputs.iter().map(|input| input.shape())) && has_global_pool() {
            return guarded(job);
        }
        threads.run(job)
    }

    /// Takes one array for each input of the graph. Call it within [`Threads::run`].
    pub fn run_arrays(
        &self,
        inputs: &[ArrayViewD<'_, f32>],
        threads: &Threads,
    ) -> Result<Vec<ArrayD<f32>>> {
        let results = self.run(inputs.iter().map(to_tensor).collect(), threads)?;
        results.into_iter().map(to_array).collect()
    }
}

/// Copies only an array that does not lie in C order.
pub(super) fn to_tensor<'a>(array: &'a ArrayViewD<'_, f32>) -> ValueOrView<'a> {
    if let Some(values) = array.as_slice() {
        return TensorView::from_data(array.shape(), values).into();
    }
    let (values, _) = array.as_standard_layout().into_owned().into_raw_vec_and_offset();
    Tensor::from_data(array.shape(), values).into()
}

pub(super) fn to_array(result: Value) -> Result<ArrayD<f32>> {
    let tensor = Tensor::<f32>::try_from(result).map_err(failure)?;
    let shape = tensor.shape().to_vec();
    Ok(ArrayD::from_shape_vec(shape, tensor.into_data())?)
}
