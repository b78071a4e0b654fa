//! An argument that says what to read: a path, bytes, a file object, or a value in memory.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nd_files::internal::{Held, document_of, open_blob};
use nd_files::nd_core::Place;
use nd_files::{Document, OpenOptions};
use nd_io::{Blob, Context};
use numpy::PyUntypedArray;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;

use crate::arrays::{Lent, Named};
use crate::call::{self, Call};
use crate::embeddings::Embeddings;
use crate::error::{Failure, Result};
use crate::examples::Examples;
use crate::graph::{Graph, GraphFile};
use crate::model::Model;
use crate::normalizer::Normalizer;
use crate::streams::{CHUNK_SIZE, FileObject, path_of};

/// The name of a lone array among a file's tensors.
const ARRAY: &str = "array";

pub enum Source {
    Path(PathBuf),
    Bytes(Blob<'static>),
    Held(Held),
}

impl Source {
    /// A file object or a pipe is read to its end here, on Python's thread, where Ctrl-C can stop a wait.
    pub fn of(object: &Bound<'_, PyAny>) -> Result<Self> {
        if let Some(path) = path_of(object)? {
            let is_pipe = path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir());
            return if is_pipe {
                spool_pipe(object).map(Self::Bytes)
            } else {
                Ok(Self::Path(path))
            };
        }
        if let Ok(graph) = object.cast::<Graph>() {
            return Ok(match &graph.get().0 {
                GraphFile::Bytes(blob) => Self::Bytes(blob.clone()),
                GraphFile::Path(path) => Self::Path(path.clone()),
            });
        }
        if let Some(held) = held(object)? {
            return Ok(Self::Held(held));
        }
        if let Ok(bytes) = object.extract::<PyBackedBytes>() {
            return Ok(Self::Bytes(Blob::memory(bytes, &Context::default())));
        }
        if object.hasattr("read")? {
            return spool(object).map(Self::Bytes);
        }
        Err(Failure::of_type(
            "a path, bytes, a binary file, an array or an object of nd4py",
            object,
        ))
    }

    pub fn as_path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    pub fn open(&self, options: &OpenOptions) -> nd_files::Result<Document> {
        match self {
            Self::Path(path) => Document::open_with(path, options),
            Self::Bytes(blob) => open_blob(blob, options),
            Self::Held(held) => document_of(held.clone(), options),
        }
    }

    /// Opens it for `job`, and then tells `call` what was odd about it.
    pub fn read<T>(
        &self,
        call: &Call,
        options: &OpenOptions,
        job: impl FnOnce(&Document) -> nd_files::Result<T>,
    ) -> nd_files::Result<T> {
        let document = self.open(options)?;
        let outcome = job(&document);
        call.warn(&document.warnings());
        outcome
    }
}

impl FromPyObject<'_, '_> for Source {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self::of(&object)?)
    }
}

fn held(object: &Bound<'_, PyAny>) -> PyResult<Option<Held>> {
    Ok(Some(if let Ok(model) = object.cast::<Model>() {
        Held::Model(model.get().snapshot())
    } else if let Ok(examples) = object.cast::<Examples>() {
        examples.get().held()
    } else if let Ok(normalizer) = object.cast::<Normalizer>() {
        Held::Normalizer(normalizer.get().0.clone())
    } else if let Ok(embeddings) = object.cast::<Embeddings>() {
        Held::Embeddings(embeddings.get().0.clone())
    } else if object.is_instance_of::<PyDict>() {
        Held::Arrays(Arc::new(object.extract::<Named>()?))
    } else if object.is_instance_of::<PyUntypedArray>() {
        Held::Array(Arc::new(Named(vec![(ARRAY.to_owned(), Lent::of(object)?)])))
    } else {
        return Ok(None);
    }))
}

fn spool_pipe(path: &Bound<'_, PyAny>) -> Result<Blob<'static>> {
    let file = path.py().import("io")?.call_method1("open", (path, "rb"))?;
    let blob = spool(&file);
    file.call_method0("close")?;
    blob
}

fn spool(file: &Bound<'_, PyAny>) -> Result<Blob<'static>> {
    let mut stream = BufReader::with_capacity(CHUNK_SIZE, FileObject::new(file));
    let blob = call::run_briefly(file.py(), || Blob::spool(&mut stream, &Context::default()))?;

    // A name is only for messages, and may as well be a descriptor's number.
    let name = file.getattr("name").ok().and_then(|name| path_of(&name).ok()?);
    Ok(match name {
        Some(path) => blob.named(Place::file(&path)),
        None => blob,
    })
}
