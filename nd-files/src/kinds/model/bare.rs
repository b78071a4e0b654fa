//! A configuration without weights.

use nd_core::internal::Layout;
use nd_core::{Code, Error, Hint, Order, Place, Result, Setting, Warning};
use nd_io::{Context, Source, TensorInfo};
use nd_model_io::Configuration;
use nd_model_io::internal::ConfigurationExt;

use super::describe::describe;
use crate::document::{Attached, Attachment, Content, Details, Survey};
use crate::foreign::{self, HEAD_LEN};
use crate::kinds::File;
use crate::{Document, Format, Kind};

#[derive(Debug)]
pub(super) struct Bare {
    pub configuration: Configuration,
    /// Whether it is all that is left of a damaged zip.
    is_salvaged: bool,
}

/// Any JSON object: opening it says what else it is.
pub(crate) fn shows_configuration(text: &[u8]) -> bool {
    text.trim_ascii_start().starts_with(b"{")
}

pub(crate) fn open_configuration(file: &File<'_>) -> Result<Box<dyn Content>> {
    let blob = &file.blob;
    let configuration = match Configuration::of_blob(blob) {
        Err(error) if error.code() == Code::UnknownFormat => {
            return Err(foreign::of_json(&blob.head(64 * HEAD_LEN)?));
        }
        outcome => outcome?,
    };

    let message =
        "this is only the configuration of a network, which DL4J will not load as a model";
    let warning = Warning::new(Code::Compatibility, blob.place().clone(), message);
    blob.cx()
        .findings()
        .warn(warning.with_hint(Hint::new(Setting::Weights, "joins it with weights")));
    Ok(Box::new(Bare { configuration, is_salvaged: false }))
}

impl Bare {
    pub fn salvaged(configuration: Configuration) -> Self {
        Self { configuration, is_salvaged: true }
    }

    fn no_weights(&self) -> Error {
        if self.is_salvaged {
            let message =
                "the weights are lost; an output that ends in .json gets the configuration";
            return Error::new(Code::Truncated, message);
        }
        let hint = Hint::new(Setting::Weights, "joins it with some");
        Error::new(Code::Unsupported, "a bare configuration has no weights").with_hint(hint)
    }
}

impl Content for Bare {
    fn kind(&self) -> Kind {
        Kind::Model
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Err(self.no_weights())
    }

    /// The tensors are those that it calls for.
    fn survey(&mut self) -> Result<Survey> {
        let mut tensors = Vec::new();
        for parameter in self.configuration.parameters() {
            let layout = Layout::packed(parameter.shape(), Order::C)?;
            tensors.push(TensorInfo::new(
                parameter.name(),
                self.configuration.dtype(),
                layout,
                false,
            ));
        }
        Ok(Survey { tensors, written_by: Some(self.configuration.written_by()) })
    }

    fn audit(&self, place: &Place, cx: &Context) -> Result<()> {
        self.configuration.audit(place, cx);
        Ok(())
    }

    fn describe(&self, document: &Document, details: &mut Details) -> Result<()> {
        describe(document, &self.configuration, details);
        Ok(())
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        Ok(vec![Attachment::Configuration.unspelled()])
    }

    fn usual_format(&self) -> Option<Format> {
        Some(Format::Model)
    }

    fn lack_of_values(&self) -> Option<Error> {
        Some(self.no_weights())
    }
}
