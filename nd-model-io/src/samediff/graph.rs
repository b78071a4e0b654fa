//! What a SameDiff file says, apart from the values of its arrays.

use std::collections::HashMap;
use std::fmt;

use nd_core::{DType, ReleaseRange};

use super::arguments::{Arguments, Property};
use super::array::{Elements, Stored};
use crate::network::Dims;

/// The structure of a SameDiff graph, and how it was being trained.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(super) variables: Vec<Variable>,
    pub(super) operations: Vec<Operation>,
    /// DL4J leaves them empty.
    pub(super) recorded_outputs: Vec<String>,
    pub(super) losses: Vec<String>,
    pub(super) training: Option<Training>,
    /// Named as `w/M`.
    pub(super) updater_state: Vec<(String, Stored)>,
    /// Named as `list/0`.
    pub(super) sequence_items: Vec<(String, Stored)>,
    pub(super) written_by: ReleaseRange,
}

/// Anything in a graph that has a value.
#[derive(Clone, Debug)]
pub struct Variable {
    pub(super) name: String,
    pub(super) kind: VariableKind,
    pub(super) elements: Elements,
    pub(super) shape: Option<Vec<Option<usize>>>,
    pub(super) array: Option<Stored>,
}

/// Where a [`Variable`] gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VariableKind {
    /// From training: DL4J's `VARIABLE`.
    Trainable,
    /// From the file, for good.
    Constant,
    /// From an operation: DL4J's `ARRAY`.
    Computed,
    /// From the caller.
    Placeholder,
    /// It is a list of arrays.
    Sequence,
}

/// One step of a graph's computation.
#[derive(Clone, Debug)]
pub struct Operation {
    pub(super) name: String,
    pub(super) type_name: String,
    pub(super) inputs: Vec<String>,
    pub(super) outputs: Vec<String>,
    pub(super) arguments: Arguments,
    pub(super) properties: Vec<(String, Property)>,
    /// The operations and variables that it waits for without reading them.
    pub(super) awaits: Vec<String>,
}

/// DL4J's `TrainingConfig`.
#[derive(Clone, Debug)]
pub struct Training {
    pub(super) json: String,
    pub(super) updater: Option<String>,
    pub(super) iteration: Option<u64>,
    pub(super) epoch: Option<u64>,
    /// The placeholders that get the features of a data set, and then their masks.
    pub(super) features: Vec<String>,
    /// The placeholders that get only labels and their masks.
    pub(super) labels: Vec<String>,
}

impl Graph {
    /// Every variable, of any kind, in the file's order.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The variable of this name.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// The variables that the caller gives values.
    pub fn placeholders(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|variable| variable.kind == VariableKind::Placeholder)
    }

    /// First those that training feeds with features and their masks, in the order of a data set.
    pub(crate) fn placeholders_in_order(&self) -> Vec<&Variable> {
        let features = self.training.iter().flat_map(|training| &training.features);
        let positions: HashMap<_, _> = features.map(String::as_str).zip(0..).collect();
        let mut placeholders: Vec<_> = self.placeholders().collect();
        placeholders
            .sort_by_key(|variable| positions.get(variable.name()).copied().unwrap_or(usize::MAX));
        placeholders
    }

    /// The operations, in the file's order, which need not be one that they can run in.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// The names of the variables that training minimizes.
    pub fn losses(&self) -> &[String] {
        &self.losses
    }

    /// The training configuration, if one was set.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    /// Whether the file holds the updater's state.
    pub fn has_updater(&self) -> bool {
        !self.updater_state.is_empty()
    }

    /// The number of trainable values.
    pub fn parameter_count(&self) -> usize {
        let arrays = self.trainables().filter_map(|variable| variable.array.as_ref());
        arrays.map(|array| array.layout.len()).sum()
    }

    pub(super) fn trainables(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|variable| variable.kind == VariableKind::Trainable)
    }

    /// The releases that may have written the file.
    pub fn written_by(&self) -> ReleaseRange {
        self.written_by
    }
}

impl Variable {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its value comes from.
    pub fn kind(&self) -> VariableKind {
        self.kind
    }

    /// The element type; `None` for strings, or if the file leaves it open.
    pub fn dtype(&self) -> Option<DType> {
        if let Elements::Numbers(dtype) = self.elements { Some(dtype) } else { None }
    }

    /// The name of the element type: that of a [`DType`], `string` or `unknown`.
    pub fn type_name(&self) -> &'static str {
        self.elements.name()
    }

    /// The shape, where the file has one. A side is `None` if it may vary.
    pub fn shape(&self) -> Option<&[Option<usize>]> {
        self.shape.as_deref()
    }

    /// DL4J saves no sides both for a scalar and for a shape that was left open.
    pub(crate) fn certain_shape(&self) -> Option<&Dims> {
        self.shape.as_ref().filter(|sides| !sides.is_empty() || self.array.is_some())
    }

    /// The value of a variable of strings, the last index changing fastest.
    ///
    /// They are bytes because DL4J damages whatever is not ASCII as it saves them.
    pub fn strings(&self) -> Option<Vec<&[u8]>> {
        self.array.as_ref()?.strings()
    }
}

impl fmt::Display for VariableKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Trainable => "trainable",
            Self::Constant => "constant",
            Self::Computed => "computed",
            Self::Placeholder => "placeholder",
            Self::Sequence => "sequence",
        })
    }
}

impl Operation {
    /// The name of this step.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it computes, in DL4J's word for it, such as `matmul`.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The names of the variables that it reads.
    pub fn inputs(&self) -> &[String] {
        &self.inputs
    }

    /// The names of the variables that it computes.
    pub fn outputs(&self) -> &[String] {
        &self.outputs
    }

    /// Its settings, such as a stride or an axis.
    pub fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    /// The fields of its Java object that have a value, by name. Most repeat an argument, and
    /// releases differ in which they save. An array of more than 1,024 values is left out.
    pub fn properties(&self) -> impl ExactSizeIterator<Item = (&str, &Property)> {
        self.properties.iter().map(|(name, property)| (name.as_str(), property))
    }

    /// The property of this name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties().find(|(key, _)| *key == name).map(|(_, property)| property)
    }
}

impl Training {
    /// The JSON as it was saved.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// The simple name of the updater's class, such as `Adam`.
    pub fn updater(&self) -> Option<&str> {
        self.updater.as_deref()
    }

    /// How many batches the graph has been trained on.
    pub fn iteration(&self) -> Option<u64> {
        self.iteration
    }

    /// How many epochs the graph has been trained for.
    pub fn epoch(&self) -> Option<u64> {
        self.epoch
    }
}
