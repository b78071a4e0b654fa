//! Writing a document in another format.

mod model;
mod options;

use nd_core::internal::counted;
use nd_core::{Code, Error, Result, Saved};
use nd_io::zip::Packing;
use nd_io::{Tensor, Tensors, Writer};
use nd_normalize::Normalizer;
use nd_serde::internal::{self, Encoding};
use nd_serde::nd4j::Compression;

pub use self::options::ConvertOptions;
use crate::document::{Body, Cursor};
use crate::output::extension_of;
use crate::{Document, Format, Kind, Output};

impl Document {
    /// Writes the document in another format, or in its own with the same bytes.
    ///
    /// Values stream through unless their order has to change; then one tensor is held at a time.
    ///
    /// # Errors
    ///
    /// If the format cannot be told or cannot hold the data, the input is damaged, or the output
    /// cannot be written. No file is left then.
    pub fn convert(&self, output: Output<'_>, options: &ConvertOptions) -> Result<Saved> {
        let is_like_input = self
            .place
            .path()
            .and_then(extension_of)
            .is_some_and(|own| Some(own) == output.extension());
        let format = options.format.or_else(|| self.format_for(&output)).or(options.default_format).or(is_like_input.then(|| self.format())).ok_or_else(|| {
            Error::new(Code::Argument, "the output's name does not say which format to write; name one with --to, or use an extension such as .npy, .npz or .bin")
        })?;
        self.write(format, output, options)
    }

    /// The format that the output's extension stands for.
    pub(crate) fn format_for(&self, output: &Output<'_>) -> Option<Format> {
        Some(match (output.extension()?.as_str(), self.kind()) {
            ("npy", _) => Format::Npy,
            ("npz", _) => Format::Npz,
            ("onnx", _) => Format::Onnx,
            ("csv" | "tsv", _) => Format::Csv,
            ("safetensors", _) => Format::Safetensors,
            ("json", Kind::Model) if self.options.tensors.is_empty() => Format::Configuration,
            ("json", _) => Format::Json,
            ("bin", _) if self.has_words() => Format::Word2VecBinary,
            ("txt" | "vec", _) if self.has_words() => Format::Word2VecText,
            ("zip", _) if self.has_words() => self.zip_for_vectors(),
            ("txt", _) if self.tensors().len() == 1 => Format::Nd4jText,
            ("bin" | "zip", _) => self.usual_format(),
            _ => return None,
        })
    }

    /// The form in which DL4J saves what this holds.
    pub(crate) fn usual_format(&self) -> Format {
        let is_one_of_many = self.tensors().len() == 1 && !self.options.tensors.is_empty();
        match (self.kind(), self.examples_flavor()) {
            _ if is_one_of_many => Format::Nd4j,
            (Kind::Model, _) => Format::Model,
            (Kind::SameDiff, _) => Format::SameDiff,
            (Kind::Normalizer, _) => Format::Normalizer,
            (_, Some(true)) => Format::MultiDataSet,
            (_, Some(false)) => Format::DataSet,
            _ if self.tensors().iter().any(|tensor| Normalizer::is_statistic(tensor.name())) => {
                Format::Normalizer
            }
            _ => Format::Nd4j,
        }
    }

    pub(crate) fn write(
        &self,
        format: Format,
        output: Output<'_>,
        options: &ConvertOptions,
    ) -> Result<Saved> {
        let takes_compression = match format {
            Format::Npz => options.compression == Some(Compression::Gzip),
            other => [Format::Nd4j, Format::DataSet, Format::MultiDataSet].contains(&other),
        };
        if let Some(codec) = options.compression.filter(|_| !takes_compression) {
            return Err(Error::new(
                Code::Argument,
                format!(
                    "{format} cannot be compressed with {codec}; a name that ends in .gz compresses any file"
                ),
            ));
        }
        if format == Format::Onnx {
            return self.write_onnx(output, options);
        }
        let delimiter = if output.extension().is_some_and(|extension| extension == "tsv") {
            b'\t'
        } else {
            b','
        };
        output.save(&options.write, |out| {
            options.warn_of_unused(format, out.findings());
            match format {
                Format::Model | Format::Configuration => self.write_model(out, format, options),
                _ if format.of_vectors().is_some() => self.write_vectors(out, format, options),
                _ if self.is_unchanged_by(format, options) => self.copy(out),
                Format::Normalizer => self.write_normalizer(out, options),
                Format::Java | Format::SameDiff => Err(Error::new(
                    Code::Unsupported,
                    format!(
                        "nd reads the format {format} and copies it, but does not write it anew"
                    ),
                )),
                _ => self.write_tensors(out, format, delimiter, options),
            }
        })
    }

