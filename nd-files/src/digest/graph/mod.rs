//! Any network as nodes, whatever its format.

mod example;
pub(super) mod filters;
mod network;
mod onnx;
mod operations;
mod samediff;
pub(super) mod units;
mod work;

use serde::Serialize;

use super::values::Picture;
use crate::Document;

#[derive(Debug, Serialize)]
pub struct Graph {
    /// What a node is called: a layer, or an operation.
    pub noun: &'static str,
    /// The inputs come first.
    pub nodes: Vec<Node>,
    /// The shapes of one example, for which the operations are counted; `None` if none was found.
    pub example: Option<Vec<Vec<usize>>>,
    /// Whether the file leaves some of those sides open.
    pub is_example_assumed: bool,
    /// Whether the file holds all that a prediction needs.
    pub is_runnable: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Node {
    pub name: String,
    /// The name, with any label that says more.
    pub title: String,
    pub type_name: String,
    pub activation: Option<String>,
    pub family: Family,
    /// The positions of the nodes that feed it.
    pub inputs: Vec<usize>,
    /// Of its result.
    pub shape: Option<String>,
    pub settings: Vec<(String, String)>,
    /// The positions of its tensors.
    pub tensors: Vec<usize>,
    pub parameters: usize,
    /// How many times one example is multiplied with one of its weights.
    pub operations: f64,
    /// Of the first convolution.
    pub filters: Option<Filters>,
}

#[derive(Debug, Serialize)]
pub struct Filters {
    pub pictures: Vec<Picture>,
    /// What the pictures show.
    pub caption: String,
}

/// Nodes that do much the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Input,
    Dense,
    Convolution,
    Recurrent,
    Pooling,
    Normalization,
    Join,
    #[default]
    Other,
}

impl Graph {
    /// `None` if the document holds no network.
    pub(super) fn of(document: &Document) -> Option<Self> {
        if let Some(configuration) = document.configuration() {
            return Some(network::graph(document, configuration));
        }
        if let Some(file) = document.onnx() {
            return Some(onnx::graph(document, file));
        }
        Some(samediff::graph(document, document.samediff()?))
    }
}

impl Node {
    fn new(name: &str, type_name: &str, family: Family) -> Self {
        Self {
            name: name.to_owned(),
            title: name.to_owned(),
            type_name: type_name.to_owned(),
            family,
            ..Self::default()
        }
    }

    fn set(&mut self, name: &str, value: impl Into<String>) {
        self.settings.push((name.to_owned(), value.into()));
    }
}
