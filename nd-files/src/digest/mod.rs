//! All that a page tells of a file, in terms that know no format: `nd-view` only draws it.
//!
//! It holds summaries and small samples, so its size does not grow with the values.

#![allow(missing_docs, clippy::missing_errors_doc)]

mod changes;
mod data;
mod examination;
mod gathering;
mod graph;
mod health;
mod subject;
mod values;
mod words;

use std::path::Path;

use nd_core::{Hint, Report, Result};
use serde::Serialize;

pub use self::changes::{Change, Changes, History, TensorChange};
pub use self::data::{Balance, Class, Column, DataPart, Samples};
use self::examination::Examination;
pub use self::graph::{Family, Filters, Graph, Node};
pub use self::health::{Finding, Level, Link, Target};
pub use self::subject::Subject;
pub use self::values::{HeatMap, Histogram, Levels, Picture, Tally, Tensor};
pub use self::words::{MappedWord, WordMap};
use crate::OpenOptions;
use crate::facts::Fact;

#[derive(Debug, Default, Serialize)]
pub struct Digest {
    /// The file's name, or else its kind.
    pub title: String,
    /// As it was given, unless the bytes came from elsewhere. Of checkpoints, that of the newest.
    pub path: Option<String>,
    pub facts: Vec<Fact>,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// Whether the file does not open, and this is what was left of it.
    pub is_salvaged: bool,
    /// The file's own, and then those of a normalizer in it.
    pub tensors: Vec<Tensor>,
    pub graph: Option<Graph>,
    pub data: Vec<DataPart>,
    pub words: Option<WordMap>,
    pub changes: Option<Changes>,
    pub history: Option<History>,
    /// The validation of each file, the earlier one first.
    #[serde(skip)]
    pub reports: Vec<Report>,
}

#[derive(Clone, Debug)]
pub struct DigestOptions {
    pub open: OpenOptions,
    /// How the front end words a hint.
    pub word: fn(&Hint) -> String,
}

impl Digest {
    /// It fails only if the subject cannot be read at all, or the work is cancelled. Damage is a finding.
    pub fn of(subject: &Subject, options: &DigestOptions) -> Result<Self> {
        let mut examination = Examination::of(subject, options)?;
        examination.add_details()?;
        Ok(examination.finish())
    }

    /// That of `later`, with what has changed since `earlier`, and with the findings of both.
    pub fn of_pair(earlier: &Subject, later: &Subject, options: &DigestOptions) -> Result<Self> {
        let earlier = Examination::of(earlier, options)?;
        let mut later = Examination::of(later, options)?;
        later.add_details()?;
        later.compare_with(earlier)?;
        Ok(later.finish())
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
