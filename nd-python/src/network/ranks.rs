//! Which numbers of axes a network's inputs can have, and which layers that leaves with only one.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use nd_files::Result;
use nd_files::nd_model_io::internal::network::{Network, Shapes};
use serde_json::{Value, json};

/// Those that are tried. A batch of volumes has five.
pub(super) const RANKS: RangeInclusive<usize> = 1..=6;

pub(super) struct Ranks<'n> {
    /// Each with the ranks that it cannot have. PyTorch's layers would broadcast over those.
    pub inputs: Vec<Value>,
    /// The ranks that each input and each layer's output can have.
    by_name: HashMap<&'n str, HashSet<usize>>,
}

impl<'n> Ranks<'n> {
    pub fn of(network: &'n Network, expected: &Shapes) -> Self {
        let expected_ranks: Vec<_> =
            network.inputs.iter().map(|name| expected.get(name).map(Vec::len)).collect();

        let mut ranks = Self { inputs: Vec::new(), by_name: HashMap::new() };
        for (index, name) in network.inputs.iter().enumerate() {
            let mut refusals = Vec::new();
            for rank in RANKS {
                match shapes_with_rank(network, &expected_ranks, index, rank) {
                    Ok(shapes) => ranks.record(network, &shapes),
                    Err(fault) => refusals.push(json!({ "rank": rank, "reason": fault.message() })),
                }
            }
            ranks.inputs.push(json!({ "name": name, "refusals": refusals }));
        }
        ranks
    }

    /// Whether an input or a layer's output has one rank, whatever the network is given.
    pub fn is_certain(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|ranks| ranks.len() == 1)
    }

    fn record(&mut self, network: &'n Network, shapes: &Shapes) {
        let layers = network.nodes.iter().map(|node| &node.name);
        for name in network.inputs.iter().chain(layers) {
            if let Some(dims) = shapes.get(name) {
                self.by_name.entry(name).or_default().insert(dims.len());
            }
        }
    }
}

/// The other inputs have the ranks that the layers expect, or else the same as the one at `index`.
fn shapes_with_rank(
    network: &Network,
    expected_ranks: &[Option<usize>],
    index: usize,
    rank: usize,
) -> Result<Shapes> {
    let mut ranks = expected_ranks.to_vec();
    ranks[index] = Some(rank);
    Shapes::of_ranks(network, &ranks).or_else(|fault| {
        ranks.fill(Some(rank));
        Shapes::of_ranks(network, &ranks).map_err(|_| fault)
    })
}