    fn is_unchanged_by(&self, format: Format, options: &ConvertOptions) -> bool {
        let is_asked_for_more = options.dtype.is_some()
            || options.write.release().is_some()
            || options.compression.is_some()
            || options.is_json_base64;
        let is_plain = self.blob.is_some()
            && !matches!(self.body, Body::Table(_) | Body::Framed(..))
            && self.options.tensors.is_empty();
        // Only 1.0.0-beta3's npy files show their release, and NumPy refuses them as they are.
        let needs_repair = format == Format::Npy && self.written_by().is_some();
        format == self.format() && is_plain && !is_asked_for_more && !needs_repair
    }

    /// Checks every value, and then copies the bytes.
    fn copy(&self, out: &mut Writer<'_>) -> Result<()> {
        let mut cursor = Cursor::new(self);
        (0..self.tensors().len()).try_for_each(|index| cursor.open(index)?.check())?;
        cursor.finish()?;
        self.blob.iter().try_for_each(|blob| out.put_all(&mut blob.reader()))
    }

    fn write_tensors(
        &self,
        out: &mut Writer<'_>,
        format: Format,
        delimiter: u8,
        options: &ConvertOptions,
    ) -> Result<()> {
        let mut cursor = Cursor::new(self).cast(options.dtype, out.findings());
        if let Body::Configuration(_) = self.body {
            self.restart()?;
        }
        let encoding = Encoding { compression: options.compression, ..Encoding::default() };
        self.warn_of_losses(format, out.findings())?;
        let packing =
            if options.compression.is_some() { Packing::Deflated } else { Packing::Stored };
        let words = self.words_for(format, out.findings())?;
        match (format, &words) {
            (Format::Npz, Some(words)) => {
                internal::encode_npz_with_words(out, &mut cursor, words, packing)
            }
            (Format::Safetensors, _) => {
                internal::encode_safetensors(out, &mut cursor, self.metadata()?, words.as_deref())
            }
            (Format::Npz, _) => internal::encode_npz(out, &mut cursor, packing),
            (Format::DataSet | Format::MultiDataSet, _) => internal::encode_tensors(
                out,
                &mut cursor,
                format == Format::MultiDataSet,
                &self.extras,
                encoding,
            ),
            (Format::Nd4j, _)
                if [Format::Nd4j, Format::Base64].contains(&self.format())
                    && self.kind() == Kind::Arrays =>
            {
                (0..self.tensors().len())
                    .try_for_each(|index| encoding.write(out, cursor.open(index)?))
            }
            (Format::Nd4j, _) => encoding.write(out, only(&mut cursor, format)?),
            (Format::Csv, _) => internal::encode_table(out, only(&mut cursor, format)?, delimiter),
            (Format::Json, _) if options.is_json_base64 => {
                (internal::JSON_BASE64.encode)(out, only(&mut cursor, format)?)
            }
            _ => {
                let codec = format.codec().ok_or_else(|| {
                    Error::new(
                        Code::Unsupported,
                        format!("what is of the kind {} cannot become {format}", self.kind()),
                    )
                })?;
                (codec.encode)(out, only(&mut cursor, format)?)
            }
        }?;
        cursor.finish()
    }

    fn write_normalizer(&self, out: &mut Writer<'_>, options: &ConvertOptions) -> Result<()> {
        let normalizer = self.normalizer_onto(options.range)?;
        if self.kind() == Kind::Arrays {
            self.warn_of_losses(Format::Normalizer, out.findings())?;
        }
        match options.dtype {
            Some(dtype) => normalizer.cast(dtype, out.findings())?.encode(out),
            None => normalizer.encode(out),
        }
    }
}

fn only<'c>(cursor: &'c mut Cursor<'_>, format: Format) -> Result<Tensor<'c>> {
    match cursor.list() {
        [_] => cursor.open(0),
        all => {
            let example = all
                .first()
                .map(|first| format!("pick one, as with --tensor {}, or ", first.name))
                .unwrap_or_default();
            Err(Error::new(
                Code::Unsupported,
                format!(
                    "{format} holds one array, but the input has {}; {example}write npz or safetensors",
                    counted(all.len(), "tensor")
                ),
            ))
        }
    }
}
