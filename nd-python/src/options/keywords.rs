//! Taking keyword arguments one by one.

use std::str::FromStr;

use nd_files::{DType, Error};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

use crate::error::{Failure, Result};

/// The keyword arguments of a call that nothing has taken yet. `None` counts as not given.
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> FromPyObject<'_, 'py> for Keywords<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(object.cast::<PyDict>()?.copy()?))
    }
}

impl<'py> Keywords<'py> {
    pub fn object(&self, name: &str) -> Result<Option<Bound<'py, PyAny>>> {
        let value = self.0.call_method1("pop", (name, None::<bool>))?;
        Ok((!value.is_none()).then_some(value))
    }

    pub fn take<T: FromPyObjectOwned<'py>>(&self, name: &str) -> Result<Option<T>> {
        self.object(name)?.map(|value| extract(name, &value)).transpose()
    }

    pub fn switch(&self, name: &str) -> Result<bool> {
        Ok(self.take(name)?.unwrap_or(false))
    }

    /// One of the names that `T` has.
    pub fn choice<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        self.take::<String>(name)?.map(|text| parse(name, &text)).transpose()
    }

    /// An element type, by its name or as NumPy has it.
    pub fn dtype(&self, name: &str) -> Result<Option<DType>> {
        self.object(name)?.map(|value| dtype_of(name, &value)).transpose()
    }

    pub fn dtypes(&self, name: &str) -> Result<Vec<DType>> {
        self.items(name)?.iter().map(|value| dtype_of(name, value)).collect()
    }

    /// Names, among which numbers stand for their digits.
    pub fn names(&self, name: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for item in self.items(name)? {
            let is_number = item.extract::<f64>().is_ok() && !item.is_instance_of::<PyBool>();
            names.push(if is_number { item.str()?.to_string() } else { extract(name, &item)? });
        }
        Ok(names)
    }

    /// The items of a list or the like. Anything else is a list of one.
    pub fn items(&self, name: &str) -> Result<Vec<Bound<'py, PyAny>>> {
        let Some(value) = self.object(name)? else { return Ok(Vec::new()) };
        match value.try_iter() {
            Ok(items) if !value.is_instance_of::<PyString>() => Ok(items.collect::<PyResult<_>>()?),
            _ => Ok(vec![value]),
        }
    }

    /// A low and a high number.
    pub fn range(&self, name: &str) -> Result<Option<(f64, f64)>> {
        match self.take::<[f64; 2]>(name)? {
            Some([low, high]) if low < high && (high - low).is_finite() => Ok(Some((low, high))),
            Some(_) => Err(invalid(name, "a low and a high number, such as (-1, 1)")),
            None => Ok(None),
        }
    }

    /// Fails if one is left.
    pub fn finish(self) -> Result<()> {
        match self.0.keys().iter().next() {
            Some(name) => {
                Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")).into())
            }
            None => Ok(()),
        }
    }
}

pub fn invalid(name: &str, expected: &str) -> Failure {
    Failure::of_argument(format!("{name}: expected {expected}"))
}

pub fn parse<T: FromStr<Err = Error>>(name: &str, text: &str) -> Result<T> {
    Ok(text.parse().map_err(|error: Error| error.about(name))?)
}

pub fn extract<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>) -> Result<T> {
    value.extract::<T>().map_err(|error| {
        let error: PyErr = error.into();
        let message = format!("{name}: {}", error.value(value.py()));
        if error.is_instance_of::<PyTypeError>(value.py()) {
            PyTypeError::new_err(message).into()
        } else {
            Failure::of_argument(message)
        }
    })
}

fn dtype_of(name: &str, value: &Bound<'_, PyAny>) -> Result<DType> {
    if let Ok(text) = value.extract::<String>() {
        return parse(name, &text);
    }
    let dtype = value.py().import("numpy")?.call_method1("dtype", (value,))?;
    parse(name, &dtype.getattr("name")?.extract::<String>()?)
}
