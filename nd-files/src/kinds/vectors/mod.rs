//! Word vectors: in their own formats, or as words beside a matrix in an npz or safetensors.

mod beside_arrays;
mod source;
mod summary;
mod write;

use std::sync::Arc;

use nd_core::{Code, Place, Result};
use nd_io::{Context, Findings, Source};
use nd_word2vec::internal::{self, Input};
use nd_word2vec::{Embeddings, LoadOptions, RowReader};

pub(crate) use self::beside_arrays::select_words;
use self::source::Parser;
use self::summary::Summary;
pub use self::summary::VectorLengths;
pub(crate) use self::write::write;
use super::File;
use crate::document::{Attached, Attachment, Content, Details, Survey};
use crate::{Document, Format, Kind, OpenOptions, TensorSummary};

pub(crate) const VECTORS: &str = "vectors";
pub(crate) const IS_LABEL: &str = "is_label";

#[derive(Debug)]
struct Vectors {
    storage: Storage,
    /// Empty until the survey.
    summary: Summary,
    /// Whether the survey of vectors in memory looks at their values.
    is_measured: bool,
}

#[derive(Debug)]
enum Storage {
    File(Box<VectorFile>),
    /// A selection from the words beside some arrays, or a front end's own.
    Memory(Arc<Embeddings>),
}

#[derive(Debug)]
struct VectorFile {
    input: Input,
    options: LoadOptions,
    preloads: bool,
    preloaded: Option<Arc<Embeddings>>,
}

pub(crate) fn open(file: &File<'_>) -> Result<Box<dyn Content>> {
    let file = VectorFile {
        input: Input::open(&file.blob, file.format.of_vectors())?,
        options: file.options.vectors.clone(),
        preloads: file.options.preloads,
        preloaded: None,
    };
    Ok(Box::new(Vectors::new(Storage::File(Box::new(file)))))
}

pub(crate) fn of_loaded(embeddings: Arc<Embeddings>, options: &OpenOptions) -> Box<dyn Content> {
    Box::new(Vectors {
        is_measured: !options.preloads,
        ..Vectors::new(Storage::Memory(embeddings))
    })
}

/// The zip in which DL4J saves vectors with or without labels.
pub(crate) fn zip_format(has_labels: bool) -> Format {
    if has_labels { Format::Dl4jParagraphVectors } else { Format::Dl4jWord2Vec }
}

/// The first few words and labels, if the document is of this kind.
pub fn first_words(document: &Document) -> &[String] {
    document.vectors().map_or(&[], |vectors| &vectors.summary.first_words)
}

/// How long the vectors are, if the document is of this kind.
pub fn vector_lengths(document: &Document) -> Option<VectorLengths> {
    document.vectors().map(|vectors| vectors.summary.lengths)
}

impl Document {
    /// Loads the word vectors that this holds.
    ///
    /// # Errors
    ///
    /// If it holds none, or they cannot be read.
    pub fn embeddings(&self) -> Result<Arc<Embeddings>> {
        match self.vectors() {
            Some(vectors) => vectors.load(),
            None => beside_arrays::load(self).map(Arc::new).map_err(|error| error.at(&self.place)),
        }
    }

    /// Whether this holds word vectors, and all of their tensors were asked for.
    pub(crate) fn has_words(&self) -> bool {
        if self.options.is_selection() {
            return false;
        }
        let has_stored_words = || !matches!(self.content.stored_words(), Ok(None));
        self.vectors().is_some() || (self.matrix().is_some() && has_stored_words())
    }

    /// The words for a format that has a place for them beside the tensors.
    pub(crate) fn words_to_keep(&self) -> Result<Option<Vec<String>>> {
        if self.options.is_selection() {
            return Ok(None);
        }
        match self.vectors() {
            Some(vectors) => vectors.words().map(Some),
            None => self.content.stored_words(),
        }
    }

    /// The zip in which DL4J saves such vectors.
    pub(crate) fn zip_for_vectors(&self) -> Format {
        let has_labels = match self.vectors() {
            Some(vectors) => vectors.summary.has_labels(),
            None => beside_arrays::has_labels(self),
        };
        zip_format(has_labels)
    }

