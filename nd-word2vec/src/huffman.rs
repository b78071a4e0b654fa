//! The Huffman tree of hierarchical softmax, as DL4J builds it.

use std::cmp::Reverse;

const MAX_CODE_LEN: usize = 39;

/// The way from the root to one word.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Path {
    pub code: Vec<u8>,
    pub points: Vec<i64>,
}

/// Each word's path. Words of equal count keep their order.
pub(crate) fn paths(counts: &[u64]) -> Vec<Path> {
    let leaves = counts.len();
    let mut order: Vec<_> = (0..leaves).collect();
    order.sort_by_key(|&index| Reverse(counts[index]));

    let mut weights: Vec<_> = order.iter().map(|&index| counts[index]).collect();
    // For each node but the root, its parent and the bit that leads to it.
    let mut links = vec![(0, 0); (2 * leaves).saturating_sub(2)];
    let (mut unused_leaves, mut oldest_inner) = (leaves, leaves);
    for parent in leaves..(2 * leaves).saturating_sub(1) {
        let mut total = 0_u64;
        for bit in 0..2 {
            let takes_leaf = unused_leaves > 0
                && weights
                    .get(oldest_inner)
                    .is_none_or(|&inner| weights[unused_leaves - 1] < inner);
            let child = if takes_leaf { unused_leaves - 1 } else { oldest_inner };
            (unused_leaves, oldest_inner) =
                (unused_leaves - usize::from(takes_leaf), oldest_inner + usize::from(!takes_leaf));
            (links[child], total) = ((parent, bit), total.saturating_add(weights[child]));
        }
        weights.push(total);
    }

    let mut paths = vec![Path::default(); leaves];
    for (leaf, &index) in order.iter().enumerate() {
        let mut nodes: Vec<_> = std::iter::successors(Some(leaf), |&node| Some(links.get(node)?.0))
            .filter(|&node| node < links.len())
            .take(MAX_CODE_LEN)
            .collect();
        nodes.reverse();
        // DL4J gives the root row 0 of syn1, and not its own.
        let points =
            std::iter::once(0).chain(nodes.iter().map(|&node| node as i64 - leaves as i64));
        paths[index] = Path {
            code: nodes.iter().map(|&node| links[node].1).collect(),
            points: points.collect(),
        };
    }
    paths
}
