//! The files of `NormalizerSerializer`, and the older forms.

pub(crate) mod audit;
mod header;
pub(crate) mod read;
pub(crate) mod serialized;
mod stored;
pub(crate) mod write;

use std::io::{Read, Write};
use std::path::Path;

use nd_core::{Place, ReadOptions, ReleaseRange, Report, Result, Saved, WriteOptions};
use nd_io::{Blob, Context, Reader};
use nd_serde::internal::Role;
use nd_serde::nd4j::Record;

use self::stored::Stored;
use crate::{Normalizer, Scheme, Statistics};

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
        let blob = Blob::open(path.as_ref(), &Context::reading(options))?;
        read::parse(blob.reader(), ReleaseRange::ANY, options.dtype())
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
        let reader = Reader::of_stream(stream, &Context::reading(options)).reading_ahead();
        read::parse(reader, ReleaseRange::ANY, options.dtype())
    }

    /// Checks a file with the parser that [`Normalizer::load`] uses.
    pub fn validate(path: impl AsRef<Path>) -> Report {
        Self::validate_with(path, &ReadOptions::new())
    }

    /// Like [`Normalizer::validate`], with options.
    pub fn validate_with(path: impl AsRef<Path>, options: &ReadOptions) -> Report {
        nd_io::validate("normalizer", path.as_ref(), options, |blob| {
            let normalizer = read::parse(blob.reader(), ReleaseRange::ANY, None)?;
            audit::audit(&normalizer, blob.place(), blob.cx().findings());
            Ok(())
        })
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
        let method = scheme.input(0).method();
        let has_several = inputs.len() > 1 || outputs.len() > 1;
        let scheme = if has_several { scheme.multi() } else { scheme };

        let mut stored = Stored::new(scheme, ReleaseRange::ANY);
        for (role, pairs) in [(Role::Features, inputs), (Role::Labels, outputs)] {
            for [first, second] in pairs {
                let first = Record::load_with(first, options)?;
                let second = Record::load_with(second, options)?;
                stored.narrow(first.written_by());

                let arrays = [first.into_array(), second.into_array()];
                stored.push(role, Statistics::new(method, arrays)?);
            }
        }

        let cx = Context::reading(options);
        let normalizer = stored.into_normalizer(&cx, &Place::default())?;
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
        nd_io::save(path.as_ref(), options, |out| write::encode(self, out))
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
        nd_io::write(&mut stream, options, |out| write::encode(self, out))
    }
}
