//! The Huffman tree of hierarchical softmax, as DL4J builds it.

use std::cmp::Reverse;

const MAX_CODE_LEN: usize = 39;

/// The way from the root to one word.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Path {
    pub code: Vec<u8>,
    pub points: Vec<i64>,
}

/// How a node hangs in the tree.
#[derive(Clone, Copy, Default)]
struct Link {
    parent: usize,
    bit: u8,
}

/// Each word's path. Words of equal count keep their order.
pub(crate) fn paths(counts: &[u64]) -> Vec<Path> {
    let mut rows: Vec<_> = (0..counts.len()).collect();
    rows.sort_by_key(|&row| Reverse(counts[row]));
    let links = build(rows.iter().map(|&row| counts[row]).collect());

    let mut paths = vec![Path::default(); counts.len()];
    for (leaf, &row) in rows.iter().enumerate() {
        paths[row] = path_to(leaf, &links, counts.len());
    }
    paths
}

/// The link of each node but the root. The nodes are the leaves, heaviest first, and then the
/// inner ones as they are made, so the lightest node is always at the end of one of the two runs.
fn build(mut weights: Vec<u64>) -> Vec<Link> {
    let leaves = weights.len();
    let mut links = vec![Link::default(); (2 * leaves).saturating_sub(2)];
    let mut unused_leaves = leaves;
    let mut oldest_inner = leaves;

    for parent in leaves..(2 * leaves).saturating_sub(1) {
        let mut total = 0_u64;
        for bit in 0..2 {
            let takes_leaf = unused_leaves > 0
                && weights
                    .get(oldest_inner)
                    .is_none_or(|&inner| weights[unused_leaves - 1] < inner);
            let child = if takes_leaf {
                unused_leaves -= 1;
                unused_leaves
            } else {
                oldest_inner += 1;
                oldest_inner - 1
            };
            links[child] = Link { parent, bit };
            total = total.saturating_add(weights[child]);
        }
        weights.push(total);
    }
    links
}

fn path_to(leaf: usize, links: &[Link], leaves: usize) -> Path {
    let mut path = Path::default();
    let mut node = leaf;
    while let Some(link) = links.get(node)
        && path.code.len() < MAX_CODE_LEN
    {
        path.code.push(link.bit);
        path.points.push(node as i64 - leaves as i64);
        node = link.parent;
    }
    // DL4J gives the root row 0 of syn1, and not its own.
    path.points.push(0);

    path.code.reverse();
    path.points.reverse();
    path
}
