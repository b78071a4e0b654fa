//! A SameDiff graph or an ONNX graph, held as its file.

use std::path::{self, Path, PathBuf};

use nd_files::{ConvertOptions, Document, Output};
use nd_io::{Blob, Context};
use pyo3::prelude::*;

/// It is opened anew for each predictor, which takes only the weights that it needs.
#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Graph(pub GraphFile);

#[derive(Debug)]
pub enum GraphFile {
    Bytes(Blob<'static>),
    /// Of a graph whose weights lie in files beside it.
    Path(PathBuf),
}

impl Graph {
    /// `path` is where the document came from, if from a file.
    pub fn of(document: &Document, path: Option<&Path>) -> nd_files::Result<Self> {
        let mut bytes = Vec::new();
        let as_it_is = ConvertOptions::new().with_format(document.format());
        match (document.convert(Output::stream(&mut bytes), &as_it_is), path) {
            (Ok(_), _) => Ok(Self(GraphFile::Bytes(Blob::memory(bytes, &Context::default())))),
            (Err(error), Some(path)) if error.code() == nd_files::Code::Unsupported => {
                Ok(Self(GraphFile::Path(path::absolute(path)?)))
            }
            (Err(error), _) => Err(error),
        }
    }
}
