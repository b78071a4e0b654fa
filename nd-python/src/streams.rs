//! Python's binary file objects as Rust's streams, and the targets that results go to.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use nd_files::Output;
use pyo3::exceptions::{PyOSError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyString};

use crate::error::{Failure, Result};

/// The most that goes through one call of Python, which needs a copy of it.
pub const CHUNK_SIZE: usize = 1 << 20;

/// A file object. What it raises travels inside the `io::Error`, and is raised again.
pub struct FileObject(Py<PyAny>);

impl FileObject {
    pub fn new(file: &Bound<'_, PyAny>) -> Self {
        Self(file.clone().unbind())
    }

    fn read_some(&self, py: Python<'_>, out: &mut [u8]) -> PyResult<usize> {
        py.check_signals()?;
        let chunk = self.0.bind(py).call_method1("read", (out.len().min(CHUNK_SIZE),))?;
        if chunk.is_instance_of::<PyString>() {
            return Err(PyTypeError::new_err("the file must be opened in binary mode, with 'rb'"));
        }

        let chunk: PyBackedBytes = chunk.extract()?;
        let Some(part) = out.get_mut(..chunk.len()) else {
            return Err(PyOSError::new_err("the file's read() gave more than was asked for"));
        };
        part.copy_from_slice(&chunk);
        Ok(chunk.len())
    }

    fn write_some(&self, py: Python<'_>, bytes: &[u8]) -> PyResult<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK_SIZE)];
        let written = self.0.bind(py).call_method1("write", (to_bytes(py, chunk)?,))?;
        // Many classes that act as files take all, and return nothing.
        let count: Option<usize> = written.extract()?;
        Ok(count.unwrap_or(chunk.len()).min(chunk.len()))
    }
}

impl Read for FileObject {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        Python::attach(|py| self.read_some(py, out)).map_err(io::Error::other)
    }
}

impl Write for FileObject {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Python::attach(|py| self.write_some(py, bytes)).map_err(io::Error::other)
    }

    /// That is left to whoever opened the file, as `pickle.dump` leaves it.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An argument that says where to write.
pub enum Target {
    Path(PathBuf),
    File(FileObject),
}

impl Target {
    pub fn of(object: &Bound<'_, PyAny>) -> Result<Self> {
        if let Some(path) = path_of(object)? {
            return Ok(Self::Path(path));
        }
        if object.hasattr("write")? {
            return Ok(Self::File(FileObject::new(object)));
        }
        Err(Failure::of_type("a path or a binary file", object))
    }

    pub fn output(&mut self) -> Output<'_> {
        match self {
            Self::Path(path) => Output::path(&*path),
            Self::File(file) => Output::stream(file),
        }
    }
}

/// Raises `MemoryError` where `PyBytes::new` would panic.
pub fn to_bytes<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}

/// `None` unless the object is a `str` or an `os.PathLike`.
pub fn path_of(object: &Bound<'_, PyAny>) -> PyResult<Option<PathBuf>> {
    if !object.is_instance_of::<PyString>() && !object.hasattr("__fspath__")? {
        return Ok(None);
    }
    // Encoding first lets Python refuse a name that no file can have.
    let os = object.py().import("os")?;
    let encoded = os.call_method1("fsencode", (object,))?;
    os.call_method1("fsdecode", (encoded,))?.extract().map(Some)
}
