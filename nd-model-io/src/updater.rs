//! Where the updater's state for each parameter lies in `updaterState.bin`.

use std::ops::Range;

use nd_core::internal::{Buffer, Slice, SliceMut, cast_slice};
use nd_core::{Array, Code, Error, Release, Result};
use serde_json::Value;

use crate::json::Fields;
use crate::network::layers::convolution::{Convolution, ConvolutionKind};
use crate::network::{Node, Op, Role};
use crate::{Configuration, Parameter};

type Parts = &'static [&'static str];

/// A run of the flat vector whose state lies in one piece: all of one part, then all of the next.
#[derive(Debug)]
struct Block {
    flat: Range<usize>,
    parts: Parts,
    /// The blocks are stored in the order of this.
    rank: usize,
    state_start: usize,
}

#[derive(Debug)]
pub(crate) struct StateLayout {
    /// In the order of the flat vector.
    blocks: Vec<Block>,
    pub len: usize,
}

impl StateLayout {
    pub fn new(configuration: &Configuration) -> Result<Self> {
        let nodes = &configuration.network().nodes;
        // Up to 0.8.0 each tensor has a block of its own, and a graph's come in the document's order.
        let has_shared_blocks = configuration.written_by().latest() >= Release::V0_9_0;

        let mut blocks = Vec::<Block>::new();
        let mut previous = None;
        for (index, layer) in configuration.layers().enumerate() {
            let node = layer.node();
            for parameter in walk(node, layer.parameters()) {
                let len = parameter.layout.len();
                let joins_last_block = has_shared_blocks
                    && previous.is_some_and(|previous| share_block(nodes, previous, parameter));
                previous = Some(parameter);

                if joins_last_block && let Some(block) = blocks.last_mut() {
                    block.flat.end += len;
                    continue;
                }
                let parts = match updater_of(node, parameter) {
                    Some(updater) => {
                        parts_of(updater).map_err(|error| error.about(parameter.name()))?
                    }
                    None => &[],
                };
                let start = blocks.last().map_or(0, |block| block.flat.end);
                let rank = if has_shared_blocks { index } else { node.position };
                blocks.push(Block { flat: start..start + len, parts, rank, state_start: 0 });
            }
        }

        let mut in_stored_order: Vec<_> = blocks.iter_mut().collect();
        in_stored_order.sort_by_key(|block| block.rank);
        let mut len = 0_usize;
        for block in in_stored_order {
            block.state_start = len;
            len = len.saturating_add(block.flat.len().saturating_mul(block.parts.len()));
        }
        Ok(Self { blocks, len })
    }

    /// The layout of a state vector of this length.
    pub fn of_len(configuration: &Configuration, len: usize) -> Result<Self> {
        let layout = Self::new(configuration)?;
        if layout.len != len {
            let needed = layout.len;
            let message = format!(
                "the configuration needs an updater state of {needed} values, but this has {len}"
            );
            return Err(Error::new(Code::Mismatch, message));
        }
        Ok(layout)
    }

    /// The names of the parts that a parameter has state for.
    pub fn parts(&self, parameter: &Parameter) -> Vec<&'static str> {
        let mut parts = Vec::new();
        for &part in self.blocks_of(parameter).flat_map(|block| block.parts) {
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        parts
    }

    /// One part of one parameter's state, shaped like the parameter.
    pub fn gather(&self, state: Slice<'_>, parameter: &Parameter, part: &str) -> Result<Array> {
        let mut values = Buffer::zeros(state.dtype(), parameter.layout.len())?;
        for (in_parameter, in_state) in self.pieces(parameter, part) {
            cast_slice(state.range(in_state), values.as_slice_mut().range(in_parameter));
        }
        parameter.layout.array(values)
    }

    /// The reverse of [`gather`](Self::gather), from values in the order of the flat vector.
    pub fn scatter(
        &self,
        values: Slice<'_>,
        parameter: &Parameter,
        part: &str,
        state: &mut SliceMut<'_>,
    ) {
        for (in_parameter, in_state) in self.pieces(parameter, part) {
            cast_slice(values.range(in_parameter), state.range(in_state));
        }
    }

    /// Each run of a parameter that has this part, within the parameter and within the state.
    fn pieces(
        &self,
        parameter: &Parameter,
        part: &str,
    ) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let whole = parameter.range();
        self.blocks_of(parameter).filter_map(move |block| {
            let start = whole.start.max(block.flat.start);
            let end = whole.end.min(block.flat.end);

            let part_index = block.parts.iter().position(|&name| name == part)?;
            let part_start = block.state_start + part_index * block.flat.len();
            let stored = part_start + (start - block.flat.start);
            Some((start - whole.start..end - whole.start, stored..stored + (end - start)))
        })
    }

    fn blocks_of(&self, parameter: &Parameter) -> impl Iterator<Item = &Block> {
        let whole = parameter.range();
        let first = self.blocks.partition_point(|block| block.flat.end <= whole.start);
        self.blocks[first..].iter().take_while(move |block| block.flat.start < whole.end)
    }
}

/// A separable convolution stores its bias first, but DL4J counts it last when it forms blocks.
fn walk<'p>(node: &Node, parameters: &'p [Parameter]) -> Vec<&'p Parameter> {
    let is_separable = matches!(
        node.unit.core().op,
        Op::Convolution(Convolution { kind: ConvolutionKind::Separable { .. }, .. })
    );
    let mut in_order: Vec<_> = parameters.iter().collect();
    if is_separable {
        in_order.sort_by_key(|parameter| parameter.role == Role::Bias);
    }
    in_order
}

/// `None` for a parameter that no updater touches.
fn updater_of<'n>(node: &'n Node, parameter: &Parameter) -> Option<&'n Value> {
    if node.unit.is_frozen_without_state() {
        return None;
    }
    let layer = node.unit.core();
    match parameter.role {
        Role::Statistic => None,
        Role::Bias => layer.bias_updater.as_ref().or(layer.updater.as_ref()),
        Role::Weight | Role::Opaque => layer.updater.as_ref(),
    }
}

fn share_block(nodes: &[Node], first: &Parameter, second: &Parameter) -> bool {
    let first_node = &nodes[first.node];
    let second_node = &nodes[second.node];
    let first_updater = updater_of(first_node, first);
    let second_updater = updater_of(second_node, second);

    let is_same_updater = match (&first_node.rates, &second_node.rates) {
        // In 0.9.x a layer has one updater, and the rates lie beside it.
        (Some(first_rates), Some(second_rates)) => {
            first_updater.is_some()
                && second_updater.is_some()
                && first_node.unit.core().updater == second_node.unit.core().updater
                && first_rates.agree(&first.key, second_rates, &second.key)
        }
        _ => first_updater == second_updater,
    };
    is_same_updater
        && first.is_pretraining == second.is_pretraining
        && (!first.is_pretraining || first.node == second.node)
}

fn parts_of(updater: &Value) -> Result<Parts> {
    Ok(match Fields(updater).builtin() {
        "Sgd" | "NoOp" => &[],
        "Nesterovs" => &["v"],
        "AdaGrad" => &["grad"],
        "RmsProp" => &["g"],
        "Adam" | "Nadam" => &["m", "v"],
        "AdaMax" => &["m", "u"],
        "AdaBelief" => &["m", "s"],
        "AdaDelta" => &["msg", "msdx"],
        "AMSGrad" => &["m", "v", "vHat"],
        _ => {
            let class = Fields(updater).class();
            let message = format!("only the class {class} knows the layout of its state");
            return Err(Error::new(Code::Unsupported, message));
        }
    })
}
