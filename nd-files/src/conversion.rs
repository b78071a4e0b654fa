//! What a format's writer is given.

use nd_core::internal::counted;
use nd_core::{Code, Error, Hint, Result, Saved, Setting};
use nd_io::{Tensor, Tensors, Writer};
use nd_serde::internal::Encoding;

use crate::document::Cursor;
use crate::{ConvertOptions, Document, Format, Kind, Output};

/// A document on its way into a format.
pub(crate) struct Conversion<'a> {
    pub document: &'a Document,
    pub format: Format,
    pub options: &'a ConvertOptions,
    /// Of the output's name.
    pub extension: Option<String>,
}

impl Conversion<'_> {
    /// Has `body` write the output as one file.
    pub fn save(
        &self,
        output: Output<'_>,
        body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<Saved> {
        output.save(&self.options.write, |out| {
            self.options.warn_of_unused(self.format, out.findings());
            body(out)
        })
    }

    /// Whether the output should have the bytes of the input.
    pub fn is_copy(&self) -> bool {
        let document = self.document;
        self.format == document.format()
            && document.blob.is_some()
            && document.content.is_verbatim()
            && !document.options.is_selection()
            && !self.options.asks_for_changes()
    }

    /// Checks every value, and then copies the bytes.
    pub fn copy(&self, out: &mut Writer<'_>) -> Result<()> {
        let mut cursor = Cursor::new(self.document);
        for index in 0..self.document.tensors().len() {
            cursor.open(index)?.check()?;
        }
        cursor.finish()?;

        if let Some(blob) = &self.document.blob {
            out.put_all(&mut blob.reader())?;
        }
        Ok(())
    }

    /// How to write ND4J's records.
    pub fn encoding(&self) -> Encoding {
        Encoding { compression: self.options.compression, ..Encoding::default() }
    }

    /// For a format that holds one array.
    pub fn only_tensor<'c>(&self, cursor: &'c mut Cursor<'_>) -> Result<Tensor<'c>> {
        let tensors = self.document.tensors();
        if tensors.len() == 1 {
            return cursor.open(0);
        }

        let message = format!(
            "{} holds one array, but the input has {}; write npz or safetensors",
            self.format,
            counted(tensors.len(), "tensor")
        );
        let mut error = Error::new(Code::Unsupported, message);
        if let Some(first) = tensors.first() {
            let hint = Hint::new(Setting::Tensor, "picks one");
            error = error.with_hint(hint.with_value(first.name()));
        }
        if self.document.kind() == Kind::Model && !self.document.options.is_selection() {
            let hint = Hint::new(Setting::Part, "gives all as one flat vector");
            error = error.with_hint(hint.with_value("weights"));
        }
        Err(error)
    }
}
