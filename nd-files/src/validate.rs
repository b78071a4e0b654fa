//! Checking any file.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use nd_core::internal::parse_name;
use nd_core::{Code, Error, ErrorKind, Place, Report, Result, Warning};
use nd_io::zip::{self, Archive};
use nd_io::{Blob, Context};
use nd_model_io::checkpoint::Checkpoints;
use nd_model_io::{ModelArchive, NetworkKind};
use nd_serde::internal::check_json;

use crate::document::{Body, Identified, identify};
use crate::{Format, OpenOptions};

/// What a file has to be in order to be valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expected {
    /// A file of this format.
    Format(Format),
    /// `multi-layer-network` or `computation-graph`: a model of this class.
    Network(NetworkKind),
    /// `zip`: any zip whose entries are whole.
    Zip,
    /// `json-value`: one complete JSON value of any shape.
    JsonValue,
    /// `json-object`: the same, and it is an object.
    JsonObject,
}

impl Expected {
    /// Every value.
    pub fn all() -> impl Iterator<Item = Self> {
        let networks = [NetworkKind::MultiLayerNetwork, NetworkKind::ComputationGraph];
        (Format::ALL.iter().copied().map(Self::Format)).chain(networks.map(Self::Network)).chain([
            Self::Zip,
            Self::JsonValue,
            Self::JsonObject,
        ])
    }

    /// The name that the command takes.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Format(format) => format.name(),
            Self::Network(NetworkKind::MultiLayerNetwork) => "multi-layer-network",
            Self::Network(_) => "computation-graph",
            Self::Zip => "zip",
            Self::JsonValue => "json-value",
            Self::JsonObject => "json-object",
        }
    }

    fn format(self) -> Option<Format> {
        match self {
            Self::Format(format) => Some(format),
            Self::Network(_) => Some(Format::Model),
            Self::Zip | Self::JsonValue | Self::JsonObject => None,
        }
    }
}

impl From<Format> for Expected {
    fn from(format: Format) -> Self {
        Self::Format(format)
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Expected {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("format", name, &Self::all().collect::<Vec<_>>())
    }
}

/// Options for validating. Allowed types and denied warnings are set on the [`Report`].
#[derive(Clone, Debug, Default)]
pub struct ValidateOptions {
    open: OpenOptions,
    expected: Option<Expected>,
    entries: Vec<String>,
}

impl ValidateOptions {
    /// The defaults: the content decides the format.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the limits, and how to read text.
    #[must_use]
    pub fn with_open_options(self, open: OpenOptions) -> Self {
        Self { open, ..self }
    }

    /// Says what the file has to be.
    #[must_use]
    pub fn with_expected(self, expected: impl Into<Option<Expected>>) -> Self {
        Self { expected: expected.into(), ..self }
    }

    /// Requires a zip that has a file of each of these names.
    #[must_use]
    pub fn with_entries(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { entries: names.into_iter().map(Into::into).collect(), ..self }
    }
}

/// Checks a file of any format, or a folder that [`walk`](crate::walk) gives as one document.
///
/// There is always a report: a file that cannot be read gets one that says so.
pub fn validate(path: impl AsRef<Path>) -> Report {
    validate_with(path, &ValidateOptions::new())
}

/// Like [`validate`], with options.
pub fn validate_with(path: impl AsRef<Path>, options: &ValidateOptions) -> Report {
    let (path, mut validation) = (path.as_ref(), Validation::new(options));
    let outcome = if path.is_dir() {
        validation.folder(path)
    } else {
        Blob::open(path, &validation.cx).and_then(|blob| validation.file(&blob))
    };
    validation.cx.findings().report(validation.format, Place::file(path), outcome)
}

/// Like [`validate`], for a stream, which is read to its end.
pub fn validate_stream(stream: impl Read) -> Report {
    validate_stream_with(stream, &ValidateOptions::new())
}

/// Like [`validate_stream`], with options.
pub fn validate_stream_with(mut stream: impl Read, options: &ValidateOptions) -> Report {
    let mut validation = Validation::new(options);
    let outcome = Blob::spool(&mut stream, &validation.cx).and_then(|blob| validation.file(&blob));
    validation.cx.findings().report(validation.format, Place::default(), outcome)
}

struct Validation<'o> {
    options: &'o ValidateOptions,
    open: OpenOptions,
    cx: Context,
    /// Known before the check ends, so that even a damaged file is named.
    format: Option<&'static str>,
}

impl<'o> Validation<'o> {
    fn new(options: &'o ValidateOptions) -> Self {
        let named = options.expected.and_then(Expected::format).or(options.open.format);
        let open = options.open.clone().with_format(named).with_updater();
        let format = named.map(Format::name).or(options.expected.map(Expected::name));
        Self { options, cx: Context::validating(&open.read), open, format }
    }

