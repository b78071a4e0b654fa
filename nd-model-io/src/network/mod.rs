//! What a model computes, whichever release wrote it.
//!
//! A [`Network`] is read from a configuration once. Whatever a release does differently is settled
//! then, so that export, prediction and conversion need not ask who wrote the file.

#![allow(missing_docs, clippy::missing_errors_doc)]

mod activation;
mod conversion;
mod dims;
mod dropout;
mod excerpt;
mod inputs;
pub mod layers;
mod make;
mod masks;
mod operation;
mod order;
mod read;
mod shapes;
mod source;
mod spec;
mod state;
#[cfg(test)]
mod testing;
mod transposition;
mod unit;
mod window;
mod write;

use nd_core::ReleaseRange;

pub use self::activation::Activation;
pub(crate) use self::conversion::{Conversion, Edits, Rewrite};
pub use self::dims::{Channels, Dims, Shown};
pub use self::dropout::Dropout;
pub use self::inputs::{Inputs, NetworkInputs};
pub use self::layers::Op;
pub use self::masks::{Masks, OLD_RELEASES_DIFFER, Passage, Reading, Review, Span};
pub(crate) use self::operation::Sign;
pub use self::shapes::{Intake, Shapes, fitting_lengths};
pub(crate) use self::spec::{Role, Spec};
pub use self::state::Memory;
use self::transposition::Crossing;
pub use self::unit::Unit;
pub use self::window::{PaddingMode, Window};
pub use self::write::Placement;
use crate::json::dialect::Rates;

/// Which of DL4J's two classes of network a model is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetworkKind {
    /// A chain of layers.
    MultiLayerNetwork,
    /// Any graph of layers and other vertices.
    ComputationGraph,
}

impl std::fmt::Display for NetworkKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug)]
pub struct Network {
    pub kind: NetworkKind,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// In the order of the flat vector, in which every node follows its inputs.
    pub nodes: Vec<Node>,
    /// Whether the file leaves it to the reader to work out the order of a graph's nodes.
    pub is_order_inferred: bool,
    written_by: ReleaseRange,
}

/// A layer with its preprocessor, or another vertex.
#[derive(Clone, Debug)]
pub struct Node {
    /// A vertex's name, or a layer's index in a chain.
    pub name: String,
    pub inputs: Vec<String>,
    /// The position in the document.
    pub position: usize,
    /// What runs before the unit: its preprocessor, and steps that the configuration only implies.
    pub adapters: Vec<Unit>,
    pub unit: Unit,
    /// The `layerName`.
    pub label: Option<String>,
    /// The parameters that DL4J listed when it built the layer.
    pub variables: Vec<String>,
    pub(crate) rates: Option<Rates>,
    crossing: Crossing,
}

impl Node {
    /// The adapters, and then the unit.
    pub fn units(&self) -> impl DoubleEndedIterator<Item = &Unit> {
        self.adapters.iter().chain([&self.unit])
    }

    /// The preprocessor that the configuration names.
    pub fn preprocessor(&self) -> Option<&Unit> {
        self.adapters.iter().find(|adapter| !adapter.is_implied)
    }

    /// How a message names one of its units: `layer 3 (DenseLayer)`.
    pub fn title(&self, unit: &Unit) -> String {
        format!("layer {} ({})", self.name, unit.class)
    }
}

impl Network {
    /// Every unit, also those within others, with its node.
    pub fn all_units(&self) -> impl Iterator<Item = (&Node, &Unit)> {
        self.nodes.iter().flat_map(|node| {
            node.units().flat_map(Unit::with_members).map(move |unit| (node, unit))
        })
    }
}
