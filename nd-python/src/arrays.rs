//! Arrays to and from NumPy, without a copy.
//!
//! NumPy has no `bfloat16`, so such values reach it as a copy in `float32`.

#![expect(unsafe_code)]

use std::any::Any;
use std::sync::Arc;

use nd_files::internal::Lender;
use nd_files::nd_core::internal::Typed;
use nd_files::nd_core::{Element, half};
use nd_files::{Array, ArrayView, ArrayViewMut, Code, DType, Error};
use numpy::{PyArray, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call;
use crate::error::{Failure, Result};

/// The most axes that rust-numpy takes.
const MAX_RANK: usize = 32;

/// Evaluates an expression for the container of a `Typed`, or another one if that is of `bfloat16`.
macro_rules! match_numpy_type {
    ($typed:expr, $container:pat => $body:expr, bfloat16 $other:pat => $fallback:expr) => {
        match_numpy_type!(@ $typed, $container => $body, $other => $fallback;
            Bool I8 I16 I32 I64 U8 U16 U32 U64 F16 F32 F64)
    };
    (@ $typed:expr, $container:pat => $body:expr, $other:pat => $fallback:expr; $($variant:ident)*) => {
        match $typed {
            $(Typed::$variant($container) => $body,)*
            Typed::BF16($other) => $fallback,
        }
    };
}

/// Gives an array away.
pub fn to_numpy(py: Python<'_>, array: Array) -> Result<Bound<'_, PyAny>> {
    check_rank(array.rank())?;
    match_numpy_type!(array.0,
        values => Ok(PyArray::from_owned_array(py, values).into_any()),
        bfloat16 values => to_numpy(py, ArrayView::from(&values).cast(DType::F32)?)
    )
}

/// Gives arrays away, as a dict by their names.
pub fn to_dict(py: Python<'_>, arrays: Vec<(String, Array)>) -> Result<Bound<'_, PyDict>> {
    let dict = PyDict::new(py);
    for (name, array) in arrays {
        dict.set_item(name, to_numpy(py, array)?)?;
    }
    Ok(dict)
}

/// Whether Python may change the values of an array that it shares with their owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    Writable,
}

/// Keeps the memory of a shared array alive, as its `base`.
#[pyclass(frozen, module = "nd4py._native")]
struct Owner(#[expect(dead_code, reason = "it is only kept")] Arc<dyn Any + Send + Sync>);

/// An array over values that `owner` holds. It keeps the owner alive.
pub fn share<'py, O: Any + Send + Sync>(
    py: Python<'py>,
    owner: &Arc<O>,
    access: Access,
    pick: impl FnOnce(&O) -> nd_files::Result<ArrayView<'_>>,
) -> Result<Bound<'py, PyAny>> {
    let view = pick(owner)?;
    check_rank(view.rank())?;
    let base = Bound::new(py, Owner(owner.clone()))?.into_any();

    match_numpy_type!(&view.0,
        values => {
            // SAFETY: `pick` can only give values that live as long as the owner, and `base` holds
            // that. Nothing can move them while the `Arc` is shared.
            let array = unsafe { PyArray::borrow_from_array(values, base) };
            if access == Access::ReadOnly {
                array.try_readwrite().map_err(PyErr::from)?.make_nonwriteable();
            }
            Ok(array.into_any())
        },
        bfloat16 _ => {
            let copy = to_numpy(py, view.cast(DType::F32)?)?;
            if access == Access::ReadOnly {
                copy.getattr("flags")?.setattr("writeable", false)?;
            }
            Ok(copy)
        }
    )
}

fn check_rank(rank: usize) -> nd_files::Result<()> {
    if rank > MAX_RANK {
        let message = format!("the array has {rank} axes, but at most {MAX_RANK} can be exchanged");
        return Err(Error::new(Code::Unsupported, message));
    }
    Ok(())
}

/// An argument that is array-like, borrowed from NumPy.
///
/// As with NumPy's own functions, another thread must not change the array during the call.
#[derive(Debug)]
pub struct Lent {
    /// Not really `'static`: it is good as long as `_array` is kept.
    view: ArrayView<'static>,
    _array: Py<PyAny>,
}

impl Lent {
    pub fn of(object: &Bound<'_, PyAny>) -> Result<Self> {
        if let Some(lent) = Self::of_plain_numbers(object) {
            return Ok(lent);
        }

        let prepared = object.py().import("nd4py._arrays")?.call_method1("prepare", (object,))?;
        if let Ok(array) = prepared.cast::<PyUntypedArray>() {
            check_rank(array.ndim())?;
        }
        // Only now is each byte of a `bool` known to be 0 or 1.
        Self::of_numbers(&prepared)
            .or_else(|| Self::of_type::<bool>(&prepared))
            .ok_or_else(|| Failure::of_type("an array of numbers", object))
    }

    pub fn view(&self) -> ArrayView<'_> {
        self.view.view()
    }

    /// `None` for whatever needs a look from `prepare`.
    fn of_plain_numbers(object: &Bound<'_, PyAny>) -> Option<Self> {
        let array = object.cast_exact::<PyUntypedArray>().ok()?;
        if array.is_empty() { None } else { Self::of_numbers(object) }
    }

    /// The commonest types come first.
    fn of_numbers(object: &Bound<'_, PyAny>) -> Option<Self> {
        Self::of_type::<f32>(object)
            .or_else(|| Self::of_type::<f64>(object))
            .or_else(|| Self::of_type::<i64>(object))
            .or_else(|| Self::of_type::<i32>(object))
            .or_else(|| Self::of_type::<u8>(object))
            .or_else(|| Self::of_type::<half::f16>(object))
            .or_else(|| Self::of_type::<i8>(object))
            .or_else(|| Self::of_type::<i16>(object))
            .or_else(|| Self::of_type::<u16>(object))
            .or_else(|| Self::of_type::<u32>(object))
            .or_else(|| Self::of_type::<u64>(object))
    }

    fn of_type<T: Element + numpy::Element>(object: &Bound<'_, PyAny>) -> Option<Self> {
        let array = object.cast::<PyArrayDyn<T>>().ok()?;
        let has_whole_steps =
            array.strides().iter().all(|stride| stride % size_of::<T>() as isize == 0);
        if !array.is_aligned() || !has_whole_steps || array.ndim() > MAX_RANK {
            return None;
        }

        // SAFETY: the values are aligned, of the type `T`, and stay where they are while the array
        // is referenced. The view leaves only through `view`, which ties it to that reference.
        let view = unsafe { array.as_raw_array().deref_into_view() };
        Some(Self { view: view.into(), _array: object.clone().unbind() })
    }
}