    fn file(&mut self, blob: &Blob<'static>) -> Result<()> {
        let outcome = match self.options.expected {
            Some(Expected::Zip) => zip(blob),
            Some(own @ (Expected::JsonValue | Expected::JsonObject)) => {
                check_json(blob, self.open.table.charset(), own == Expected::JsonObject)
            }
            _ => self.identified(blob),
        };
        let is_bad = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Malformed);
        if is_bad && self.options.expected.is_some() {
            self.cx.findings().fault(self.say_what_it_is(blob));
        }
        outcome.and_then(|()| self.require_entries(blob))
    }

    fn identified(&mut self, blob: &Blob<'static>) -> Result<()> {
        let identified = identify(blob, &self.open).inspect_err(|_| {
            self.format = self.format.or_else(|| Some(format_of_damaged_zip(blob)?.name()));
        })?;
        self.format = Some(identified.format().name());
        match identified {
            Identified::Vectors(input, _) => {
                nd_word2vec::internal::audit(&input, &self.open.vectors)
            }
            Identified::File(blob, format) => {
                let body = Body::of_file(&blob, format, &self.open).inspect_err(|error| {
                    let is_other =
                        error.code() == Code::UnknownFormat && self.open.format.is_none();
                    self.format.take_if(|_| is_other);
                })?;
                self.body(&body, blob.place())
            }
        }
    }

    fn folder(&mut self, path: &Path) -> Result<()> {
        if Checkpoints::is_in(path) {
            self.expect(Format::Model)?;
            let folder = Checkpoints::open_with(path, &self.open.read)?;
            folder.warnings().iter().for_each(|warning| self.cx.findings().warn(warning.clone()));
            for checkpoint in folder.list() {
                let archive = Blob::open(checkpoint.path(), &self.cx)
                    .and_then(|blob| ModelArchive::of_blob(&blob, &self.open.read));
                self.cx.findings().fault(archive.and_then(|archive| self.model(&archive)));
            }
            let none = || Error::new(Code::MissingEntry, "the folder has none of its checkpoints");
            return folder.list().next().map(drop).ok_or_else(none);
        }
        let (body, format) = Body::of_folder(path, &self.open, &self.cx)?;
        self.expect(format).and_then(|()| self.body(&body, &Place::file(path)))
    }

    fn expect(&mut self, found: Format) -> Result<()> {
        match self.format.replace(found.name()) {
            Some(named) if named != found.name() => Err(Error::new(
                Code::UnknownFormat,
                format!("expected {named}, but the folder holds {found}"),
            )),
            _ => Ok(()),
        }
    }

    fn body(&self, body: &Body, place: &Place) -> Result<()> {
        match body {
            Body::Model { archive, .. } => return self.model(archive),
            Body::SameDiff(file) => return file.audit(),
            Body::Configuration(configuration) => configuration.audit(place, &self.cx),
            Body::Normalizer(normalizer) => normalizer.audit(place, &self.cx),
            other => nd_io::check_source(&mut other.source(&self.open, &self.cx)?, &self.cx)?,
        }
        Ok(())
    }

    fn model(&self, archive: &ModelArchive<'_>) -> Result<()> {
        archive.audit()?;
        match (self.options.expected, archive.configuration().kind()) {
            (Some(Expected::Network(expected)), found) if expected != found => Err(Error::new(
                Code::Mismatch,
                format!("expected a {expected}, but this is a {found}"),
            )),
            _ => Ok(()),
        }
    }

    fn require_entries(&self, blob: &Blob<'_>) -> Result<()> {
        if !self.options.entries.is_empty() {
            let zip = Archive::open(blob)?;
            for name in &self.options.entries {
                self.cx
                    .findings()
                    .fault(zip.require(name.trim_end_matches('/'), "this check").map(drop));
            }
        }
        Ok(())
    }

    /// For a file that is not what was expected.
    fn say_what_it_is(&self, blob: &Blob<'static>) -> Result<()> {
        if self.options.expected == Some(Expected::Zip) && zip::has_magic(&blob.head(4)?) {
            return Ok(());
        }
        let options = self.open.clone().with_format(None);
        match identify(&blob.with_context(&self.cx.detached()), &options) {
            Ok(found) if self.open.format.is_some_and(|named| named != found.format()) => {
                let (named, found) = (self.format.unwrap_or_default(), found.format());
                let message = format!("expected {named}, but this looks like {found}");
                Err(Error::new(Code::UnknownFormat, message))
            }
            Err(error) if error.code() == Code::UnknownFormat => Err(error),
            _ => Ok(()),
        }
    }
}

fn zip(blob: &Blob<'_>) -> Result<()> {
    let zip = Archive::open(blob)?;
    if zip.entries().is_empty() {
        blob.cx().findings().warn(Warning::new(
            Code::Empty,
            blob.place().clone(),
            "the zip has no entries",
        ));
    }
    zip.check_entries();
    Ok(())
}

/// Goes by the name of the first entry, which lies at the start.
fn format_of_damaged_zip(blob: &Blob<'_>) -> Option<Format> {
    const NAME_OFFSET: usize = 30;
    let head = blob.head(NAME_OFFSET + 64).ok().filter(|head| zip::has_magic(head))?;
    let starts =
        |name: &str| head.get(NAME_OFFSET..).is_some_and(|own| own.starts_with(name.as_bytes()));
    (starts("configuration.json") || starts("coefficients.bin")).then_some(Format::Model)
}
