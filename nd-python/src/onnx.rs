//! A model from an ONNX graph.

use nd_files::nd_onnx::ImportOptions;
use nd_files::{Code, Error};
use pyo3::prelude::*;

use crate::call;
use crate::error::Result;
use crate::model::Model;
use crate::options::{Keywords, Reading, input_shapes};
use crate::source::Source;

#[pyfunction]
pub fn import_onnx(py: Python<'_>, source: Source, options: Keywords<'_>) -> Result<Model> {
    let mut import = ImportOptions::new().with_release(options.choice("release")?);
    for shape in input_shapes(&options)? {
        import = import.with_input_shape(shape);
    }
    let reading = Reading::take_all(options)?;

    let imported = call::run(py, |call| {
        let imported = source.read(call, &reading.options(call), |document| {
            let Some(graph) = document.onnx() else {
                let message = format!("expected an ONNX graph, not the kind {}", document.kind());
                return Err(Error::new(Code::Mismatch, message));
            };
            graph.import_with(&import)
        })?;
        call.warn(imported.warnings());
        Ok(imported)
    })?;
    Ok(imported.into_model().into())
}