impl FromPyObject<'_, '_> for Lent {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self::of(&object)?)
    }
}

/// Has `change` work on an array of floats where it lies, and says whether that could be done.
pub fn change_in_place(
    object: &Bound<'_, PyAny>,
    change: impl Fn(ArrayViewMut<'_>) -> nd_files::Result<()> + Sync,
) -> Result<bool> {
    fn change_as<T: Element + numpy::Element>(
        object: &Bound<'_, PyAny>,
        change: &(impl Fn(ArrayViewMut<'_>) -> nd_files::Result<()> + Sync),
    ) -> Result<bool> {
        let Ok(array) = object.cast::<PyArrayDyn<T>>() else { return Ok(false) };
        // Elements that overlap would be changed twice.
        let is_plain = array.is_contiguous() && array.is_aligned() && !array.is_empty();
        let Ok(mut borrowed) = array.try_readwrite() else { return Ok(false) };
        if !is_plain || array.ndim() > MAX_RANK {
            return Ok(false);
        }

        let view = borrowed.as_array_mut();
        call::run_briefly(object.py(), || change(view.into()))?;
        Ok(true)
    }
    Ok(change_as::<f32>(object, &change)? || change_as::<f64>(object, &change)?)
}

/// An argument that is a dict of arrays by their names.
#[derive(Debug)]
pub struct Named(pub Vec<(String, Lent)>);

impl Named {
    pub fn views(&self) -> impl Iterator<Item = (&str, ArrayView<'_>)> {
        self.0.iter().map(|(name, array)| (name.as_str(), array.view()))
    }

    pub fn to_arrays(&self) -> nd_files::Result<Vec<(String, Array)>> {
        self.views().map(|(name, view)| Ok((name.to_owned(), view.pack_any_order()?))).collect()
    }
}

impl Lender for Named {
    fn array(&self, index: usize) -> Option<(&str, ArrayView<'_>)> {
        let (name, array) = self.0.get(index)?;
        Some((name, array.view()))
    }
}

impl FromPyObject<'_, '_> for Named {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let mut arrays = Vec::new();
        // Preparing an array runs Python code, which could change the dict itself.
        for (name, array) in object.cast::<PyDict>()?.copy()? {
            let name = name.extract().map_err(|_| Failure::of_type("a str as a name", &name))?;
            arrays.push((name, Lent::of(&array)?));
        }
        Ok(Self(arrays))
    }
}