    /// The tensor that has a row for each word.
    pub(crate) fn matrix(&self) -> Option<&TensorSummary> {
        self.tensors().iter().find(|tensor| tensor.name() == VECTORS && tensor.shape().len() == 2)
    }

    /// For a message on what a format of vectors has no place for.
    fn tensors_beside_vectors(&self) -> Vec<String> {
        let names = self.tensors().iter().map(TensorSummary::name);
        names
            .filter(|name| ![VECTORS, IS_LABEL].contains(name))
            .map(|name| format!("the tensor {name}"))
            .collect()
    }

    fn vectors(&self) -> Option<&Vectors> {
        self.content_as()
    }
}

impl Vectors {
    fn new(storage: Storage) -> Self {
        Self { storage, summary: Summary::default(), is_measured: true }
    }

    fn file(&self) -> Option<&VectorFile> {
        match &self.storage {
            Storage::File(file) => Some(file),
            Storage::Memory(_) => None,
        }
    }

    fn load(&self) -> Result<Arc<Embeddings>> {
        match &self.storage {
            Storage::Memory(embeddings) => Ok(embeddings.clone()),
            Storage::File(file) => match &file.preloaded {
                Some(embeddings) => Ok(embeddings.clone()),
                None => internal::load(&file.input, &file.options).map(Arc::new),
            },
        }
    }

    fn rows(&self) -> Result<RowReader> {
        match &self.storage {
            Storage::File(file) => internal::read_rows(&file.input, &file.options),
            Storage::Memory(embeddings) => Ok(internal::rows_of(embeddings.clone())),
        }
    }

    fn words(&self) -> Result<Vec<String>> {
        let mut rows = self.rows()?;
        let mut words = Vec::new();
        while let Some(row) = rows.next_row()? {
            words.push(row.word().to_owned());
        }
        Ok(words)
    }
}

impl Content for Vectors {
    fn kind(&self) -> Kind {
        Kind::WordVectors
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(Box::new(Parser::new(self.rows()?, &self.summary)?))
    }

    /// Only a pass over the rows tells how many there are.
    fn survey(&mut self) -> Result<Survey> {
        self.summary = match &mut self.storage {
            Storage::Memory(embeddings) if self.is_measured => Summary::of_embeddings(embeddings),
            Storage::Memory(embeddings) => Summary::of_words(embeddings),
            Storage::File(file) if file.preloads => {
                let embeddings = internal::load(&file.input, &file.options)?;
                // A query has no use for the lengths, which would cost another pass over the values.
                Summary::of_words(file.preloaded.insert(Arc::new(embeddings)))
            }
            Storage::File(file) => {
                Summary::of_rows(internal::read_rows(&file.input, &file.options)?)?
            }
        };
        Ok(Survey { tensors: source::tensors(&self.summary)?, written_by: None })
    }

    fn audit(&self, _place: &Place, _cx: &Context) -> Result<()> {
        match self.file() {
            Some(file) => internal::audit(&file.input, &file.options),
            None => Ok(()),
        }
    }

    fn describe(&self, document: &Document, details: &mut Details) -> Result<()> {
        details.set("unit_length", self.summary.lengths.is_unit());
        self.summary.non_finite.warn(&document.place, &details.findings);
        Ok(())
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        Ok(vec![Attachment::Words.unspelled()])
    }

    fn warn_of_losses(&self, format: Format, findings: &Findings) {
        // The writers of word vectors say for themselves what they lose.
        let Some(file) = self.file().filter(|_| format.of_vectors().is_none()) else { return };

        let stored = file.input.format();
        if !stored.is_flat() && stored != nd_word2vec::Format::Dl4jParagraphText {
            let message =
                format!("{format} has no place for the counts, or for what further training needs");
            findings.caution(Code::Lossy, message);
        }
        if self.summary.documents > 0 {
            let message = format!("{format} has no place for the number of documents");
            findings.caution(Code::Lossy, message);
        }
    }

    fn is_verbatim(&self) -> bool {
        let is_whole = self.file().is_some_and(|file| !internal::is_selection(&file.options));
        is_whole && self.summary.is_regular
    }

    /// The marks of labels stay marks.
    fn keeps_dtype(&self, tensor: &str) -> bool {
        tensor == IS_LABEL
    }
}
