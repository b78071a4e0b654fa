//! An exported graph, and its one or two files.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Result, Saved, Warning, WriteOptions};
use nd_io::{Destination, Existing, NewFiles, Writer};
use nd_model_io::Model;
use nd_model_io::samediff::SameDiff;

use crate::encoding::Encoding;
use crate::{ExportOptions, export, samediff};

/// The most that a protobuf message may hold.
const MAX_LEN: u64 = i32::MAX as u64;

/// A model or a SameDiff graph as an ONNX graph, of standard operators in opset 17.
///
/// It shares a model's weights, as a clone of the model would, and copies them only into its file.
#[derive(Clone)]
pub struct Onnx {
    encoding: Encoding,
    /// Whether the large tensors lie in a second file.
    is_split: bool,
    warnings: Vec<Warning>,
}

impl Onnx {
    /// Exports a model with its normalizer.
    ///
    /// # Errors
    ///
    /// If layers cannot be expressed, such as user-defined ones; the error names them all. Also if
    /// the result depends on the release that wrote the model, and the file does not show it.
    pub fn export(model: &Model) -> Result<Self> {
        Self::export_with(model, &ExportOptions::new())
    }

    /// Like [`Onnx::export`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Onnx::export`], and if an input's shape does not fit the model.
    pub fn export_with(model: &Model, options: &ExportOptions) -> Result<Self> {
        let export::Exported { file, loans, warnings } = export::export(model, options)?;
        Ok(Self::new(Encoding::new(file).borrowing(model, loans), warnings, options))
    }

    /// Exports what a SameDiff graph's outputs depend on, or the variables that the
    /// [options](ExportOptions::with_layers) name. The inputs are the placeholders, under their names.
    ///
    /// # Errors
    ///
    /// If the [outputs](nd_model_io::samediff::Graph::outputs) are unclear, or depend on operations
    /// that nd lacks; the error names them all. Also if the graph has a cycle, or an operation does
    /// not fit its inputs.
    pub fn export_samediff(saved: SameDiff, options: &ExportOptions) -> Result<Self> {
        let (proto, warnings) = samediff::export::export(saved, options)?;
        Ok(Self::new(Encoding::new(proto), warnings, options))
    }

    fn new(encoding: Encoding, warnings: Vec<Warning>, options: &ExportOptions) -> Self {
        let is_split = options.has_external_data || encoding.len() > MAX_LEN;
        Self { encoding, is_split, warnings }
    }

    /// What users of the graph should know, such as that it has no normalizer.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Where [`save`](Self::save) puts the weights, if they need a file of their own.
    pub fn data_path(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        self.is_split.then(|| path.as_ref().with_added_extension("data"))
    }

    /// Saves the graph. The file at `path` is replaced only once the new one is whole.
    ///
    /// # Errors
    ///
    /// If a file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Saved> {
        let path = path.as_ref();
        let options = WriteOptions::new();
        let mut files = NewFiles::new(Existing::Replace);
        self.add_data_file(&mut files, path, &options)?;
        let saved = files.add(path, &options, |out| self.encode(out, Some(path)))?;
        files.commit()?;
        Ok(saved)
    }

    /// Writes the graph to a stream.
    ///
    /// # Errors
    ///
    /// If the stream fails, or the weights need a file of their own.
    pub fn write(&self, mut stream: impl Write) -> Result<Saved> {
        nd_io::write(&mut stream, &WriteOptions::new(), |out| self.encode(out, None))
    }

    /// The graph's file in memory.
    ///
    /// # Errors
    ///
    /// If the weights need a file of their own.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        nd_io::to_bytes(&WriteOptions::new(), |out| self.encode(out, None))
    }

    /// Writes the weights of the graph at `path`, if they need a file of their own.
    pub(crate) fn add_data_file(
        &self,
        files: &mut NewFiles,
        path: &Path,
        options: &WriteOptions,
    ) -> Result<()> {
        let Some(data_path) = self.data_path(path) else { return Ok(()) };
        if Destination::of(path, files.existing())?.is_stream() {
            return Err(needs_files());
        }

        files.add(&data_path, options, |out| self.encoding.write_data(out))?;
        Ok(())
    }

    /// Writes the graph alone. `path` is where `out` leads.
    pub(crate) fn encode(&self, out: &mut Writer<'_>, path: Option<&Path>) -> Result<()> {
        out.findings().warn_all(self.warnings.iter().cloned());
        if !self.is_split {
            return self.encoding.write_graph(None, out);
        }

        let data_path = path.and_then(|path| self.data_path(path)).ok_or_else(needs_files)?;
        let location = data_path.file_name().unwrap_or_default().to_string_lossy();
        self.encoding.write_graph(Some(&location), out)?;
        out.findings()
            .changed(format!("the weights are in {location}, which must stay beside the graph"));
        Ok(())
    }
}

fn needs_files() -> Error {
    Error::new(
        Code::Unsupported,
        "the weights need a second file, so the graph cannot go to a stream",
    )
}

impl fmt::Debug for Onnx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Onnx")
            .field("tensors", &self.encoding.tensor_count())
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
