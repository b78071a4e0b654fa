//! A normalizer, whose tensors are its statistics.

use nd_core::{Code, Error, Hint, Place, ReleaseRange, Result, Setting, Warning};
use nd_io::{Blob, Context, Findings, Loaded, Source, Writer};
use nd_normalize::{Normalizer, internal};
use serde_json::{Value, json};

use super::File;
use crate::conversion::Conversion;
use crate::document::{Content, Details};
use crate::json::json_number;
use crate::{Document, Format, Kind};

pub(crate) fn open(file: &File<'_>) -> Result<Box<dyn Content>> {
    parse(&file.blob)
}

pub(super) fn parse(blob: &Blob<'static>) -> Result<Box<dyn Content>> {
    Ok(Box::new(internal::parse(blob.reader(), ReleaseRange::ANY, None)?))
}

pub(crate) fn write(conversion: &Conversion<'_>, out: &mut Writer<'_>) -> Result<()> {
    if conversion.is_copy() {
        return conversion.copy(out);
    }
    let document = conversion.document;
    let normalizer = document.normalizer_onto(conversion.options.range, out.findings())?;
    if document.kind() == Kind::Arrays {
        document.warn_of_losses(Format::Normalizer, out.findings())?;
    }

    match conversion.options.dtype {
        Some(dtype) => internal::encode(&internal::cast(&normalizer, dtype, out.findings())?, out),
        None => internal::encode(&normalizer, out),
    }
}

impl Document {
    /// The normalizer that this is, that a model holds, or that these statistics make up.
    ///
    /// # Errors
    ///
    /// If there is none, or it cannot be read.
    pub fn normalizer(&self) -> Result<Normalizer> {
        self.normalizer_onto(None, self.cx.findings())
    }

    /// `range` is the target of bare minima and maxima. `findings` hears if that is a guess.
    fn normalizer_onto(
        &self,
        range: Option<(f64, f64)>,
        findings: &Findings,
    ) -> Result<Normalizer> {
        let normalizer = match self.content.normalizer() {
            Some(normalizer) => normalizer,
            None => self.normalizer_of_statistics(range, findings),
        };
        normalizer.map_err(|error| error.at(&self.place))
    }

    fn normalizer_of_statistics(
        &self,
        range: Option<(f64, f64)>,
        findings: &Findings,
    ) -> Result<Normalizer> {
        if self.kind() != Kind::Arrays {
            let message = format!("expected a normalizer, but this is of the kind {}", self.kind());
            return Err(Error::new(Code::Unsupported, message));
        }
        let statistics = self.named()?;

        let has_minima = statistics.iter().any(|(name, _)| name.ends_with("_min"));
        if has_minima && range.is_none() {
            let message = "the target range is taken to be 0 to 1";
            let warning = Warning::new(Code::Ambiguous, self.place.clone(), message);
            let hint = Hint::new(Setting::Range, "sets another in a conversion");
            findings.warn(warning.with_hint(hint));
        }
        Normalizer::from_named(statistics, range)
    }
}

/// A normalizer in memory, to be converted as a file would be.
impl TryFrom<Normalizer> for Document {
    type Error = Error;

    fn try_from(normalizer: Normalizer) -> Result<Self> {
        Self::in_memory(normalizer, Format::Normalizer)
    }
}

impl Content for Normalizer {
    fn kind(&self) -> Kind {
        Kind::Normalizer
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        let mut statistics = Vec::new();
        for (name, view) in self.to_named() {
            statistics.push((name, view.pack_any_order()?));
        }
        Ok(Box::new(Loaded::new(statistics, self.written_by())))
    }

    fn audit(&self, place: &Place, cx: &Context) -> Result<()> {
        internal::audit(self, place, cx.findings());
        Ok(())
    }

    fn describe(&self, _document: &Document, details: &mut Details) -> Result<()> {
        details.set("normalizer", describe(self));
        Ok(())
    }

    fn warn_of_losses(&self, format: Format, findings: &Findings) {
        let loss_of = |what: &str| {
            Warning::new(Code::Lossy, Place::default(), format!("{format} has no place for {what}"))
        };

        if self.scheme().is_none() {
            findings.warn(loss_of(&format!(
                "the settings of a normalizer of the kind {}",
                self.kind()
            )));
        } else if let Some((min, max)) = self.range().filter(|&range| range != (0.0, 1.0)) {
            let hint = Hint::new(Setting::Range, "restores it on the way back");
            findings.warn(
                loss_of("the target range").with_hint(hint.with_value(format!("{min},{max}"))),
            );
        } else if self.kind() == nd_normalize::Kind::Hybrid {
            findings.warn(loss_of("a hybrid's strategies and their target ranges"));
        }
    }

    fn usual_format(&self) -> Option<Format> {
        Some(Format::Normalizer)
    }

    fn normalizer(&self) -> Option<Result<Normalizer>> {
        Some(Ok(self.clone()))
    }
}

pub(super) fn describe(normalizer: &Normalizer) -> Value {
    json!({
        "kind": normalizer.kind().to_string(),
        "labels": normalizer.has_labels(),
        "range": normalizer.range().map(|(min, max)| [min, max].map(json_number)),
        "brightest_pixel": normalizer.brightest_pixel().map(json_number),
        "class": normalizer.custom().map(|(class, _)| class),
    })
}
