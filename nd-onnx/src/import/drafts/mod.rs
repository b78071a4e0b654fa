//! The nodes of the network in the making, each for one operator or for a part of one.

mod arranging;
mod joining;
mod layouts;
mod name;
mod outputs;
mod pointwise;

use std::collections::HashMap;

use nd_core::{Code, Place, Warning};
use nd_model_io::internal::network::{Dropout, Op};

pub(super) use self::layouts::Order;
pub(super) use self::name::Name;
pub(super) use self::outputs::Ending;
use super::constant::Weights;
use super::signal::Signal;

pub(super) struct Draft {
    pub name: Name,
    pub inputs: Vec<usize>,
    /// `None` for an input of the network.
    pub op: Option<Op>,
    /// By their keys. Those that are left out are zero.
    pub parameters: Vec<(String, Weights)>,
    /// Set if all that it does is add a constant, which the layer before it may take for its bias.
    pub addend: Option<Addend>,
    pub dropout: Option<Dropout>,
}

pub(super) struct Addend {
    pub values: Weights,
    pub len: usize,
    /// The stored axis along which it varies, unless it is one number.
    pub position: Option<usize>,
}

/// An input of the network, with its signal.
pub(super) struct Source {
    pub signal: Signal,
    pub is_integer: bool,
    /// The rows of the smallest embedding that it leads to.
    pub vocabulary: Option<usize>,
}

#[derive(Default)]
pub(super) struct Drafts {
    /// Each follows its inputs, and the network's inputs come first.
    pub all: Vec<Draft>,
    pub sources: Vec<Source>,
    pub outputs: Vec<usize>,
    pub warnings: Vec<Warning>,
    /// The name that new drafts get.
    pub name: Name,
    /// From 1.0.0-M2 on, the preprocessor that reshapes is among DL4J's own classes, and an
    /// embedding takes a vector.
    pub is_for_m2: bool,
    /// The drafts without weights, by their inputs and their operation, so that none is made twice.
    known: HashMap<(Vec<usize>, String), usize>,
}

impl Drafts {
    pub fn add_input(&mut self, name: &str, signal: Signal, is_integer: bool) {
        self.name = Name::given(name);
        self.push(Vec::new(), None);
        self.sources.push(Source { signal, is_integer, vocabulary: None });
    }

    /// Adds an operation with no weights, and gives its index.
    pub fn add(&mut self, inputs: Vec<usize>, op: Op) -> usize {
        let key = (inputs.clone(), format!("{op:?}"));
        if let Some(&index) = self.known.get(&key) {
            return index;
        }
        let index = self.push(inputs, Some(op));
        self.known.insert(key, index);
        index
    }

    /// The signal behind an operation with no weights. The caller notes any change of its shape.
    pub fn apply(&mut self, signal: Signal, op: Op) -> Signal {
        Signal { source: self.add(vec![signal.source], op), ..signal }
    }

    /// The same for a layer that is nobody else's, such as one with weights.
    pub fn apply_layer(
        &mut self,
        signal: Signal,
        op: Op,
        parameters: Vec<(&str, Weights)>,
    ) -> Signal {
        let source = self.push(vec![signal.source], Some(op));
        let keyed = parameters.into_iter().map(|(key, weights)| (key.to_owned(), weights));
        self.all[source].parameters = keyed.collect();
        Signal { source, ..signal }
    }

    /// The input of the network that a signal descends from, by way of first operands.
    pub fn origin(&self, signal: &Signal) -> usize {
        let mut index = signal.source;
        while let Some(&input) = self.all[index].inputs.first() {
            index = input;
        }
        index
    }

    /// `remark` is the rest of a sentence about the current node.
    pub fn warn(&mut self, code: Code, remark: &str) {
        let message = format!("layer {} {remark}", self.name.text);
        self.warnings.push(Warning::new(code, Place::default(), message));
    }

    fn push(&mut self, inputs: Vec<usize>, op: Option<Op>) -> usize {
        let name = self.name.clone();
        self.all.push(Draft {
            name,
            inputs,
            op,
            parameters: Vec::new(),
            addend: None,
            dropout: None,
        });
        self.all.len() - 1
    }
}
