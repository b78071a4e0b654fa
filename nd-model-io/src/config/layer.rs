//! What users see of a network's inputs and layers.

use std::fmt;

use super::Configuration;
use crate::Parameter;
use crate::json::Fields;
use crate::network::{Activation, Node, Op};

/// One input of a network.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(super) configuration: &'a Configuration,
    pub(super) index: usize,
}

impl<'a> Input<'a> {
    /// The name in a graph, or `input`.
    pub fn name(self) -> &'a str {
        &self.configuration.network().inputs[self.index]
    }

    /// The shape that the layers expect, with the batch first, where even the rank can be derived.
    /// A side is `None` if it may vary or is not saved.
    pub fn shape(self) -> Option<&'a [Option<usize>]> {
        self.configuration.shapes().get(self.name()).map(Vec::as_slice)
    }
}

/// One layer of a network, or another vertex of a graph.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub(super) configuration: &'a Configuration,
    pub(super) index: usize,
}

impl<'a> Layer<'a> {
    /// The name that its parameters start with: a vertex's name, or the index in a chain.
    pub fn name(self) -> &'a str {
        &self.node().name
    }

    /// The `layerName`, which a chain does not use for anything.
    pub fn label(self) -> Option<&'a str> {
        self.node().label.as_deref()
    }

    /// The simple name of the Java class, with any wrapped class in brackets: `Bidirectional(LSTM)`.
    pub fn type_name(self) -> String {
        let classes: Vec<_> = self.node().unit.nested().map(|unit| unit.class.as_str()).collect();
        classes.join("(") + &")".repeat(classes.len() - 1)
    }

    /// Whether the class is not one of DL4J's own, so that what it computes is not in the file.
    pub fn is_user_defined(self) -> bool {
        matches!(&self.node().unit.core().op, Op::Custom(custom) if custom.is_unknown())
    }

    /// The names of the layers or inputs that feed it.
    pub fn inputs(self) -> &'a [String] {
        &self.node().inputs
    }

    /// The simple name of the class of the preprocessor that runs before it.
    pub fn preprocessor(self) -> Option<&'a str> {
        self.node().preprocessor().map(|unit| unit.class.as_str())
    }

    /// The activation that it applies, such as `relu`.
    pub fn activation(self) -> Option<&'a str> {
        self.node().unit.activation().map(Activation::name)
    }

    /// The shape of its result, as for [`Input::shape`].
    pub fn output_shape(self) -> Option<&'a [Option<usize>]> {
        self.configuration.shapes().get(self.name()).map(Vec::as_slice)
    }

    /// Its parameters, in the order of the flat vector.
    pub fn parameters(self) -> &'a [Parameter] {
        self.configuration.table.of_node(self.index)
    }

    /// Whether training leaves it unchanged.
    pub fn is_frozen(self) -> bool {
        self.node().unit.is_frozen()
    }

    /// The simple name of the class of the updater that trains its weights, such as `Adam`.
    pub fn updater(self) -> Option<&'a str> {
        let is_trained = !self.parameters().is_empty() && !self.is_frozen();
        let updater = self.node().unit.core().updater.as_ref()?;
        is_trained.then(|| Fields(updater).simple_name())
    }

    pub(crate) fn configuration(self) -> &'a Configuration {
        self.configuration
    }

    pub(crate) fn node(self) -> &'a Node {
        &self.configuration.network().nodes[self.index]
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name()).field("shape", &self.shape()).finish()
    }
}

impl fmt::Debug for Layer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Layer")
            .field("name", &self.name())
            .field("type", &self.type_name())
            .finish_non_exhaustive()
    }
}
