//! JSON as Python's lists and dicts.

use pyo3::prelude::*;
use serde_json::Value;

pub fn to_python<'py>(py: Python<'py>, json: &Value) -> PyResult<Bound<'py, PyAny>> {
    parse(py, &json.to_string())
}

pub fn parse<'py>(py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (text,))
}
