//! How far the tensors moved: between two files, or over a folder of checkpoints.

use std::collections::HashMap;

use nd_core::{Report, Result, Severity};
use nd_model_io::checkpoint::Checkpoint;
use serde::Serialize;

use super::file_name;
use super::graph::{Graph, Node};
use super::values::Tensor;
use crate::diff::Movement;
use crate::{Diff, Document, TensorDiff};

/// Of more checkpoints, these are spread evenly from the first to the last.
const COMPARED: usize = 13;

/// What differs from an earlier file.
#[derive(Debug, Serialize)]
pub struct Changes {
    /// The name of the earlier file.
    pub since: String,
    pub is_equal: bool,
    pub tensors: Vec<TensorChange>,
    /// For each node of the graph, if it has tensors.
    pub nodes: Vec<Option<Change>>,
    /// What else differs.
    pub remarks: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct TensorChange {
    pub name: String,
    /// Its position among the tensors of the later file, if that has it.
    pub tensor: Option<usize>,
    pub change: Change,
    /// How many values differ, and by how much at most, where they can be compared.
    pub differing: Option<(u64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "share", rename_all = "lowercase")]
pub enum Change {
    Same,
    /// By the Euclidean distance, as a share of the greater of the two lengths.
    Moved(f64),
    /// In a way that has no such measure.
    Changed,
    Reshaped,
    Added,
    Removed,
}

/// How each node's weights moved from checkpoint to checkpoint.
#[derive(Debug, Serialize)]
pub struct History {
    /// The iteration of each checkpoint that was compared.
    pub iterations: Vec<u64>,
    /// How many checkpoints the folder has.
    pub checkpoint_count: usize,
    /// For each checkpoint but the first, the change of each node since the one before.
    pub steps: Vec<Vec<Option<Change>>>,
}

/// The later file, to whose tensors and nodes the changes refer.
pub(super) struct Later<'d> {
    pub document: &'d Document,
    pub tensors: &'d [Tensor],
    pub graph: Option<&'d Graph>,
}

impl Later<'_> {
    pub fn changes_since(&self, earlier: &Document, name: String) -> Result<Changes> {
        let diff = earlier.measure_against(self.document)?;
        let names = self.document.tensors().iter().map(|tensor| tensor.name());
        let positions: HashMap<_, _> = names.zip(0..).collect();
        let tensor_change = |tensor: &TensorDiff| TensorChange {
            name: tensor.name().to_owned(),
            tensor: tensor.right().and_then(|right| positions.get(right.name()).copied()),
            change: change_of(&[tensor]),
            differing: tensor.comparison().map(|found| (found.mismatches(), found.max_abs_diff())),
        };

        Ok(Changes {
            since: name,
            is_equal: diff.is_equal(),
            tensors: diff.tensors().iter().map(tensor_change).collect(),
            nodes: self.by_node(&diff),
            remarks: [diff.differences(), diff.remarks()].concat(),
        })
    }

    /// For a folder of checkpoints, the changes since the first one too. `report` tells which are damaged.
    pub fn history(&self, report: &Report) -> Result<Option<(History, Changes)>> {
        let all = self.document.checkpoints();
        let compared = spread(&whole_checkpoints(self.document, report));
        let [first, later @ ..] = &compared[..] else { return Ok(None) };
        if later.is_empty() {
            return Ok(None);
        }

        let open = |checkpoint: &Checkpoint| {
            Document::open_with(checkpoint.path(), &self.document.options)
        };
        let mut previous = open(first)?;
        let changes = self.changes_since(&previous, file_name(first.path()))?;

        let mut steps = Vec::new();
        for checkpoint in later {
            let document = open(checkpoint)?;
            steps.push(self.by_node(&previous.measure_against(&document)?));
            previous = document;
        }
        let iterations = compared.iter().map(|checkpoint| checkpoint.iteration()).collect();
        Ok(Some((History { iterations, checkpoint_count: all.len(), steps }, changes)))
    }

    fn by_node(&self, diff: &Diff) -> Vec<Option<Change>> {
        let by_name: HashMap<_, _> = diff
            .tensors()
            .iter()
            .filter_map(|found| Some((found.right()?.name(), found)))
            .collect();
        let change = |node: &Node| {
            let names = node.tensors.iter().map(|&tensor| self.tensors[tensor].name.as_str());
            let tensors: Vec<_> = names.filter_map(|name| by_name.get(name).copied()).collect();
            (!tensors.is_empty()).then(|| change_of(&tensors))
        };
        self.graph.iter().flat_map(|graph| &graph.nodes).map(change).collect()
    }
}

/// Of some tensors together.
fn change_of(tensors: &[&TensorDiff]) -> Change {
    if tensors.iter().all(|tensor| tensor.is_equal()) {
        return Change::Same;
    }
    if tensors.iter().all(|tensor| tensor.left().is_none()) {
        return Change::Added;
    }
    if tensors.iter().all(|tensor| tensor.right().is_none()) {
        return Change::Removed;
    }
    if tensors.iter().any(|tensor| tensor.comparison().is_none()) {
        return Change::Reshaped;
    }
    let movement: Option<Movement> = tensors.iter().map(|tensor| tensor.movement).sum();
    movement.and_then(Movement::share).map_or(Change::Changed, Change::Moved)
}

/// Those in which the validation of their folder found no fault, the oldest first.
pub(super) fn whole_checkpoints<'d>(
    document: &'d Document,
    report: &Report,
) -> Vec<&'d Checkpoint> {
    let errors = || report.issues().iter().filter(|issue| issue.severity() == Severity::Error);
    let is_whole = |checkpoint: &&Checkpoint| {
        errors().all(|error| error.place().path() != Some(checkpoint.path()))
    };
    document.checkpoints().iter().filter(is_whole).collect()
}

fn spread<'c>(checkpoints: &[&'c Checkpoint]) -> Vec<&'c Checkpoint> {
    if checkpoints.len() <= COMPARED {
        return checkpoints.to_vec();
    }
    (0..COMPARED).map(|step| checkpoints[step * (checkpoints.len() - 1) / (COMPARED - 1)]).collect()
}
