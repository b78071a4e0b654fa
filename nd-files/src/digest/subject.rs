//! What a digest is made of, and getting at as much of it as is whole.

use std::io::Read;
use std::path::PathBuf;

use nd_core::internal::SliceMut;
use nd_core::{ErrorKind, Place, ReadOptions, Report, Result};
use nd_io::{Blob, Context, Source, Tensor, TensorInfo};
use nd_model_io::internal::{ConfigurationExt, Watcher};
use nd_word2vec::internal::{Input, read_rows};

use crate::detect::identify;
use crate::document::{Content, Origin, Survey};
use crate::open::open_blob;
use crate::validate::Validation;
use crate::values::{Held, document_of};
use crate::{Document, Kind, OpenOptions, ValidateOptions, codec};

/// An input that can be read more than once.
#[derive(Debug)]
pub enum Subject {
    /// A file or a folder.
    Path(PathBuf),
    Bytes(Blob<'static>),
    /// A value in memory.
    Held(Held),
}

impl Subject {
    /// Reads a stream to its end, into a temporary file if it is long.
    pub fn read(mut stream: impl Read, options: &OpenOptions) -> Result<Self> {
        Blob::spool(&mut stream, &Context::reading(&options.read)).map(Self::Bytes)
    }

    /// A pipe that has a name can be read only once, so that is done here.
    pub fn of_path(path: impl Into<PathBuf>, options: &OpenOptions) -> Result<Self> {
        let path = path.into();
        if path.is_dir() || path.is_file() {
            return Ok(Self::Path(path));
        }
        Blob::open(&path, &Context::reading(&options.read)).map(Self::Bytes)
    }

    pub(super) fn place(&self) -> Place {
        match self {
            Self::Path(path) => Place::file(path),
            Self::Bytes(blob) => blob.place().clone(),
            Self::Held(_) => Place::default(),
        }
    }

    pub(super) fn open(&self, options: &OpenOptions) -> Result<Document> {
        match self {
            Self::Path(path) => Document::open_with(path, options),
            Self::Bytes(blob) => open_blob(blob, options),
            Self::Held(held) => document_of(held.clone(), options),
        }
    }

    /// `watcher` sees a model's weights while they are checked.
    pub(super) fn validate(&self, options: &OpenOptions, watcher: Watcher<'_>) -> Report {
        let demands = ValidateOptions::new().with_open_options(options.clone());
        let validation = Validation::new(&demands).watched_by(watcher);
        match self {
            Self::Path(path) => validation.of_path(path),
            Self::Bytes(blob) => validation.of_blob(blob),
            Self::Held(held) => validate_value(held, &options.read),
        }
    }

    /// What is whole of a file that does not open, if anything is.
    pub(super) fn salvage(&self, options: &OpenOptions) -> Option<Document> {
        let as_model = self.open(&options.clone().with_salvage());
        let document = as_model.or_else(|_| self.open_start(options)).ok()?;
        let is_of_use = document.configuration().is_some()
            || document.tensors().iter().any(|tensor| tensor.info.count > 0);
        is_of_use.then_some(document)
    }

    /// The words or the tensors before the damage.
    fn open_start(&self, options: &OpenOptions) -> Result<Document> {
        let cx = Context::reading(&options.read);
        let blob = match self {
            Self::Path(path) => Blob::open(path, &cx)?,
            Self::Bytes(blob) => blob.as_input_of(&cx),
            Self::Held(_) => return self.open(options),
        };
        let file = identify(&blob, options)?;

        if let Some(format) = file.format.of_vectors() {
            let mut rows = read_rows(&Input::open(&file.blob, Some(format))?, &options.vectors)?;
            let whole = std::iter::from_fn(|| rows.next_row().ok()?.map(drop)).count();
            return self.open_words(options, whole);
        }
        let start = Start { content: codec::open(&file)?, whole: 0 };
        let origin = Origin { format: file.format, place: self.place(), blob: Some(file.blob), cx };
        Document::new(Box::new(start), origin, options)
    }

    /// Takes only the first words.
    pub(super) fn open_words(&self, options: &OpenOptions, count: usize) -> Result<Document> {
        let vectors = options.vectors.clone().with_limit(count);
        self.open(&options.clone().with_vectors(vectors))
    }
}

/// A value has no bytes that could be damaged, but a model's layers may not fit together.
fn validate_value(held: &Held, options: &ReadOptions) -> Report {
    let cx = Context::validating(options);
    if let Held::Model(model) = held {
        model.configuration().audit(&Place::default(), &cx);
    }
    cx.findings().report(None, Place::default(), Ok(()))
}

/// The tensors at the start of a damaged file.
#[derive(Debug)]
struct Start {
    content: Box<dyn Content>,
    /// How many are whole.
    whole: usize,
}

impl Content for Start {
    fn kind(&self) -> Kind {
        Kind::Arrays
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(Box::new(FirstTensors { source: self.content.source()?, left: self.whole }))
    }

    fn survey(&mut self) -> Result<Survey> {
        let mut source = self.content.source()?;
        let mut next_whole = || {
            let Some(info) = source.next()? else { return Ok(None) };
            Tensor::of_source(info.clone(), &mut source).check().map(|()| Some(info))
        };

        let mut tensors = Vec::new();
        loop {
            match next_whole() {
                Ok(Some(info)) => tensors.push(info),
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Ok(None) | Err(_) => break,
            }
        }
        self.whole = tensors.len();
        Ok(Survey { tensors, written_by: source.written_by() })
    }
}

struct FirstTensors {
    source: Box<dyn Source>,
    left: usize,
}

impl Source for FirstTensors {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        self.source.next()
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        self.source.fill(out)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
