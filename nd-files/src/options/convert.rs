//! Options for converting, and the formats to which each applies.

use nd_core::{Code, DType, Error, Hint, Place, Result, Setting, Warning, WriteOptions};
use nd_io::Findings;
use nd_normalize::Normalizer;
use nd_onnx::{ExportOptions, ImportOptions};
use nd_serde::nd4j::Compression;

use crate::Format;

/// Options for converting.
#[derive(Clone, Debug, Default)]
pub struct ConvertOptions {
    pub(crate) write: WriteOptions,
    pub(crate) format: Option<Format>,
    /// The format to write if the output's extension stands for none.
    pub(crate) default_format: Option<Format>,
    pub(crate) dtype: Option<DType>,
    pub(crate) compression: Option<Compression>,
    pub(crate) is_json_base64: bool,
    pub(crate) escapes: bool,
    pub(crate) range: Option<(f64, f64)>,
    pub(crate) onnx: ExportOptions,
    pub(crate) import: Option<ImportOptions>,
    pub(crate) normalizer: Option<Normalizer>,
    /// Whether a table gets the digits that read back as `float32`, and not as `float64`.
    pub(crate) has_short_digits: bool,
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

    /// Says how an ONNX graph becomes a model. The release is that of the options for writing.
    #[must_use]
    pub fn with_import(self, import: ImportOptions) -> Self {
        Self { import: Some(import), ..self }
    }

    /// Puts this normalizer into a model's zip or ONNX graph, in place of any that it holds.
    #[must_use]
    pub fn with_normalizer(self, normalizer: Normalizer) -> Self {
        Self { normalizer: Some(normalizer), ..self }
    }

    /// All that is set for an ONNX graph.
    pub(crate) fn export_options(&self) -> ExportOptions {
        match &self.normalizer {
            Some(normalizer) => self.onnx.clone().with_normalizer(normalizer.clone()),
            None => self.onnx.clone(),
        }
    }

    /// Whether an option asks for other bytes than a file has, even in its own format.
    pub(crate) fn asks_for_changes(&self) -> bool {
        self.dtype.is_some()
            || self.write.release().is_some()
            || self.compression.is_some()
            || self.is_json_base64
            || self.normalizer.is_some()
    }

    /// Fails if `format` cannot be compressed as was asked for.
    pub(crate) fn check_compression(&self, format: Format) -> Result<()> {
        let Some(compression) = self.compression else { return Ok(()) };
        let has_buffers = matches!(format, Format::Nd4j | Format::DataSet | Format::MultiDataSet);
        let deflates = format == Format::Npz && compression == Compression::Gzip;
        if has_buffers || deflates {
            return Ok(());
        }

        let message = format!(
            "{format} cannot be compressed with {compression}; a name that ends in .gz compresses any file"
        );
        Err(Error::new(Code::Argument, message))
    }

    /// Warns of each option that was set, but means nothing for `format`.
    pub(crate) fn warn_of_unused(&self, format: Format, findings: &Findings) {
        let warn = |setting: Setting| {
            let warning = Warning::new(Code::Argument, Place::default(), "an option is not used");
            findings
                .warn(warning.with_hint(Hint::new(setting, format!("has no effect on {format}"))));
        };

        if self.is_json_base64 && format != Format::Json {
            warn(Setting::JsonBase64);
        }
        if self.escapes && format.of_vectors().is_none() {
            warn(Setting::Escape);
        }
        if self.range.is_some() && format != Format::Normalizer {
            warn(Setting::Range);
        }
        if self.normalizer.is_some() && !matches!(format, Format::Model | Format::Onnx) {
            warn(Setting::Normalizer);
        }
        let has_idle_import = self.import.is_some() && format != Format::Model;
        if has_idle_import || (self.onnx != ExportOptions::new() && format != Format::Onnx) {
            let message = format!("the options for ONNX have no effect on {format}");
            findings.caution(Code::Argument, message);
        }
    }
}
