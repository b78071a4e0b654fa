use nd_core::{Code, DType, WriteOptions};
use nd_io::Findings;
use nd_onnx::ExportOptions;
use nd_serde::nd4j::Compression;

use crate::Format;

/// Options for converting.
#[derive(Clone, Debug, Default)]
pub struct ConvertOptions {
    pub(crate) write: WriteOptions,
    pub(crate) format: Option<Format>,
    pub(super) default_format: Option<Format>,
    pub(crate) dtype: Option<DType>,
    pub(super) compression: Option<Compression>,
    pub(super) is_json_base64: bool,
    pub(crate) escapes: bool,
    pub(super) range: Option<(f64, f64)>,
    pub(super) onnx: ExportOptions,
}

impl ConvertOptions {
    /// The defaults: the output's extension chooses the format, and no value changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the release to write for, and the progress callback.
    #[must_use]
    pub fn with_write_options(self, write: WriteOptions) -> Self {
        Self { write, ..self }
    }

    /// Sets the format to write.
    #[must_use]
    pub fn with_format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// Sets the format to write if the output's extension stands for none.
    #[must_use]
    #[doc(hidden)]
    pub fn with_default_format(self, format: Format) -> Self {
        Self { default_format: Some(format), ..self }
    }

    /// Casts every tensor. The result warns of any value that changed.
    #[must_use]
    pub fn with_dtype(self, dtype: impl Into<Option<DType>>) -> Self {
        Self { dtype: dtype.into(), ..self }
    }

    /// Compresses the buffers of arrays and data sets. For npz, `Gzip` deflates the entries.
    #[must_use]
    pub fn with_compression(self, compression: impl Into<Option<Compression>>) -> Self {
        Self { compression: compression.into(), ..self }
    }

    /// Writes JSON in the Base64 form instead of the text form.
    #[must_use]
    pub fn with_json_base64(self) -> Self {
        Self { is_json_base64: true, ..self }
    }

    /// Writes a word that the format cannot hold as `B64:` and its Base64, instead of failing.
    #[must_use]
    pub fn with_escaping(self) -> Self {
        Self { escapes: true, ..self }
    }

    /// Sets the target range of a normalizer that is made from minima and maxima.
    #[must_use]
    pub fn with_range(self, range: impl Into<Option<(f64, f64)>>) -> Self {
        Self { range: range.into(), ..self }
    }

    /// Says how a model becomes an ONNX graph.
    #[must_use]
    pub fn with_onnx(self, onnx: ExportOptions) -> Self {
        Self { onnx, ..self }
    }

    /// Warns of each option that was set, but means nothing for `format`.
    pub(super) fn warn_of_unused(&self, format: Format, findings: &Findings) {
        let onnx = "each of --no-normalizer, --input-shape and --external-data";
        let options = [
            (self.is_json_base64, "--json-base64", format == Format::Json),
            (self.escapes, "--escape", format.of_vectors().is_some()),
            (self.range.is_some(), "--range", format == Format::Normalizer),
            (self.onnx != ExportOptions::new(), onnx, format == Format::Onnx),
        ];
        for (_, name, _) in options.into_iter().filter(|&(is_set, _, applies)| is_set && !applies) {
            findings.caution(Code::Argument, format!("{name} has no effect on {format}"));
        }
    }
}
