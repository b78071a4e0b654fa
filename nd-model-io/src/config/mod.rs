//! `configuration.json`: its text, which stays the truth, and what that says.

mod differences;
mod dtype;
mod layer;
mod read;
mod runnable;
pub(crate) mod settings;
mod signs;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use nd_core::{Place, ReleaseRange, Result, Warning};
use serde_json::Value;

pub use self::layer::{Input, Layer};
use crate::json::Fields;
use crate::network::{Network, NetworkKind, Shapes};
use crate::params::{ParamTable, Parameter};

/// A network's configuration, from any release. It is saved with the bytes that it was read from.
#[derive(Clone, Debug)]
pub struct Configuration {
    parsed: Arc<Parsed>,
    table: Arc<ParamTable>,
}

/// What follows from the text alone.
#[derive(Debug)]
struct Parsed {
    bytes: Vec<u8>,
    /// The document in today's dialect.
    json: Value,
    network: Network,
    shapes: Shapes,
    written_by: ReleaseRange,
    place: Place,
    warnings: Vec<Warning>,
}

impl Configuration {
    /// The JSON as it was read. DL4J writes it in the platform's charset, which is nearly always UTF-8.
    pub fn json(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.parsed.bytes)
    }

    /// The class of network.
    pub fn kind(&self) -> NetworkKind {
        self.network().kind
    }

    /// The releases that may have written this, judged by the keys that they add and drop.
    pub fn written_by(&self) -> ReleaseRange {
        self.parsed.written_by
    }

    /// The network's inputs, in the order in which it takes them.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Input<'_>> {
        (0..self.network().inputs.len()).map(|index| Input { configuration: self, index })
    }

    /// The names of the layers whose results the network returns, in order.
    pub fn outputs(&self) -> &[String] {
        &self.network().outputs
    }

    /// The layers and other vertices, in the order in which their parameters are stored.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = Layer<'_>> {
        (0..self.network().nodes.len()).map(|index| Layer { configuration: self, index })
    }

    /// Every parameter, in the order of the flat vector.
    pub fn parameters(&self) -> &[Parameter] {
        &self.table.parameters
    }

    /// The parameter of this name.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.table.find(name)
    }

    /// The length of the flat vector; `None` if a user-defined layer leaves it open.
    pub fn parameter_count(&self) -> Option<usize> {
        self.table.count
    }

    /// How many batches the network has been trained on, where that was saved.
    pub fn iteration(&self) -> Option<u64> {
        self.parsed.json["iterationCount"].as_u64()
    }

    /// How many epochs the network has been trained for, where that was saved.
    pub fn epoch(&self) -> Option<u64> {
        self.parsed.json["epochCount"].as_u64()
    }

    /// The Java classes named here that are not DL4J's own, and that DL4J needs in order to load the model.
    pub fn user_classes(&self) -> BTreeSet<&str> {
        let mut classes = BTreeSet::new();
        let mut pending = vec![self.document()];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(members) => pending.extend(members.values()),
                _ => {}
            }
            if let Some(class) = Fields(value).text("@class")
                && Fields(value).builtin().is_empty()
            {
                classes.insert(class);
            }
        }
        classes
    }

    /// What was odd about the text.
    pub fn warnings(&self) -> &[Warning] {
        &self.parsed.warnings
    }

    /// What follows from the inputs that the layers expect.
    pub(crate) fn shapes(&self) -> &Shapes {
        &self.parsed.shapes
    }

    pub(crate) fn network(&self) -> &Network {
        &self.parsed.network
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.parsed.bytes
    }

    /// The document in today's dialect.
    pub(crate) fn document(&self) -> &Value {
        &self.parsed.json
    }

    /// Checks the number of coefficients, which also gives user-defined layers their extent.
    pub(crate) fn with_count(self, count: usize) -> Result<Self> {
        let table = ParamTable::new(self.network(), Some(count))?;
        Ok(Self { table: Arc::new(table), ..self })
    }
}
