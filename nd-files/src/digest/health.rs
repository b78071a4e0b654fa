//! What is wrong with a file, or worth a look, and where.

use nd_core::internal::{counted, list_first};
use nd_core::{Code, Issue, Place, Report, Severity};
use nd_normalize::Normalizer;
use nd_normalize::internal::features_without_spread;
use serde::Serialize;

use super::data::DataPart;
use super::graph::{Graph, Node};
use super::values::{Tally, Tensor, Units};
use crate::wording::grouped;

/// Of the units or features that a finding is about, so many are named.
const NAMED: usize = 8;

#[derive(Debug, Serialize)]
pub struct Finding {
    pub level: Level,
    /// A validation's code, or one like it.
    pub code: &'static str,
    pub message: String,
    /// The other file, the entry, the offset or the line.
    pub place: String,
    pub links: Vec<Link>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    /// It is usual in a sound file.
    Note,
}

/// Where a finding can be seen.
#[derive(Debug, Serialize)]
pub struct Link {
    pub target: Target,
    /// The position of the node or the tensor.
    pub index: usize,
    /// What is found there.
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Node,
    Tensor,
}

/// What a tensor is for, which decides what is odd in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Weights,
    /// Trained, but all zeros at first.
    Offsets,
    Data,
    /// Of a normalizer.
    Statistics,
    /// Of a graph. It may be anything.
    Constant,
}

/// What a file's findings are drawn from.
pub(super) struct Evidence<'d> {
    /// With its hints worded.
    pub report: &'d Report,
    pub place: &'d Place,
    pub tensors: &'d [Tensor],
    /// Of each tensor.
    pub purposes: &'d [Purpose],
    /// Each with the position of its tensor.
    pub units: &'d [(usize, Units)],
    pub graph: Option<&'d Graph>,
    pub normalizer: Option<&'d Normalizer>,
    pub data: &'d [DataPart],
}

impl Finding {
    pub(super) fn new(level: Level, code: &'static str, message: impl Into<String>) -> Self {
        Self { level, code, message: message.into(), place: String::new(), links: Vec::new() }
    }

    /// For the page of another file, which cannot link to these tensors and names them instead.
    pub(super) fn of_other_file(self, name: &str, tensors: &[Tensor]) -> Self {
        let linked = self.links.iter().filter(|link| link.target == Target::Tensor);
        let names = linked.map(|link| tensors[link.index].name.as_str());
        let parts = [name, &self.place].into_iter().filter(|part| !part.is_empty()).chain(names);
        Self { place: list_first(NAMED, parts), links: Vec::new(), ..self }
    }

    /// `None` if there is nothing to link to.
    fn at(self, links: Vec<Link>) -> Option<Self> {
        (!links.is_empty()).then_some(Self { links, ..self })
    }
}

