//! The steps that make a digest. Each that fails leaves a finding, and the others go on.

use std::sync::{Mutex, PoisonError};

use nd_core::internal::Slice;
use nd_core::{ErrorKind, Report, Result};
use nd_io::Findings;
use nd_model_io::internal::has_large_state;
use serde_json::Map;

use super::changes::{Later, whole_checkpoints};
use super::gathering::{Gathered, plan_readings};
use super::graph::Graph;
use super::health::{Evidence, Finding, Level};
use super::words::{self, WordMap};
use super::{Digest, DigestOptions, Subject, data, file_name};
use crate::document::Details;
use crate::facts::facts;
use crate::{Document, OpenOptions};

pub(super) struct Examination<'s> {
    subject: &'s Subject,
    options: DigestOptions,
    report: Report,
    /// `None` if nothing of the subject could be read.
    document: Option<Document>,
    digest: Digest,
}

impl<'s> Examination<'s> {
    /// Validates the subject, sums up its values, and finds what is wrong with them.
    pub fn of(subject: &'s Subject, options: &DigestOptions) -> Result<Self> {
        let open = OpenOptions { tensors: Vec::new(), has_updater: false, ..options.open.clone() };
        let mut digest = Digest::default();
        let mut gathered = Gathered::default();
        let document = match subject.open(&open) {
            Ok(document) => Some(document),
            Err(error) if error.kind() == ErrorKind::Io => return Err(error),
            Err(error) => {
                gathered.failures.push(error);
                subject.salvage(&open).inspect(|_| digest.is_salvaged = true)
            }
        };

        let readings = document.as_ref().map(plan_readings).transpose()?.unwrap_or_default();
        let readings = Mutex::new(readings);
        // A model's weights are inflated once, for the validation and the readings together.
        let watcher = |index: usize, values: Slice<'_>| {
            let mut readings = readings.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(reading) = readings.get_mut(index) {
                reading.add(&values.to_f64s());
            }
        };
        let report = subject.validate(&open, &watcher).worded(options.word);

        if let Some(document) = &document {
            let readings = readings.into_inner().unwrap_or_else(PoisonError::into_inner);
            digest.graph = Graph::of(document);
            gathered.read_values(document, readings, &mut digest);
            gathered.read_normalizer(document, &mut digest)?;
        }
        let options = DigestOptions { open, word: options.word };
        let mut examination = Self { subject, options, report, document, digest };
        examination.add_findings(gathered)?;
        Ok(examination)
    }

    fn add_findings(&mut self, gathered: Gathered) -> Result<()> {
        let evidence = Evidence {
            report: &self.report,
            place: &self.subject.place(),
            tensors: &self.digest.tensors,
            purposes: &gathered.purposes,
            units: &gathered.units,
            graph: self.digest.graph.as_ref(),
            normalizer: gathered.normalizer.as_ref(),
            data: &self.digest.data,
        };
        self.digest.findings = evidence.findings();
        if self.document.as_ref().is_some_and(has_unread_state) {
            let message = "The updater's state is large, so only its length was checked. A validation also reads its values.";
            self.digest.findings.push(Finding::new(Level::Note, "unread-state", message));
        }
        for failure in gathered.failures {
            self.survive::<()>(Err(failure))?;
        }
        Ok(())
    }

    /// Adds what the page shows, but no finding depends on.
    pub fn add_details(&mut self) -> Result<()> {
        let Some(document) = self.document.take() else { return Ok(()) };
        let word = self.options.word;
        let mut details = Details { json: Map::new(), findings: Findings::default(), word };
        self.survive(document.content.describe(&document, &mut details))?;
        self.digest.facts = facts(&document, &details.json);

        if document.table().is_some() {
            let part = self.survive(data::read_table(&document))?;
            self.digest.data.extend(part.flatten());
        }
        if document.has_words() {
            self.digest.words = self.survive(self.map_words(&document))?.flatten();
        }
        let history = self.as_later(&document).history(&self.report);
        (self.digest.history, self.digest.changes) = self.survive(history)?.flatten().unzip();

        self.document = Some(document);
        Ok(())
    }

    fn map_words(&self, document: &Document) -> Result<Option<WordMap>> {
        let rows = document.matrix().map_or(0, |matrix| matrix.shape()[0]);
        if rows <= words::LOADED {
            return WordMap::of(&*document.embeddings()?);
        }
        let first_words = self.subject.open_words(&self.options.open, words::LOADED)?;
        WordMap::of(&*first_words.embeddings()?)
    }

    pub fn compare_with(&mut self, earlier: Self) -> Result<()> {
        let mut name = earlier.title();
        if name == self.title() {
            name = earlier.path().unwrap_or(name);
        }

        self.digest.history = None;
        self.digest.changes = None;
        if let (Some(before), Some(after)) = (&earlier.document, &self.document) {
            let changes = self.as_later(after).changes_since(before, name.clone());
            self.digest.changes = self.survive_unless_told(changes, !earlier.report.is_valid())?;
        }

        // Its tensors are not on the page, so they are named instead.
        let earlier_findings = earlier.digest.findings.into_iter();
        for finding in earlier_findings.filter(|finding| finding.level != Level::Note) {
            self.digest.findings.push(finding.of_other_file(&name, &earlier.digest.tensors));
        }
        self.digest.reports.push(earlier.report);
        Ok(())
    }

    pub fn finish(mut self) -> Digest {
        self.digest.title = self.title();
        self.digest.path = self.path();
        self.digest.findings.sort_by_key(|finding| finding.level);
        self.digest.reports.push(self.report);
        self.digest
    }

    fn as_later<'d>(&'d self, document: &'d Document) -> Later<'d> {
        Later { document, tensors: &self.digest.tensors, graph: self.digest.graph.as_ref() }
    }

    fn title(&self) -> String {
        let kind = || self.document.as_ref().map_or("input", |document| document.kind().name());
        self.subject.place().path().map_or_else(|| kind().to_owned(), file_name)
    }

    fn path(&self) -> Option<String> {
        let Subject::Path(path) = self.subject else { return None };
        let newest = self
            .document
            .as_ref()
            .and_then(|document| whole_checkpoints(document, &self.report).pop());
        let path = newest.map_or(path.as_path(), |checkpoint| checkpoint.path());
        Some(path.to_string_lossy().into_owned())
    }

    fn survive<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        self.survive_unless_told(outcome, false)
    }

    /// Makes a finding of a failure, unless a validation has told of the damage already.
    fn survive_unless_told<T>(&mut self, outcome: Result<T>, is_told: bool) -> Result<Option<T>> {
        let error = match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => error.worded(self.options.word),
        };
        if self.report.is_valid() && !is_told {
            let message = format!("Not all of it can be shown: {}", error.message());
            self.digest.findings.push(Finding::new(Level::Warning, error.code().name(), message));
        }
        Ok(None)
    }
}

/// Checkpoints are all read whole, since the newest sound one stands for their folder.
fn has_unread_state(document: &Document) -> bool {
    document.checkpoints().is_empty() && document.model().is_some_and(has_large_state)
}
