//! What a network remembers from one call to the next, when it goes step by step.

use nd_core::internal::list;
use nd_core::{Code, Error, Result};

use super::layers::recurrent::Cell;
use super::layers::wrappers::Wrapping;
use super::{Network, Op, Unit};

/// One array of a network's state, with a row for each example.
#[derive(Clone, Debug)]
pub struct Memory {
    /// The node's name, and then `_h` for its last output or `_c` for an LSTM's cells.
    pub name: String,
    pub node: String,
    pub width: usize,
}

impl Network {
    /// The state of its recurrent layers, in their order.
    ///
    /// Fails with the name of every layer that cannot go step by step.
    pub fn memories(&self) -> Result<Vec<Memory>> {
        let mut memories = Vec::new();
        let mut obstacles = Vec::new();
        for node in &self.nodes {
            if let Some(why) = node.unit.obstacle_to_steps() {
                obstacles.push(format!("{} {why}", node.title(&node.unit)));
            }
            let Op::Recurrent(layer) = &node.unit.core().op else { continue };
            let keys: &[&str] =
                if matches!(layer.cell, Cell::Simple { .. }) { &["h"] } else { &["h", "c"] };
            memories.extend(keys.iter().map(|key| Memory {
                name: format!("{}_{key}", node.name),
                node: node.name.clone(),
                width: layer.outputs,
            }));
        }

        if obstacles.is_empty() {
            return Ok(memories);
        }
        let message = format!("the model cannot go step by step: {}", list(obstacles));
        Err(Error::new(Code::Unsupported, message))
    }

    /// Whether any layer works along the steps of a sequence.
    pub fn has_sequences(&self) -> bool {
        self.all_units().any(|(_, unit)| match &unit.op {
            Op::Convolution(layer) => layer.window.rank() == 1,
            Op::Embedding(layer) => layer.sequence.is_some(),
            Op::Recurrent(_)
            | Op::Attention(_)
            | Op::RecurrentAttention(_)
            | Op::LastStep(_)
            | Op::ReverseTime(_)
            | Op::FoldTime(_)
            | Op::UnfoldTime(_) => true,
            _ => false,
        })
    }
}

impl Unit {
    /// Why it cannot go step by step, as the rest of a sentence about the layer.
    fn obstacle_to_steps(&self) -> Option<&'static str> {
        let cell = if let Op::Recurrent(layer) = &self.core().op { Some(layer.cell) } else { None };
        if cell == Some(Cell::GravesBidirectional)
            || self.wrappings().any(Wrapping::is_bidirectional)
        {
            return Some("is bidirectional, and needs the whole sequence");
        }
        let is_distributed = |wrapping| matches!(wrapping, Wrapping::TimeDistributed(_));
        (cell.is_some() && self.wrappings().any(is_distributed))
            .then_some("takes each step for a sequence of its own")
    }
}
