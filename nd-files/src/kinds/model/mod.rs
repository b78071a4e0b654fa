//! A MultiLayerNetwork or a ComputationGraph: a zip, an unzipped one, the newest of some
//! checkpoints, or a configuration by itself.

mod bare;
mod describe;
mod loaded;
mod write;

use std::path::Path;
use std::sync::Arc;

use nd_core::{Code, Error, ErrorKind, Place, Result};
use nd_io::zip::Archive;
use nd_io::{Blob, Context, Source};
use nd_model_io::checkpoint::{Checkpoint, Checkpoints};
use nd_model_io::internal::{self, CheckpointsExt, ModelArchiveExt, UpdaterState, container};
use nd_model_io::{Configuration, Model, ModelArchive};
use nd_normalize::Normalizer;

use self::bare::Bare;
pub(crate) use self::bare::{open_configuration, shows_configuration};
pub use self::describe::{parameter_count, updaters};
use self::loaded::LoadedTensors;
pub(crate) use self::write::{write_configuration, write_onnx, write_zip};
use super::File;
use super::lent::source_of;
use crate::document::{Attached, Attachment, Content, Details, Survey};
use crate::foreign::{self, HEAD_LEN};
use crate::{Document, Format, Kind, OpenOptions};

/// The entries of a model zip that nd reads as its configuration, weights, updater and normalizer.
const USUAL_ENTRIES: [&str; 6] = [
    "configuration.json",
    "coefficients.bin",
    "noParams.marker",
    "updaterState.bin",
    "updater.bin",
    "normalizer.bin",
];

/// A model with its weights.
#[derive(Debug)]
struct Zipped {
    archive: ModelArchive<'static>,
    checkpoints: Vec<Checkpoint>,
    /// Whether the updater's state counts among the tensors.
    lists_updater: bool,
    /// For a model that comes from memory, and so has no entries to stream.
    loaded: Option<Arc<LoadedTensors>>,
    cx: Context,
}

pub(crate) fn shows_zip(zip: &Archive<'_>) -> bool {
    container::is_model(zip)
}

pub(crate) fn open_zip(file: &File<'_>) -> Result<Box<dyn Content>> {
    let cx = file.blob.cx();
    if !file.options.salvages {
        return of_zip(container::of_file(&file.blob)?, file.options, cx);
    }

    let zip = container::salvage(&file.blob)?;
    match container::lone_configuration(&zip)? {
        Some(configuration) => Ok(Box::new(Bare::salvaged(configuration))),
        None => of_zip(zip, file.options, cx),
    }
}

pub(super) fn of_zip(
    zip: Archive<'static>,
    options: &OpenOptions,
    cx: &Context,
) -> Result<Box<dyn Content>> {
    let archive = ModelArchive::of_zip(zip, &options.read)?;
    Ok(Box::new(Zipped::new(archive, options, cx)))
}

pub(crate) fn of_loaded(
    model: &Model,
    options: &OpenOptions,
    cx: &Context,
) -> Result<Box<dyn Content>> {
    let tensors = if options.has_updater {
        LoadedTensors::with_updater(model)?
    } else {
        LoadedTensors::of_parameters(model)
    };
    let zipped = Zipped::new(internal::archive_of(model), options, cx);
    Ok(Box::new(Zipped { loaded: Some(Arc::new(tensors)), ..zipped }))
}

/// `None` if the folder holds neither checkpoints nor an unzipped model.
pub(super) fn open_folder(
    path: &Path,
    options: &OpenOptions,
    cx: &Context,
) -> Result<Option<Box<dyn Content>>> {
    if Checkpoints::is_in(path) {
        return Ok(Some(Box::new(open_newest_checkpoint(path, options, cx)?)));
    }
    let files = container::files_in(path);
    if files.is_empty() {
        return Ok(None);
    }

    for (_, file) in &files {
        let head = Blob::open(file, cx)?.head(HEAD_LEN)?;
        if !head.is_empty()
            && let Some(foreign) = foreign::by_magic(&head)
        {
            return Err(foreign.at(&Place::file(file)));
        }
    }
    of_zip(container::open(path, cx)?, options, cx).map(Some)
}

fn open_newest_checkpoint(path: &Path, options: &OpenOptions, cx: &Context) -> Result<Zipped> {
    let folder = Checkpoints::open_with(path, &options.read)?;
    let mut skipped = Vec::new();
    let (_, archive) = folder.newest(&mut skipped, |path| {
        let archive = ModelArchive::of_blob(&Blob::open(path, cx)?, &options.read)?;
        archive.check()?;
        Ok(archive)
    })?;
    cx.findings().warn_all(folder.warnings().iter().cloned());
    cx.findings().warn_all(skipped);

    let checkpoints = folder.list().cloned().collect();
    Ok(Zipped { checkpoints, ..Zipped::new(archive, options, cx) })
}

