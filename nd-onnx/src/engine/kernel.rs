//! What an operator is to a plan: a kernel, and the tensors that it gets.

use nd_core::{Error, Result};
use rten::{Value, ValueOrView};
use rten_tensor::{Tensor, TensorView};

use super::failure;
use super::threads::Threads;

/// rten does not share out a product of up to this many rows.
pub(super) const FEW_ROWS: usize = 64;

/// An operator with its attributes, and with the weights that it has prepared for itself.
pub(super) trait Kernel: Send + Sync {
    fn run(&self, operands: Operands<'_>, threads: &Threads) -> Result<Vec<Value>>;

    /// Whether it runs [a few rows](FEW_ROWS) without any other thread.
    fn is_light(&self) -> bool {
        false
    }
}

/// A kernel, and the names of the tensors that it needs when it runs.
pub(super) struct Binding {
    pub kernel: Box<dyn Kernel>,
    pub reads: Vec<String>,
}

impl Binding {
    pub fn new(kernel: impl Kernel + 'static, reads: &[String]) -> Self {
        Self { kernel: Box::new(kernel), reads: reads.to_vec() }
    }
}

/// One entry for each name that the kernel reads. An optional input that is left out has `None`.
pub(super) struct Operands<'a>(pub Vec<Option<ValueOrView<'a>>>);

impl Operands<'_> {
    pub fn floats(&self, index: usize) -> Result<TensorView<'_>> {
        self.optional_floats(index)?.ok_or_else(|| missing(index))
    }

    pub fn optional_floats(&self, index: usize) -> Result<Option<TensorView<'_>>> {
        let Some(Some(operand)) = self.0.get(index) else { return Ok(None) };
        operand.as_view().try_into().map(Some).map_err(failure)
    }

    pub fn ints(&self, index: usize) -> Result<TensorView<'_, i32>> {
        let Some(Some(operand)) = self.0.get(index) else { return Err(missing(index)) };
        operand.as_view().try_into().map_err(failure)
    }

    /// A contiguous tensor to write over. It is a copy only if something else still needs it.
    pub fn take_floats(&mut self, index: usize) -> Result<Tensor> {
        let operand = self.0.get_mut(index).and_then(Option::take).ok_or_else(|| missing(index))?;
        let mut tensor = Tensor::try_from(operand.into_owned()).map_err(failure)?;
        tensor.make_contiguous();
        Ok(tensor)
    }
}

/// The sides of a tensor that must have `N` axes.
pub(super) fn sides<const N: usize>(shape: &[usize]) -> Result<[usize; N]> {
    shape.try_into().map_err(|_| failure(format!("expected {N} axes, but got the shape {shape:?}")))
}

fn missing(index: usize) -> Error {
    failure(format!("operand {index} is missing"))
}
