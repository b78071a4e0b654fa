//! The tensors that do not depend on the inputs' values, and the weights that are made of them.

use std::rc::Rc;

use nd_core::ndarray::ArrayD;
use nd_core::{Array, DType, Result};

use super::fault::misfit;
use crate::file::Stored;

/// No list of sizes or of axes is longer.
const LONGEST_LIST: usize = 1 << 16;

#[derive(Clone)]
pub(super) enum Constant {
    /// It stays in the file until the model is filled.
    Stored(Rc<Stored>),
    /// Of `float32` or `int64`.
    Computed(Rc<Array>),
}

impl From<Array> for Constant {
    fn from(array: Array) -> Self {
        Self::Computed(Rc::new(array))
    }
}

impl From<&Stored> for Constant {
    fn from(tensor: &Stored) -> Self {
        Self::Stored(Rc::new(tensor.clone()))
    }
}

impl Constant {
    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Stored(tensor) => tensor.shape(),
            Self::Computed(array) => array.shape(),
        }
    }

    pub fn len(&self) -> usize {
        self.shape().iter().product()
    }

    pub fn array(&self) -> Result<Rc<Array>> {
        match self {
            Self::Stored(tensor) => tensor.load().map(Rc::new),
            Self::Computed(array) => Ok(array.clone()),
        }
    }

    pub fn ints(&self) -> Result<Vec<i64>> {
        Ok(self.list(DType::I64)?.typed()?.iter().copied().collect())
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        Ok(self.list(DType::F64)?.typed()?.iter().copied().collect())
    }

    /// Its value, if it has just one.
    pub fn scalar(&self) -> Option<f64> {
        if self.len() == 1 { self.numbers().ok()?.pop() } else { None }
    }

    pub fn is_zero(&self) -> Result<bool> {
        Ok(self.array()?.view().scalars().all(|value| value.to_f64() == 0.0))
    }

    fn list(&self, dtype: DType) -> Result<Array> {
        if self.len() > LONGEST_LIST {
            return Err(misfit(format!("expected a few numbers, but found {:?}", self.shape())));
        }
        self.array()?.view().cast(dtype)
    }
}

/// The values of a parameter, which are made only when their place is ready. So one tensor at a
/// time is held beside the model.
pub(super) struct Weights(Box<dyn FnOnce() -> Result<ArrayD<f32>>>);

impl From<Constant> for Weights {
    fn from(constant: Constant) -> Self {
        Self::new(move || {
            let array = constant.array()?;
            drop(constant);
            Rc::unwrap_or_clone(array).into_cast(DType::F32)?.into_typed()
        })
    }
}

impl Weights {
    pub fn new(make: impl FnOnce() -> Result<ArrayD<f32>> + 'static) -> Self {
        Self(Box::new(make))
    }

    pub fn filled(len: usize, value: f32) -> Self {
        Self::new(move || Ok(ArrayD::from_elem(vec![len], value)))
    }

    pub fn load(self) -> Result<ArrayD<f32>> {
        self.0()
    }

    pub fn map(self, change: impl FnOnce(ArrayD<f32>) -> Result<ArrayD<f32>> + 'static) -> Self {
        Self::new(move || change(self.load()?))
    }

    pub fn map_each(self, change: impl Fn(f32) -> f32 + 'static) -> Self {
        self.map(move |values| Ok(values.mapv_into(change)))
    }

    pub fn scaled(self, factor: f32) -> Self {
        if factor == 1.0 { self } else { self.map_each(move |value| factor * value) }
    }

    pub fn reshaped(self, shape: Vec<usize>) -> Self {
        self.map(move |values| Ok(values.into_shape_clone(shape)?))
    }

    pub fn permuted(self, axes: Vec<usize>) -> Self {
        self.map(move |values| Ok(values.permuted_axes(axes)))
    }

    pub fn transposed(self) -> Self {
        self.map(|values| Ok(values.reversed_axes()))
    }
}
