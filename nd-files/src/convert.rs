//! Choosing the format to write, and handing a document to its writer.

use nd_core::{Code, Error, Hint, Result, Saved, Setting};
use nd_io::Writer;
use nd_normalize::internal::is_statistic;

use crate::codec::{Codec, Encoder};
use crate::conversion::Conversion;
use crate::document::Cursor;
use crate::kinds::data_sets;
use crate::output::extension_of;
use crate::{ConvertOptions, Document, Format, Kind, Output};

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
        let format = self.choose_format(&output, options)?;
        options.check_compression(format)?;

        let conversion =
            Conversion { document: self, format, options, extension: output.extension() };
        match Codec::of(format).encoder {
            Encoder::OneArray(encode) => conversion.save(output, |out| {
                write_tensors(&conversion, out, |cursor, out| {
                    encode(out, conversion.only_tensor(cursor)?)
                })
            }),
            Encoder::Tensors(write) => conversion.save(output, |out| {
                write_tensors(&conversion, out, |cursor, out| write(&conversion, cursor, out))
            }),
            Encoder::Whole(write) => conversion.save(output, |out| write(&conversion, out)),
            Encoder::Files(write) => write(&conversion, output),
            Encoder::OnlyCopied => conversion.save(output, |out| copy_only(&conversion, out)),
        }
    }

    fn choose_format(&self, output: &Output<'_>, options: &ConvertOptions) -> Result<Format> {
        let chosen = options.format.or_else(|| self.format_for(output)).or(options.default_format);
        if let Some(format) = chosen {
            return Ok(format);
        }
        if self.extension().is_some() && self.extension() == output.extension() {
            return Ok(self.format());
        }
        Err(no_format_named())
    }

    /// Of the input's name.
    pub(crate) fn extension(&self) -> Option<String> {
        extension_of(self.place.path()?)
    }

    /// The format that the output's extension stands for. Where several share it, the content decides.
    pub(crate) fn format_for(&self, output: &Output<'_>) -> Option<Format> {
        let candidates = formats_named_by(output);
        match candidates[..] {
            [] => None,
            [only] if only.of_vectors().is_none() => Some(only),
            _ => self.fitting_formats().into_iter().find(|format| candidates.contains(format)),
        }
    }

    /// Of the formats that share an extension, those that suit the content, the best first.
    fn fitting_formats(&self) -> Vec<Format> {
        let mut formats = Vec::new();
        if self.has_words() {
            formats.extend([Format::Word2VecBinary, Format::Word2VecText, self.zip_for_vectors()]);
        }
        if self.kind() == Kind::Model && !self.options.is_selection() {
            formats.push(Format::Configuration);
        }
        if self.tensors().len() == 1 {
            formats.push(Format::Nd4jText);
        }
        formats.extend([self.usual_format(), Format::Json]);
        formats
    }

    /// The form in which DL4J saves what this holds.
    pub(crate) fn usual_format(&self) -> Format {
        let is_one_of_many = self.tensors().len() == 1 && self.options.is_selection();
        if is_one_of_many {
            return Format::Nd4j;
        }
        if let Some(format) = self.content.usual_format() {
            return format;
        }
        if let Some(arity) = self.arity() {
            return data_sets::format_of(arity);
        }
        let has_statistics = self.tensors().iter().any(|tensor| is_statistic(tensor.name()));
        if has_statistics { Format::Normalizer } else { Format::Nd4j }
    }
}

/// The formats that have the output's extension.
pub(crate) fn formats_named_by(output: &Output<'_>) -> Vec<Format> {
    let Some(extension) = output.extension() else { return Vec::new() };
    let has_extension = |format: &Format| format.extensions().contains(&extension.as_str());
    Format::ALL.iter().copied().filter(has_extension).collect()
}

pub(crate) fn no_format_named() -> Error {
    let message = "the output's name does not say which format to write; use an extension such as .npy, .npz or .bin";
    Error::new(Code::Argument, message).with_hint(Hint::new(Setting::OutputFormat, "names one"))
}

/// What every format of bare tensors does around its own `write`.
fn write_tensors(
    conversion: &Conversion<'_>,
    out: &mut Writer<'_>,
    write: impl FnOnce(&mut Cursor<'_>, &mut Writer<'_>) -> Result<()>,
) -> Result<()> {
    if conversion.is_copy() {
        return conversion.copy(out);
    }
    let document = conversion.document;
    if let Some(error) = document.content.lack_of_values() {
        return Err(error.at(&document.place));
    }

    document.warn_of_losses(conversion.format, out.findings())?;
    let mut cursor = Cursor::new(document).cast(conversion.options.dtype, out.findings());
    write(&mut cursor, out)?;
    cursor.finish()
}

fn copy_only(conversion: &Conversion<'_>, out: &mut Writer<'_>) -> Result<()> {
    if conversion.is_copy() {
        return conversion.copy(out);
    }
    let format = conversion.format;
    let message = format!("nd reads the format {format} and copies it, but does not write it anew");
    Err(Error::new(Code::Unsupported, message))
}
