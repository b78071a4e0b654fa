//! Checking any file.

mod expected;

use std::io::Read;
use std::path::Path;

use nd_core::{Code, Error, ErrorKind, Place, Report, Result, Verdict, Warning};
use nd_io::zip::{self, Archive};
use nd_io::{Blob, Context};
use nd_model_io::ModelArchive;
use nd_model_io::checkpoint::Checkpoints;
use nd_model_io::internal::{Audience, CheckpointsExt, ModelArchiveExt, Watcher};
use nd_serde::internal::{JsonValue, TableOptionsExt, check_json};
use serde_json::{Value, json};

pub use self::expected::Expected;
use crate::detect::identify;
use crate::document::Content;
use crate::kinds::{self, model};
use crate::{Format, OpenOptions, codec};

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
    Validation::new(options).of_path(path.as_ref())
}

/// Like [`validate`], for a stream, which is read to its end.
pub fn validate_stream(stream: impl Read) -> Report {
    validate_stream_with(stream, &ValidateOptions::new())
}

/// Like [`validate_stream`], with options.
pub fn validate_stream_with(mut stream: impl Read, options: &ValidateOptions) -> Report {
    let mut validation = Validation::new(options);
    let outcome =
        Blob::spool(&mut stream, &validation.cx).and_then(|blob| validation.check_file(&blob));
    validation.cx.findings().report(validation.format, Place::default(), outcome)
}

/// Like [`validate_with`], for bytes that a front end holds.
pub fn validate_blob(blob: &Blob<'static>, options: &ValidateOptions) -> Report {
    Validation::new(options).of_blob(blob)
}

/// A report as JSON, with the error that kept the file from being checked, if one did.
pub fn report_json(report: &Report) -> Value {
    let mut json = json!(report);
    if let Some(obstacle) =
        report.issues().first().filter(|_| report.verdict() == Verdict::Unchecked)
    {
        json["error"] = obstacle.message().into();
        json["code"] = obstacle.code().name().into();
    }
    json
}

pub(crate) struct Validation<'o> {
    options: &'o ValidateOptions,
    open: OpenOptions,
    cx: Context,
    /// Known before the check ends, so that even a damaged file is named.
    format: Option<&'static str>,
    audience: Audience<'o>,
}

impl<'o> Validation<'o> {
    pub fn new(options: &'o ValidateOptions) -> Self {
        let named = options.expected.and_then(Expected::format).or(options.open.format);
        let open = options.open.clone().with_format(named).with_updater();
        let format = named.map(Format::name).or(options.expected.map(Expected::name));
        Self {
            options,
            cx: Context::validating(&open.read),
            open,
            format,
            audience: Audience::Validation,
        }
    }

    /// Lends a model's weights to `watcher` while they are checked, and leaves a large state of its updater packed.
    pub fn watched_by(self, watcher: Watcher<'o>) -> Self {
        Self { audience: Audience::Viewer(watcher), ..self }
    }

    pub fn of_path(mut self, path: &Path) -> Report {
        let outcome = if path.is_dir() {
            self.check_folder(path)
        } else {
            Blob::open(path, &self.cx).and_then(|blob| self.check_file(&blob))
        };
        self.cx.findings().report(self.format, Place::file(path), outcome)
    }

    pub fn of_blob(mut self, blob: &Blob<'static>) -> Report {
        let outcome = self.check_file(&blob.as_input_of(&self.cx));
        self.cx.findings().report(self.format, blob.place().clone(), outcome)
    }

