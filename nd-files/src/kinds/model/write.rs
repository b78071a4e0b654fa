//! Writing a model as a zip, a configuration or an ONNX graph.

use std::path::Path;

use nd_core::{Code, DType, Error, Hint, Result, Saved, Setting};
use nd_io::Writer;
use nd_model_io::internal::{ModelArchiveExt, ModelExt};
use nd_onnx::Onnx;

use super::extra_entries;
use crate::conversion::Conversion;
use crate::document::Attachment;
use crate::kinds::onnx;
use crate::{Document, Format, Output};

pub(crate) fn write_zip(conversion: &Conversion<'_>, out: &mut Writer<'_>) -> Result<()> {
    let Conversion { document, options, .. } = conversion;
    require_all_tensors(document)?;
    if let Some(file) = document.onnx() {
        return onnx::write_model(file, options, out);
    }
    let mut archive = document.reopen_model()?;
    if let Some(normalizer) = &options.normalizer {
        archive.set_normalizer(normalizer)?;
    }

    if let Some(dtype) = options.dtype {
        let mut model = archive.load()?;
        model.cast(dtype)?;
        return model.encode(out);
    }
    if options.write.release().is_none() {
        archive.check()?;
    }
    archive.encode(out)
}

pub(crate) fn write_configuration(conversion: &Conversion<'_>, out: &mut Writer<'_>) -> Result<()> {
    let Conversion { document, options, .. } = conversion;
    require_all_tensors(document)?;
    let is_unchanged = options.dtype.is_none() && options.write.release().is_none();
    let Some(configuration) = document.configuration().filter(|_| is_unchanged) else {
        let message = "only a model has a configuration, and it is written as it is";
        return Err(Error::new(Code::Unsupported, message));
    };

    if document.model().is_some() {
        let message =
            "a configuration has no place for the weights; write npz or safetensors for those";
        out.findings().caution(Code::Lossy, message);
    }
    out.put(configuration.json().as_bytes())
}

pub(crate) fn write_onnx(conversion: &Conversion<'_>, output: Output<'_>) -> Result<Saved> {
    let Conversion { document, options, .. } = conversion;
    if document.onnx().is_some() {
        return conversion.save(output, |out| onnx::copy(conversion, out));
    }
    let is_float32 = options.dtype.is_none_or(|dtype| dtype == DType::F32);
    if !is_float32 || document.options.is_selection() {
        let message = "an ONNX graph has all of a model's tensors, as float32";
        return Err(Error::new(Code::Argument, message));
    }
    output.check()?;

    let onnx = match document.samediff_for_inference()? {
        Some(saved) => Onnx::export_samediff(saved, &options.export_options()),
        None => Onnx::export_with(&document.model_for_inference()?, &options.export_options()),
    };
    let onnx = onnx.map_err(|error| error.at(&document.place))?;

    let path = output.as_path().map(Path::to_owned);
    let mut files = output.new_files();
    if let Some(path) = &path {
        nd_onnx::internal::add_data_file(&onnx, &mut files, path, &options.write)?;
    }
    output.save_along_with(files, &options.write, |out| {
        options.warn_of_unused(Format::Onnx, out.findings());
        for name in document.model().into_iter().flat_map(extra_entries) {
            Attachment::Entry(name.to_owned()).warn_of_loss(Format::Onnx, out.findings());
        }
        nd_onnx::internal::encode(&onnx, out, path.as_deref())
    })
}

fn require_all_tensors(document: &Document) -> Result<()> {
    if document.options.is_selection() {
        let hint = Hint::new(Setting::Tensor, "is for formats such as npz");
        return Err(Error::new(Code::Argument, "a model needs all its tensors").with_hint(hint));
    }
    Ok(())
}
