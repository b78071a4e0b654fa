//! The shapes of a network's inputs, which no file stores, from what the layers expect.

use std::collections::HashMap;

use super::Shapes;
use crate::network::dims::{complete, rows};
use crate::network::{Dims, Network, Op};

/// `None` for an input of which not even the rank follows.
pub(super) fn inputs(network: &Network) -> Vec<Option<Dims>> {
    let certain = pass_back(network, Guess::Nothing);
    if certain.iter().all(Option::is_some) {
        return certain;
    }
    let likely = pass_back(network, Guess::Rows);
    if Shapes::trace(network, likely.clone()).check().is_ok() { likely } else { certain }
}

/// What batch normalization, which takes any rank, is said to need where nothing else is known.
#[derive(Clone, Copy, PartialEq)]
enum Guess {
    Nothing,
    Rows,
}

fn pass_back(network: &Network, guess: Guess) -> Vec<Option<Dims>> {
    let mut expected: HashMap<&str, Dims> = HashMap::new();
    for node in network.nodes.iter().rev() {
        if !node.crossing.is_settled(network.written_by) {
            continue;
        }
        let mut after = expected.get(node.name.as_str()).cloned();
        if guess == Guess::Rows
            && let Op::BatchNorm(norm) = &node.unit.op
        {
            after.get_or_insert_with(|| rows(norm.size));
        }

        for (slot, input) in node.inputs.iter().enumerate() {
            let mut wanted = after.clone();
            for unit in node.units().rev() {
                wanted = unit.op.expects(slot, wanted);
            }
            let Some(wanted) = wanted else { continue };
            let known = expected.entry(input).or_insert_with(|| wanted.clone());
            if known.len() == wanted.len() {
                complete(known, &wanted);
            }
        }
    }
    network.inputs.iter().map(|name| expected.remove(name.as_str())).collect()
}