/// The archive, for a validation, which makes no document.
pub(crate) fn archive_of(content: &dyn Content) -> Option<&ModelArchive<'static>> {
    content.downcast::<Zipped>().map(|zipped| &zipped.archive)
}

/// The names of a model's entries that nd keeps without using them.
pub fn extra_entries<'a>(archive: &'a ModelArchive<'_>) -> impl Iterator<Item = &'a str> {
    archive.entry_names().filter(|name| !USUAL_ENTRIES.contains(name))
}

impl Document {
    /// The model, if this is one.
    pub fn model(&self) -> Option<&ModelArchive<'static>> {
        archive_of(&*self.content)
    }

    /// The configuration of a model, or a bare one.
    pub fn configuration(&self) -> Option<&Configuration> {
        match self.content_as::<Bare>() {
            Some(bare) => Some(&bare.configuration),
            None => self.model().map(ModelArchive::configuration),
        }
    }

    /// The checkpoints in a folder of them, oldest first.
    pub fn checkpoints(&self) -> &[Checkpoint] {
        self.content_as::<Zipped>().map_or(&[], |zipped| &zipped.checkpoints)
    }

    /// The model without its updater, which is often twice the size of the weights.
    pub(crate) fn model_for_inference(&self) -> Result<Model> {
        let mut archive = self.reopen_model()?;
        archive.remove_updater();
        archive.load()
    }

    /// The model, as an archive that the caller may change.
    pub(crate) fn reopen_model(&self) -> Result<ModelArchive<'static>> {
        self.rewind_progress();
        if let Some(archive) = self.model() {
            return Ok(archive.clone());
        }
        let error = self.content.lack_of_values().unwrap_or_else(|| no_model(self.format()));
        Err(error.at(&self.place))
    }
}

fn no_model(format: Format) -> Error {
    let what = if format == Format::Java {
        "a Java-serialized object; if it is a network from before 1.0.0, load it in DL4J and save it with ModelSerializer"
    } else {
        format.name()
    };
    Error::new(Code::Unsupported, format!("expected a model zip, but this is {what}"))
}

impl Zipped {
    fn new(archive: ModelArchive<'static>, options: &OpenOptions, cx: &Context) -> Self {
        Self {
            archive,
            checkpoints: Vec::new(),
            lists_updater: options.has_updater,
            loaded: None,
            cx: cx.clone(),
        }
    }

    /// A model is of use without its updater or its normalizer, so a fault in those is a warning.
    fn survive(&self, error: Error) -> Result<()> {
        if !matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Unsupported) {
            return Err(error);
        }
        self.cx.findings().warn(error.into());
        Ok(())
    }
}

impl Content for Zipped {
    fn kind(&self) -> Kind {
        Kind::Model
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        if let Some(tensors) = &self.loaded {
            return Ok(source_of(tensors.clone()));
        }
        let state = if self.lists_updater { UpdaterState::Included } else { UpdaterState::Omitted };
        self.archive.source(state)
    }

    fn survey(&mut self) -> Result<Survey> {
        let survey = Survey::of(&mut self.source()?)?;

        if let Err(error) = self.archive.updater_len() {
            self.survive(error)?;
        }
        match self.archive.normalizer() {
            Ok(Some(normalizer)) => self.cx.findings().warn_all(normalizer.warnings().to_vec()),
            Ok(None) => {}
            Err(error) => self.survive(error)?,
        }
        Ok(survey)
    }

    fn describe(&self, document: &Document, details: &mut Details) -> Result<()> {
        describe::describe(document, self.archive.configuration(), details);
        Ok(())
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        let mut attachments = vec![Attachment::Configuration.unspelled()];
        if self.archive.has_updater() && !self.lists_updater {
            attachments.push(Attachment::UpdaterState.unspelled());
        }
        if !matches!(self.archive.normalizer(), Ok(None)) {
            attachments.push(Attachment::Normalizer.unspelled());
        }
        for name in extra_entries(&self.archive) {
            let bytes = self.archive.entry(name)?.unwrap_or_default();
            attachments.push(Attachment::Entry(name.to_owned()).with_bytes(bytes.into_owned()));
        }
        Ok(attachments)
    }

    fn usual_format(&self) -> Option<Format> {
        Some(Format::Model)
    }

    fn is_trained(&self, _tensor: &str) -> bool {
        true
    }

    fn normalizer(&self) -> Option<Result<Normalizer>> {
        let none = || Error::new(Code::Unsupported, "this model holds no normalizer");
        Some(self.archive.normalizer().and_then(|normalizer| normalizer.ok_or_else(none)))
    }
}