impl Evidence<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let mut non_finite = Vec::new();
        for (index, purpose, tally) in self.tallies() {
            if purpose != Purpose::Constant && tally.not_finite() > 0 {
                let count = grouped(tally.not_finite() as usize);
                non_finite.push(Link::to_tensor(index, counted(count, "value")));
            }
        }

        let mut findings = Vec::new();
        for issue in self.report.issues() {
            findings.push(self.of_issue(issue, &mut non_finite));
        }
        let message = "NaN or infinity among the values";
        findings.extend(Finding::new(Level::Warning, "non-finite", message).at(non_finite));
        findings.extend(self.all_zeros());
        findings.extend(self.dead_units());
        findings.extend(self.zero_spread());
        findings.extend(self.absent_classes());
        findings
    }

    /// It takes those of the links in `non_finite` that it is about.
    fn of_issue(&self, issue: &Issue, non_finite: &mut Vec<Link>) -> Finding {
        let is_named = |link: &Link| issue.message().contains(&self.tensors[link.index].name);
        let is_statistic = |link: &Link| self.purposes[link.index] == Purpose::Statistics;
        // The message names only the first few, and a normalizer has a message of its own.
        let links = match non_finite.iter().find(|link| is_named(link)).map(is_statistic) {
            Some(is_of_normalizer) if issue.code() == Code::NonFinite => {
                non_finite.extract_if(.., |link| is_statistic(link) == is_of_normalizer).collect()
            }
            _ => self.nodes_named_in(issue.message()),
        };

        let level = if issue.severity() == Severity::Error { Level::Error } else { Level::Warning };
        let place = issue.place().below(self.place).to_string();
        Finding { place, links, ..Finding::new(level, issue.code().name(), issue.message()) }
    }

    fn nodes_named_in(&self, message: &str) -> Vec<Link> {
        let follows = |noun: &str, node: &Node| {
            let mut rests = message.split(noun).skip(1);
            rests.any(|rest| {
                let after_name = rest.strip_prefix(&node.name);
                after_name
                    .is_some_and(|after| after.is_empty() || after.starts_with([' ', ':', ',']))
            })
        };
        let nodes = self.graph.iter().flat_map(|graph| &graph.nodes).enumerate();
        nodes
            .filter(|(_, node)| follows("layer ", node) || follows("vertex ", node))
            .map(|(index, _)| Link { target: Target::Node, index, detail: None })
            .collect()
    }

    fn all_zeros(&self) -> impl Iterator<Item = Finding> {
        const CASES: [(Purpose, Level, &str); 3] = [
            (Purpose::Weights, Level::Warning, "Weights that are all zeros"),
            (Purpose::Data, Level::Warning, "Every value is zero"),
            (
                Purpose::Offsets,
                Level::Note,
                "Biases that are all zeros, as they are before training",
            ),
        ];
        CASES.into_iter().filter_map(|(wanted, level, message)| {
            let links = self
                .tallies()
                .filter(|&(_, purpose, tally)| purpose == wanted && tally.is_all_zeros())
                .map(|(index, ..)| Link::to_tensor(index, None))
                .collect();
            Finding::new(level, "all-zeros", message).at(links)
        })
    }

    fn dead_units(&self) -> Option<Finding> {
        let link = |(index, units): &(usize, Units)| {
            let is_all_zeros = self.tensors[*index].tally.as_ref()?.is_all_zeros();
            let dead = Some(units.dead()).filter(|dead| !dead.is_empty() && !is_all_zeros)?;
            let detail = format!(
                "{} of {} units, at index {}",
                dead.len(),
                units.count(),
                list_first(NAMED, &dead)
            );
            Some(Link::to_tensor(*index, detail))
        };
        let message = "Dead units, whose weights are zero or a millionth of the others'";
        Finding::new(Level::Warning, "dead-units", message).at(self
            .units
            .iter()
            .filter_map(link)
            .collect())
    }

    fn zero_spread(&self) -> Option<Finding> {
        let link = |(name, features): (String, Vec<usize>)| {
            // A model's own tensors come first, and may have any name.
            let index = self.tensors.iter().rposition(|tensor| tensor.name == name)?;
            let count = counted(features.len(), "feature");
            let detail = format!("{count}, at index {}", list_first(NAMED, &features));
            Some(Link::to_tensor(index, detail))
        };
        let message =
            "The normalizer has zero spread: these features never varied while it was fitted";
        Finding::new(Level::Warning, "zero-spread", message).at(features_without_spread(
            self.normalizer?,
        )
        .into_iter()
        .filter_map(link)
        .collect())
    }

    fn absent_classes(&self) -> Option<Finding> {
        let link = |part: &DataPart| {
            let balance = part.balance.as_ref().filter(|balance| balance.absent > 0)?;
            let detail = format!("{} of {}", balance.absent, balance.class_count);
            Some(Link::to_tensor(part.tensor, detail))
        };
        Finding::new(Level::Note, "absent-classes", "Classes that never occur").at(self
            .data
            .iter()
            .filter_map(link)
            .collect())
    }

    /// The position, the purpose and the tally of each tensor that was read.
    fn tallies(&self) -> impl Iterator<Item = (usize, Purpose, &Tally)> {
        let tensors = self.tensors.iter().zip(self.purposes).enumerate();
        tensors.filter_map(|(index, (tensor, &purpose))| {
            Some((index, purpose, tensor.tally.as_ref()?))
        })
    }
}

impl Link {
    fn to_tensor(index: usize, detail: impl Into<Option<String>>) -> Self {
        Self { target: Target::Tensor, index, detail: detail.into() }
    }
}
