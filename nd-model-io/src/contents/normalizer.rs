//! The normalizer within a model, and whether it fits the network.

use nd_core::{Code, Error, Release, Result, WriteOptions};
use nd_io::Blob;
use nd_normalize::Normalizer;
use nd_normalize::internal::{check_count, encode_with_header};
use nd_serde::internal::Role;

use super::{Content, Contents};
use crate::entry_names::{NORMALIZER, is_normalizer};
use crate::{Configuration, Input, Layer};

impl Contents<'_> {
    pub fn normalizer(&self) -> Result<Option<Normalizer>> {
        let Some(bytes) = self.bytes(NORMALIZER)? else { return Ok(None) };
        let place = self.place.in_entry(NORMALIZER);
        let blob = Blob::memory(&*bytes, &self.cx.detached()).named(place);
        nd_normalize::internal::parse(blob.reader(), self.configuration.written_by(), None)
            .map(Some)
    }

    pub fn set_normalizer(&mut self, normalizer: &Normalizer) -> Result<()> {
        let bytes =
            nd_io::to_bytes(&WriteOptions::new(), |out| encode_with_header(normalizer, out))?;
        self.remove(is_normalizer);
        self.set(NORMALIZER, Content::Bytes(bytes));

        if let Err(misfit) = check_normalizer_fits(normalizer, &self.configuration) {
            self.cautions.push(misfit.into());
        }

        let first_reader = match normalizer.written_by() {
            Some(writers) => writers.earliest().max(Release::V0_8_0),
            None => Release::Beta4,
        };
        if self.configuration.written_by().latest() < first_reader {
            let message = format!(
                "the normalizer needs DL4J {first_reader} or later, which is newer than the model"
            );
            self.caution(Code::Compatibility, message);
        }
        Ok(())
    }
}

/// Fails if a normalizer has another number of inputs or of features than the network.
pub(crate) fn check_normalizer_fits(
    normalizer: &Normalizer,
    configuration: &Configuration,
) -> Result<()> {
    if normalizer.custom().is_none() {
        check_count(normalizer, Role::Features, configuration.inputs().len())?;
    }

    for (index, input) in configuration.inputs().enumerate() {
        let fitted = normalizer.input(index).and_then(|scaling| scaling.width());
        let (Some(fitted), Some(expected)) = (fitted, width_of(input)) else { continue };
        let fits_as_images =
            || expected.is_multiple_of(fitted) && takes_images(configuration, input);

        if expected != fitted && !fits_as_images() {
            let message = format!(
                "the normalizer has {fitted} features, but the network's {} has {expected}",
                input.name()
            );
            return Err(Error::new(Code::Mismatch, message));
        }
    }
    Ok(())
}

fn width_of(input: Input<'_>) -> Option<usize> {
    *input.shape()?.get(1)?
}

/// A network that reshapes flat rows into images takes the images as well.
fn takes_images(configuration: &Configuration, input: Input<'_>) -> bool {
    let is_fed = |layer: &Layer<'_>| layer.inputs().iter().any(|name| name == input.name());
    let mut preprocessors = configuration.layers().filter(is_fed).filter_map(Layer::preprocessor);
    preprocessors.any(|class| class.starts_with("FeedForwardToCnn"))
}
