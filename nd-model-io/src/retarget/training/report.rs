//! What a conversion has to say about training, each thing once for all the layers concerned.

use std::collections::BTreeMap;

use nd_core::{Code, Hint, Place, Release, ReleaseRange, Setting, Warning};
use nd_io::Findings;

use crate::Layer;
use crate::wording::abridged;

/// Statements, each with the names of the layers that it is about.
#[derive(Default)]
struct Statements(BTreeMap<String, Vec<String>>);

#[derive(Default)]
pub(super) struct Report {
    changes: Statements,
    /// Differences that the batch size, N, would remove.
    for_want_of_batch_size: Statements,
    /// Differences that nothing removes.
    differences: Statements,
}

impl Report {
    pub fn changed(&mut self, change: impl Into<String>, layer: Layer<'_>) {
        self.changes.add(change.into(), layer);
    }

    pub fn needs_batch_size(&mut self, effect: impl Into<String>, layer: Layer<'_>) {
        self.for_want_of_batch_size.add(effect.into(), layer);
    }

    pub fn differs(&mut self, difference: impl Into<String>, layer: Layer<'_>) {
        self.differences.add(difference.into(), layer);
    }

    pub fn network_differs(&mut self, difference: impl Into<String>) {
        self.differences.0.entry(difference.into()).or_default();
    }

    pub fn announce(&self, written_by: ReleaseRange, release: Release, findings: &Findings) {
        for change in self.changes.sentences() {
            findings.changed(change);
        }

        let effects: Vec<_> = self.for_want_of_batch_size.sentences().collect();
        if !effects.is_empty() {
            let message = format!(
                "training will differ, since DL4J {written_by} divides by the batch size, N, after the updater and {release} before it: {}",
                effects.join("; ")
            );
            let hint = Hint::new(Setting::BatchSize, "makes up for that");
            findings.warn(Warning::new(Code::Lossy, Place::default(), message).with_hint(hint));
        }

        for difference in self.differences.sentences() {
            findings.caution(Code::Lossy, format!("training will differ: {difference}"));
        }
    }
}

impl Statements {
    fn add(&mut self, statement: String, layer: Layer<'_>) {
        let names = self.0.entry(statement).or_default();
        if names.last().is_none_or(|last| last != layer.name()) {
            names.push(layer.name().to_owned());
        }
    }

    fn sentences(&self) -> impl Iterator<Item = String> {
        const SHOWN: usize = 4;
        self.0.iter().map(|(statement, names)| match names.len() {
            0 => statement.clone(),
            1 => format!("{statement} (layer {})", names[0]),
            _ => format!("{statement} (layers {})", abridged(names, SHOWN)),
        })
    }
}
