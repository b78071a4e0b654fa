//! The files of `NormalizerSerializer`, and the older forms.

mod read;
mod serialized;
mod write;

use std::io::{Read, Write};
use std::path::Path;

use nd_core::{
    Code, Place, ReadOptions, Release, ReleaseRange, Report, Result, Saved, Warning, WriteOptions,
};
use nd_io::{Blob, Context, NonFinite, Reader};
use nd_serde::nd4j::Record;

pub use self::read::has_magic;
use crate::{Kind, Normalizer, Scheme, Statistics};

const MAGIC: &[u8] = b"\0\x0ANORMALIZER";
const VERSION: i32 = 1;

/// Each kind's name in a header, and the first release that can save it.
const KINDS: [(Kind, &str, Release); 8] = [
    (Kind::Standardize, "STANDARDIZE", Release::V0_7_2),
    (Kind::MinMax, "MIN_MAX", Release::V0_7_2),
    (Kind::MultiStandardize, "MULTI_STANDARDIZE", Release::V0_7_2),
    (Kind::MultiMinMax, "MULTI_MIN_MAX", Release::V0_7_2),
    (Kind::Hybrid, "MULTI_HYBRID", Release::V0_8_0),
    (Kind::Image, "IMAGE_MIN_MAX", Release::Beta2),
    (Kind::Vgg16, "IMAGE_VGG16", Release::V0_8_0),
    (Kind::Custom, "CUSTOM", Release::V0_8_0),
];

impl Normalizer {
    /// Loads a normalizer's file: with or without a header, or Java-serialized.
    ///
    /// Releases treat a constant feature differently. Where the file does not show its release,
    /// this follows 1.0.0-M2.1 and warns; [`ReadOptions::with_written_by`] settles it.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is no sound normalizer.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &ReadOptions::new())
    }

    /// Like [`Normalizer::load`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Normalizer::load`].
    pub fn load_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::parse(
            Blob::open(path.as_ref(), &Context::reading(options))?.reader(),
            ReleaseRange::ANY,
            options.dtype(),
        )
    }

    /// Reads a stream to its end.
    ///
    /// # Errors
    ///
    /// If the stream fails, or is no sound normalizer.
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &ReadOptions::new())
    }

    /// Like [`Normalizer::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Normalizer::read`].
    pub fn read_with(stream: impl Read, options: &ReadOptions) -> Result<Self> {
        Self::parse(
            Reader::of_stream(stream, &Context::reading(options)).reading_ahead(),
            ReleaseRange::ANY,
            options.dtype(),
        )
    }

    /// Checks a file with the parser that [`Normalizer::load`] uses.
    pub fn validate(path: impl AsRef<Path>) -> Report {
        Self::validate_with(path, &ReadOptions::new())
    }

    /// Like [`Normalizer::validate`], with options.
    pub fn validate_with(path: impl AsRef<Path>, options: &ReadOptions) -> Report {
        nd_io::validate("normalizer", path.as_ref(), options, |blob| {
            Self::parse(blob.reader(), ReleaseRange::ANY, None)
                .map(|own| own.audit(blob.place(), blob.cx()))
        })
    }

    /// Adds to a validation what parsing does not look at.
    #[doc(hidden)]
    pub fn audit(&self, place: &Place, cx: &Context) {
        let mut non_finite = NonFinite::default();
        for (name, values) in self.to_named() {
            cx.findings().saw_tensor(&name, values.dtype());
            values.storage_slice().into_iter().for_each(|values| non_finite.add(&name, values));
        }
        non_finite.warn(place, cx.findings());
        if let Some((class, _)) = self.custom() {
            let message = format!("DL4J needs the class {class} in order to load this normalizer");
            cx.findings().warn(Warning::new(Code::UserClass, place.clone(), message));
        }
    }

    /// Loads statistics that DL4J saved as separate files, one array in each.
    ///
    /// The files do not say what they are, so `scheme` does. They come in DL4J's order: the mean and
    /// the deviation (or the minimum and the maximum) of each input, then of each output.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or the arrays are not those that the scheme needs.
    pub fn load_separate<P: AsRef<Path>>(
        scheme: Scheme,
        inputs: &[[P; 2]],
        outputs: &[[P; 2]],
    ) -> Result<Self> {
        Self::load_separate_with(scheme, inputs, outputs, &ReadOptions::new())
    }

    /// Like [`Normalizer::load_separate`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Normalizer::load_separate`].
    pub fn load_separate_with<P: AsRef<Path>>(
        scheme: Scheme,
        inputs: &[[P; 2]],
        outputs: &[[P; 2]],
        options: &ReadOptions,
    ) -> Result<Self> {
        let (method, mut written_by) = (scheme.input(0).method(), ReleaseRange::ANY);
        let mut load = |pairs: &[[P; 2]]| -> Result<Vec<_>> {
            let load_pair = |(index, [first, second]): (usize, &[P; 2])| {
                let records =
                    [Record::load_with(first, options)?, Record::load_with(second, options)?];
                written_by = written_by.narrow(records[0].written_by().unwrap_or(written_by));
                Ok((index, Statistics::new(method, records.map(Record::into_array))?))
            };
            pairs.iter().enumerate().map(load_pair).collect()
        };
        let (indexed, cx) = ([load(inputs)?, load(outputs)?], Context::reading(options));
        let scheme = if inputs.len().max(outputs.len()) > 1 { scheme.multi() } else { scheme };
        let normalizer = read::with_rule_of(scheme, indexed, written_by, &cx, &Place::default())?;
        Ok(Self { warnings: cx.findings().warnings(), ..normalizer })
    }

    /// Saves the normalizer. One that was loaded gets the same bytes again, unless it was Java-serialized.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or the release cannot read this kind.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Saved> {
        self.save_with(path, &WriteOptions::new())
    }

    /// Like [`Normalizer::save`], with options. For a named release, constant features are stored so
    /// that it treats them as this normalizer does.
    ///
    /// # Errors
    ///
    /// As for [`Normalizer::save`].
    pub fn save_with(&self, path: impl AsRef<Path>, options: &WriteOptions) -> Result<Saved> {
        nd_io::save(path.as_ref(), options, |out| self.encode(out))
    }

    /// Writes the normalizer to a stream.
    ///
    /// # Errors
    ///
    /// If the stream fails, or the release cannot read this kind.
    pub fn write(&self, stream: impl Write) -> Result<Saved> {
        self.write_with(stream, &WriteOptions::new())
    }

    /// Like [`Normalizer::write`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Normalizer::write`].
    pub fn write_with(&self, mut stream: impl Write, options: &WriteOptions) -> Result<Saved> {
        nd_io::write(&mut stream, options, |out| self.encode(out))
    }
}
