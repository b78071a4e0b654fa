//! JSON as Python's lists and dicts.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use serde_json::Value;

/// What `json.loads` gives for the value's text.
pub fn to_python<'py>(py: Python<'py>, json: &Value) -> PyResult<Bound<'py, PyAny>> {
    let text = json.to_string().into_bound_py_any(py)?;
    py.import("json")?.call_method1("loads", (text,))
}
