//! A model as a zip, a configuration or an ONNX graph.

use std::path::Path;

use nd_core::{Code, DType, Error, Result, Saved};
use nd_io::Writer;
use nd_model_io::{Model, ModelArchive};
use nd_onnx::Onnx;

use crate::document::Body;
use crate::{ConvertOptions, Document, Format, Output};

impl Document {
    pub(super) fn write_model(
        &self,
        out: &mut Writer<'_>,
        format: Format,
        options: &ConvertOptions,
    ) -> Result<()> {
        if !self.options.tensors.is_empty() {
            return Err(Error::new(
                Code::Argument,
                "a model needs all its tensors; --tensor is for formats such as npz",
            ));
        }
        if let (Format::Configuration, Some(configuration), None, None) =
            (format, self.configuration(), options.dtype, options.write.release())
        {
            if self.model().is_some() {
                let message = "a configuration has no place for the weights; write npz or safetensors for those";
                out.findings().caution(Code::Lossy, message);
            }
            return out.put(configuration.json().as_bytes());
        }
        if format == Format::Configuration {
            return Err(Error::new(
                Code::Unsupported,
                "only a model has a configuration, and it is written as it is",
            ));
        }
        let archive = self.reopen_model()?;
        if let Some(dtype) = options.dtype {
            let mut model = archive.load()?;
            return model.cast(dtype).and_then(|()| model.encode(out, false));
        }
        if options.write.release().is_none() {
            archive.check()?;
        }
        archive.encode(out, false)
    }

    pub(super) fn write_onnx(&self, output: Output<'_>, options: &ConvertOptions) -> Result<Saved> {
        if options.dtype.is_some_and(|dtype| dtype != DType::F32)
            || !self.options.tensors.is_empty()
        {
            return Err(Error::new(
                Code::Argument,
                "an ONNX graph has all of a model's tensors, as float32",
            ));
        }
        output.check()?;
        let onnx = Onnx::export_with(&self.model_for_inference()?, &options.onnx)
            .map_err(|error| error.at(&self.place))?;

        let path = output.as_path().map(Path::to_owned);
        let mut files = output.new_files();
        if let Some(path) = &path {
            onnx.add_data_file(&mut files, path, &options.write)?;
        }
        output.save_along_with(files, &options.write, |out| {
            options.warn_of_unused(Format::Onnx, out.findings());
            onnx.encode(out, path.as_deref())
        })
    }

    /// The model without its updater, which is often twice the size of the weights.
    pub(crate) fn model_for_inference(&self) -> Result<Model> {
        let mut archive = self.reopen_model()?;
        archive.remove_updater();
        archive.load()
    }

    /// The model, as an archive of the caller's own.
    pub(crate) fn reopen_model(&self) -> Result<ModelArchive<'static>> {
        self.blob.iter().for_each(|blob| self.cx.meter().begin(blob.len()));
        match &self.body {
            Body::Model { archive, .. } => Ok((**archive).clone()),
            Body::Configuration(_) => Err(self.options.without_weights()),
            _ if self.format() == Format::Java => Err(Error::new(Code::Unsupported,
                "expected a model zip, but this is a Java-serialized object; if it is a network from before 1.0.0, load it in DL4J and save it with ModelSerializer")),
            _ => Err(Error::new(
                Code::Unsupported,
                format!("expected a model zip, but this is {}", self.format()),
            )),
        }
        .map_err(|error| error.at(&self.place))
    }
}
