//! What a graph takes and gives: the shapes of its inputs and masks, and the names of all its ends.

use std::collections::HashSet;

use nd_core::{Code, Error, Result};
use nd_model_io::NetworkKind;
use nd_model_io::internal::network::{Dims, Masks, Memory, Span};

use crate::subject::Subject;

/// A graph takes the inputs, the masks and the state, and gives the outputs and the new state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub inputs: Vec<Dims>,
    pub masks: Masks,
    /// Whether the recurrent layers go on from a state, as in `rnnTimeStep`.
    pub has_state: bool,
}

impl Signature {
    /// Without masks or state.
    pub fn plain(inputs: Vec<Dims>) -> Self {
        Self { inputs, ..Self::default() }
    }

    /// The state that the graph takes.
    pub fn memories(&self, subject: &Subject) -> Result<Vec<Memory>> {
        if self.has_state { subject.network.memories() } else { Ok(Vec::new()) }
    }
}

/// The masks of an export: one for each input of sequences, or for every input if there is none,
/// and one for each output layer that reads it.
pub(crate) fn usual_masks(subject: &Subject, inputs: &[Dims]) -> Masks {
    let mut masks = Masks::default();
    let has_sequences =
        (0..inputs.len()).any(|index| subject.is_sequence(index, inputs[index].len()));
    for (index, dims) in inputs.iter().enumerate() {
        let mask = match dims.len() {
            _ if has_sequences && !subject.is_sequence(index, dims.len()) => continue,
            2 if has_sequences => dims.clone(),
            3 => match subject.layouts[index] {
                Some(channels) => Span::Step(channels).mask_for(dims),
                None => vec![dims[0], None],
            },
            4 => vec![dims[0], Some(1), None, None],
            _ => Span::Row.mask_for(dims),
        };
        masks.features.insert(index, mask);
    }

    for node in &subject.network.nodes {
        let layer = node.unit.core();
        let reads_labels_mask = layer.is_output_layer() && layer.mask_reading(2).is_some();
        if reads_labels_mask && subject.takes_labels_mask(&node.name) {
            masks.labels.insert(node.name.clone(), vec![None; 2]);
        }
    }
    masks
}

/// The names of a graph's ends, other than the network's inputs.
pub(crate) struct Names {
    pub outputs: Vec<String>,
    pub masks: Masks<String>,
    pub states: Vec<String>,
    pub next_states: Vec<String>,
}

impl Names {
    /// The names that users see. Fails if two are the same.
    pub fn public(subject: &Subject, masks: &Masks, memories: &[Memory]) -> Result<Self> {
        let network = &subject.network;
        let outputs = match network.kind {
            _ if subject.has_chosen_layers() => subject.layers.clone(),
            NetworkKind::MultiLayerNetwork => vec!["output".to_owned()],
            _ => network.outputs.clone(),
        };

        let mut mask_names = Masks::default();
        for &index in masks.features.keys() {
            mask_names.features.insert(index, format!("{}_mask", network.inputs[index]));
        }
        for node in masks.labels.keys() {
            let position = network.outputs.iter().position(|output| output == node);
            let output = position.map_or(node, |index| &outputs[index]);
            mask_names.labels.insert(node.clone(), format!("{output}_mask"));
        }

        let states: Vec<_> = memories.iter().map(|memory| memory.name.clone()).collect();
        let next_states = states.iter().map(|name| format!("{name}_next")).collect();
        Self { outputs, masks: mask_names, states, next_states }.distinct_from(&network.inputs)
    }

    /// For our own engine, which goes by position. So a layer may be wanted twice, or be an input.
    #[cfg(feature = "predict")]
    pub fn numbered(subject: &Subject, masks: &Masks, memories: &[Memory]) -> Result<Self> {
        let numbers = std::cell::Cell::new(0);
        let next_name = || format!("end {}", numbers.replace(numbers.get() + 1));
        let names = |count: usize| std::iter::repeat_with(next_name).take(count).collect();
        Self {
            outputs: names(subject.network.outputs.len()),
            masks: masks.map(|_| next_name()),
            states: names(memories.len()),
            next_states: names(memories.len()),
        }
        .distinct_from(&subject.network.inputs)
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        let states = self.states.iter().chain(&self.next_states);
        self.outputs.iter().chain(self.masks.values()).chain(states)
    }

    fn distinct_from(self, inputs: &[String]) -> Result<Self> {
        let mut taken = HashSet::new();
        for name in inputs.iter().chain(self.all()) {
            if name.is_empty() || !taken.insert(name) {
                let message = format!(
                    "ONNX needs a name of its own for each input and output, which {name:?} is not"
                );
                return Err(Error::new(Code::Unsupported, message));
            }
        }
        Ok(self)
    }
}
