//! Reading an ONNX file that anyone may have written.

mod external;
mod order;
pub mod outline;
mod parser;
#[cfg(feature = "predict")]
mod standard;
mod tensor;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::Read;
use std::path::Path;

use nd_core::{ReadOptions, Result, Warning};
use nd_io::{Blob, Context, Source};

use self::parser::{ParsedGraph, ParsedModel};
pub(crate) use self::tensor::Stored;
use self::tensor::Tensors;
#[cfg(feature = "predict")]
pub(crate) use self::tensor::element_type;
use crate::proto::{Entry, Graph};

/// An ONNX file whose graph has been read and checked. Its weights stay in the file until they
/// are needed.
pub struct OnnxFile {
    ir_version: i64,
    pub(crate) opset: Option<i64>,
    producer: String,
    metadata: Vec<Entry>,
    data_files: Vec<String>,
    /// In running order. Its tensors, and the values of its `Constant` nodes, are in `constants`.
    pub(crate) graph: Graph,
    pub(crate) constants: HashMap<String, Stored>,
    /// The names of those that are initializers, in the file's order.
    initializers: Vec<String>,
    pub(crate) blob: Blob<'static>,
}

impl OnnxFile {
    /// Opens a file, and the files beside it that hold its external data.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or is damaged, the graph has a cycle or reads what nothing
    /// defines, or external data lie outside the file's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ReadOptions::new())
    }

    /// Like [`OnnxFile::open`], with options.
    ///
    /// # Errors
    ///
    /// As for [`OnnxFile::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::of_blob(&Blob::open(path.as_ref(), &Context::reading(options))?)
    }

    /// Reads a stream to its end, into a temporary file if it is long.
    ///
    /// # Errors
    ///
    /// As for [`OnnxFile::open`], and if the graph has external data.
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &ReadOptions::new())
    }

    /// Like [`OnnxFile::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`OnnxFile::read`].
    pub fn read_with(mut stream: impl Read, options: &ReadOptions) -> Result<Self> {
        Self::of_blob(&Blob::spool(&mut stream, &Context::reading(options))?)
    }

    /// What was odd about the file.
    pub fn warnings(&self) -> Vec<Warning> {
        self.blob.cx().findings().warnings()
    }

    pub(crate) fn of_blob(blob: &Blob<'static>) -> Result<Self> {
        let file = parser::parse(blob).and_then(|model| Self::of_model(model, blob));
        file.map_err(|error| error.at(blob.place()))
    }

    fn of_model(model: ParsedModel, blob: &Blob<'static>) -> Result<Self> {
        let ParsedGraph { mut graph, initializers, constants } = model.graph;
        for omission in initializers.iter().filter_map(Stored::omission) {
            blob.cx().findings().warn(omission.at(blob.place()).into());
        }

        // An input that has an initializer is a weight, as all were before version 4 of the format.
        let names: Vec<_> = initializers.iter().map(|tensor| tensor.name.clone()).collect();
        let weights: HashSet<_> = names.iter().collect();
        graph.input.retain(|input| !weights.contains(&input.name));

        let tensors: Vec<_> = initializers.into_iter().chain(constants).collect();
        order::sort(&mut graph, tensors.iter().map(|tensor| tensor.name.as_str()))?;

        Ok(Self {
            ir_version: model.ir_version,
            opset: model.opset,
            producer: model.producer,
            metadata: model.metadata,
            data_files: model.data_files,
            graph,
            constants: tensors.into_iter().map(|tensor| (tensor.name.clone(), tensor)).collect(),
            initializers: names,
            blob: blob.clone(),
        })
    }

    /// How many values all its tensors have.
    #[cfg(feature = "predict")]
    pub(crate) fn value_count(&self) -> usize {
        let readable = self.constants.values().filter(|tensor| tensor.dtype.is_ok());
        readable.map(|tensor| tensor.shape().iter().product::<usize>()).sum()
    }

    /// Streams the initializers.
    pub(crate) fn source(&self) -> impl Source + use<> {
        Tensors::new(self.initializers.iter().map(|name| self.constants[name].clone()))
    }
}

/// Whether a file starts with the version of the format, and then with a field that a model has.
pub(crate) fn has_signature(head: &[u8]) -> bool {
    matches!(head, [0x08, 3..=20, 0x12 | 0x1A | 0x22 | 0x28 | 0x32 | 0x3A | 0x42, ..])
}

impl fmt::Debug for OnnxFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OnnxFile")
            .field("place", self.blob.place())
            .field("opset", &self.opset)
            .field("nodes", &self.graph.node.len())
            .finish_non_exhaustive()
    }
}