    fn check_file(&mut self, blob: &Blob<'static>) -> Result<()> {
        let charset = self.open.table.charset();
        let outcome = match self.options.expected {
            Some(Expected::Zip) => check_zip(blob),
            Some(Expected::JsonValue) => check_json(blob, charset, JsonValue::Any),
            Some(Expected::JsonObject) => check_json(blob, charset, JsonValue::Object),
            Some(Expected::Format(_) | Expected::Network(_)) | None => self.check_document(blob),
        };

        let is_malformed =
            outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Malformed);
        if is_malformed && self.options.expected.is_some() {
            self.cx.findings().fault(self.say_what_it_is(blob));
        }
        outcome?;
        self.require_entries(blob)
    }

    fn check_document(&mut self, blob: &Blob<'static>) -> Result<()> {
        let file = match identify(blob, &self.open) {
            Ok(file) => file,
            Err(error) => {
                self.format = self.format.or_else(|| format_of_damaged_zip(blob).map(Format::name));
                return Err(error);
            }
        };
        self.format = Some(file.format.name());

        match codec::open(&file) {
            Ok(content) => self.check_content(&*content, file.blob.place()),
            Err(error) => {
                let was_wrong_guess =
                    error.code() == Code::UnknownFormat && self.open.format.is_none();
                if was_wrong_guess {
                    self.format = None;
                }
                Err(error)
            }
        }
    }

    fn check_folder(&mut self, path: &Path) -> Result<()> {
        if Checkpoints::is_in(path) {
            self.expect_folder_of(Format::Model)?;
            return self.check_checkpoints(path);
        }
        let (content, format) = kinds::open_folder(path, &self.open, &self.cx)?;
        self.expect_folder_of(format)?;
        self.check_content(&*content, &Place::file(path))
    }

    /// Checks every one, where a document would be only the newest.
    fn check_checkpoints(&self, path: &Path) -> Result<()> {
        let folder = Checkpoints::open_with(path, &self.open.read)?;
        self.cx.findings().warn_all(folder.warnings().iter().cloned());
        if folder.list().next().is_none() {
            return Err(Error::new(Code::MissingEntry, "the folder has none of its checkpoints"));
        }

        for checkpoint in folder.list() {
            self.cx.findings().fault(self.check_checkpoint(checkpoint.path()));
        }
        Ok(())
    }

    fn check_checkpoint(&self, path: &Path) -> Result<()> {
        let archive = ModelArchive::of_blob(&Blob::open(path, &self.cx)?, &self.open.read)?;
        archive.audit(Audience::Validation)?;
        self.expect_network(&archive)
    }

    fn check_content(&self, content: &dyn Content, place: &Place) -> Result<()> {
        let Some(archive) = model::archive_of(content) else {
            return content.audit(place, &self.cx);
        };
        archive.audit(self.audience)?;
        self.expect_network(archive)
    }

    fn expect_folder_of(&mut self, format: Format) -> Result<()> {
        if let Some(expected) = self.format.replace(format.name())
            && expected != format.name()
        {
            let message = format!("expected {expected}, but the folder holds {format}");
            return Err(Error::new(Code::UnknownFormat, message));
        }
        Ok(())
    }

    fn expect_network(&self, archive: &ModelArchive<'_>) -> Result<()> {
        let network = archive.configuration().kind();
        if let Some(Expected::Network(expected)) = self.options.expected
            && expected != network
        {
            let message = format!("expected a {expected}, but this is a {network}");
            return Err(Error::new(Code::Mismatch, message));
        }
        Ok(())
    }

    fn require_entries(&self, blob: &Blob<'_>) -> Result<()> {
        if self.options.entries.is_empty() {
            return Ok(());
        }
        let zip = Archive::open(blob)?;
        for name in &self.options.entries {
            let entry = zip.require(name.trim_end_matches('/'), "this check");
            self.cx.findings().fault(entry.map(drop));
        }
        Ok(())
    }

    /// For a file that is not what was expected.
    fn say_what_it_is(&self, blob: &Blob<'static>) -> Result<()> {
        if self.options.expected == Some(Expected::Zip) && zip::has_magic(&blob.head(4)?) {
            return Ok(());
        }

        let unbiased = self.open.clone().with_format(None);
        let apparent = match identify(&blob.with_context(&self.cx.detached()), &unbiased) {
            Ok(file) => file.format,
            Err(error) if error.code() == Code::UnknownFormat => return Err(error),
            Err(_) => return Ok(()),
        };
        if let Some(expected) = self.open.format
            && expected != apparent
        {
            let message = format!("expected {expected}, but this looks like {apparent}");
            return Err(Error::new(Code::UnknownFormat, message));
        }
        Ok(())
    }
}

fn check_zip(blob: &Blob<'_>) -> Result<()> {
    let zip = Archive::open(blob)?;
    if zip.entries().is_empty() {
        let warning = Warning::new(Code::Empty, blob.place().clone(), "the zip has no entries");
        blob.cx().findings().warn(warning);
    }
    zip.check_entries();
    Ok(())
}

/// Goes by the name of the first entry, which lies at the start.
fn format_of_damaged_zip(blob: &Blob<'_>) -> Option<Format> {
    const NAME_OFFSET: usize = 30;
    let head = blob.head(NAME_OFFSET + 64).ok().filter(|head| zip::has_magic(head))?;
    let name = head.get(NAME_OFFSET..)?;
    let is_model = name.starts_with(b"configuration.json") || name.starts_with(b"coefficients.bin");
    is_model.then_some(Format::Model)
}
