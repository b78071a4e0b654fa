//! Errors as exceptions, and warnings as Python's. Their classes are in `_errors.py`.

use std::any::Any;
use std::path::Path;

use nd_files::{Code, Error, ErrorKind, Warning};
use pyo3::exceptions::{PyMemoryError, PyTypeError};
use pyo3::prelude::*;

use crate::hints;

const ERRORS: &str = "nd4py._errors";

pub type Result<T> = std::result::Result<T, Failure>;

/// Lets `?` cover both the library's errors and Python's.
#[derive(Debug)]
pub enum Failure {
    Library(Error),
    Python(PyErr),
}

impl Failure {
    /// An argument has the right type, but makes no sense.
    pub fn of_argument(message: impl Into<String>) -> Self {
        Error::new(Code::Argument, message).into()
    }

    /// An argument is not of the type that was `expected`.
    pub fn of_type(expected: &str, given: &Bound<'_, PyAny>) -> Self {
        let error = match given.get_type().name() {
            Ok(name) => PyTypeError::new_err(format!("expected {expected}, not {name}")),
            Err(error) => error,
        };
        error.into()
    }

    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
        let message = format!("nd4py has a bug: {}", cause.unwrap_or("no reason given"));
        Python::attach(|py| exception(py, "Error", (message,))).into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Library(error) => Python::attach(|py| to_exception(py, &error)),
            Failure::Python(error) => error,
        }
    }
}

fn to_exception(py: Python<'_>, error: &Error) -> PyErr {
    let cause = error.io_error();
    if let Some(raised) = cause.and_then(|cause| cause.get_ref()?.downcast_ref::<PyErr>()) {
        return raised.clone_ref(py);
    }

    let error = error.worded(hints::word);
    let code = error.code().name();
    let path = error.place().path().map(Path::as_os_str);
    let class = match (error.code(), error.kind()) {
        (Code::Memory, _) => return PyMemoryError::new_err(error.to_string()),
        (_, ErrorKind::Io) => {
            let number = cause.and_then(|cause| cause.raw_os_error());
            return exception(py, "os_error", (error.message(), code, path, number));
        }
        (Code::Mismatch, _) => "MismatchError",
        (_, ErrorKind::Malformed) => "MalformedError",
        (_, ErrorKind::Unsupported) => "UnsupportedError",
        (_, ErrorKind::Limit) => "LimitError",
        (_, ErrorKind::Argument) => "ArgumentError",
        _ => "Error",
    };
    exception(py, class, (error.to_string(), code, path))
}

/// What a class or a function of `_errors.py` gives for these arguments.
fn exception<'py>(
    py: Python<'py>,
    maker: &str,
    arguments: impl pyo3::call::PyCallArgs<'py>,
) -> PyErr {
    match py.import(ERRORS).and_then(|errors| errors.call_method1(maker, arguments)) {
        Ok(exception) => PyErr::from_value(exception),
        Err(error) => error,
    }
}

/// Fails where the user's filters make a warning an error.
pub fn warn(py: Python<'_>, warnings: &[Warning]) -> PyResult<()> {
    for warning in warnings {
        let message = warning.worded(hints::word).to_string();
        py.import(ERRORS)?.call_method1("warn", (message, warning.code().name()))?;
    }
    Ok(())
}
