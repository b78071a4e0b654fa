//! What every kind of document implements.

use std::any::Any;
use std::fmt::Debug;

use nd_core::{ArrayView, Error, Hint, Place, ReleaseRange, Result};
use nd_io::{Context, Findings, Source, TensorInfo};
use nd_normalize::Normalizer;
use serde_json::{Map, Value};

use super::{Attached, Document};
use crate::{Format, Kind};

/// What a document holds. Each kind implements this in its module under `kinds`.
///
/// Only [`kind`](Self::kind) and [`source`](Self::source) are required. The other methods are right
/// as they stand for a kind that has nothing but tensors.
pub(crate) trait Content: Any + Debug + Send + Sync {
    /// Asked only after [`survey`](Self::survey).
    fn kind(&self) -> Kind;

    /// A new parser, before the first tensor.
    fn source(&self) -> Result<Box<dyn Source>>;

    /// The tensor at this position, if a writer can take it from memory in place of a parser.
    fn lent(&self, _position: usize) -> Option<ArrayView<'_>> {
        None
    }

    /// Reads every header, once, when the document is opened.
    fn survey(&mut self) -> Result<Survey> {
        Survey::of(&mut self.source()?)
    }

    /// Checks all of it in constant memory. A validation calls this instead of a survey.
    fn audit(&self, _place: &Place, cx: &Context) -> Result<()> {
        nd_io::check_source(&mut self.source()?, cx)
    }

    /// Adds what only this kind has to a description.
    fn describe(&self, _document: &Document, _details: &mut Details) -> Result<()> {
        Ok(())
    }

    /// The names of a data set's classes.
    fn label_names(&self) -> &[String] {
        &[]
    }

    /// What it holds beside its tensors.
    fn attachments(&self) -> Result<Vec<Attached>> {
        Ok(Vec::new())
    }

    /// Tells what else a file of its tensors alone loses, beside the attachments.
    fn warn_of_losses(&self, _format: Format, _findings: &Findings) {}

    /// The format in which DL4J saves it, if that does not depend on its tensors.
    fn usual_format(&self) -> Option<Format> {
        None
    }

    /// Whether a copy of its file is what writing it in its own format should give.
    fn is_verbatim(&self) -> bool {
        true
    }

    /// The error for whoever needs values, if its tensors have only names and shapes.
    fn lack_of_values(&self) -> Option<Error> {
        None
    }

    /// Whether training made the tensor, so that NaN in it is a fault. Data may well have NaN.
    fn is_trained(&self, _tensor: &str) -> bool {
        false
    }

    /// Whether the tensor keeps its element type when all are cast.
    fn keeps_dtype(&self, _tensor: &str) -> bool {
        false
    }

    /// The normalizer that it is or holds, for a kind that can have one.
    fn normalizer(&self) -> Option<Result<Normalizer>> {
        None
    }

    /// The words that are stored beside its tensors, and apart from them.
    fn stored_words(&self) -> Result<Option<Vec<String>>> {
        Ok(None)
    }
}

impl dyn Content {
    /// The content as its own type, for the module of that kind.
    pub fn downcast<C: Content>(&self) -> Option<&C> {
        (self as &dyn Any).downcast_ref()
    }
}

/// What the headers say.
pub(crate) struct Survey {
    pub tensors: Vec<TensorInfo>,
    pub written_by: Option<ReleaseRange>,
}

impl Survey {
    /// Takes a parser to its end.
    pub fn of(source: &mut dyn Source) -> Result<Self> {
        let mut tensors = Vec::new();
        while let Some(info) = source.next()? {
            tensors.push(info);
        }
        source.finish()?;
        Ok(Self { tensors, written_by: source.written_by() })
    }
}

/// A kind's part of a description.
pub(crate) struct Details {
    /// Its keys are part of the command's contract.
    pub json: Map<String, Value>,
    /// What describing found, beyond the document's own warnings.
    pub findings: Findings,
    /// How the front end words a hint.
    pub word: fn(&Hint) -> String,
}

impl Details {
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.json.insert(key.to_owned(), value.into());
    }
}
