//! Putting a graph in order, and cutting it into blocks that can be placed one by one.

use std::collections::{BTreeMap, BTreeSet};

/// Some nodes in order, numbered from 0. Each edge leads to a later one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Block {
    pub len: usize,
    /// Sorted.
    pub edges: Vec<(usize, usize)>,
}

pub(super) struct Ordered {
    /// Each follows its inputs, except where that would close a loop.
    pub nodes: Vec<usize>,
    /// From an earlier position to a later one, with whether the edge really leads back.
    pub edges: BTreeMap<(usize, usize), bool>,
}

impl Ordered {
    pub fn of(inputs: &[&[usize]]) -> Self {
        let nodes = sorted(inputs);
        let mut positions = vec![0; nodes.len()];
        for (position, &node) in nodes.iter().enumerate() {
            positions[node] = position;
        }

        let mut edges = BTreeMap::new();
        for (node, sources) in inputs.iter().enumerate() {
            for &source in sources.iter().filter(|&&source| source != node) {
                let (from, to) = (positions[source], positions[node]);
                *edges.entry((from.min(to), from.max(to))).or_insert(true) &= from > to;
            }
        }
        Self { nodes, edges }
    }

    /// Each block, with the position at which it starts. It ends with the first node of the next.
    pub fn blocks(&self) -> Vec<(usize, Block)> {
        let Some(last) = self.nodes.len().checked_sub(1) else { return Vec::new() };
        let mut start = 0;
        let block_up_to = |end: usize| {
            let edges = self.edges.range((start, 0)..(end, 0));
            let edges = edges.map(|(&(from, to), _)| (from - start, to - start)).collect();
            let block = Block { len: end - start + 1, edges };
            (std::mem::replace(&mut start, end), block)
        };
        self.joints().into_iter().chain([last]).map(block_up_to).collect()
    }

    /// The inner positions that every path from a start of the graph to an end passes.
    fn joints(&self) -> Vec<usize> {
        let len = self.nodes.len();
        let mut has_input = vec![false; len];
        let mut farthest_output = vec![None; len];
        for &(from, to) in self.edges.keys() {
            has_input[to] = true;
            farthest_output[from] = Some(to);
        }
        let last_start = has_input.iter().rposition(|has_input| !has_input).unwrap_or(0);

        let mut joints = Vec::new();
        let mut reach = 0;
        for (position, output) in farthest_output.into_iter().enumerate() {
            if reach == position && position > last_start && position + 1 < len {
                joints.push(position);
            }
            reach = reach.max(output.unwrap_or(len));
        }
        joints
    }
}

/// Kahn's sort. Where all the rest wait for each other, the first of them goes on.
fn sorted(inputs: &[&[usize]]) -> Vec<usize> {
    let mut consumers = vec![Vec::new(); inputs.len()];
    for (node, sources) in inputs.iter().enumerate() {
        for &source in *sources {
            consumers[source].push(node);
        }
    }
    let mut missing: Vec<_> = inputs.iter().map(|sources| sources.len()).collect();
    let (mut ready, mut waiting): (BTreeSet<_>, BTreeSet<_>) =
        (0..inputs.len()).partition(|&node| missing[node] == 0);

    let mut nodes = Vec::new();
    while let Some(node) = ready.pop_first().or_else(|| waiting.pop_first()) {
        nodes.push(node);
        for &consumer in &consumers[node] {
            missing[consumer] -= 1;
            if missing[consumer] == 0 && waiting.remove(&consumer) {
                ready.insert(consumer);
            }
        }
    }
    nodes
}
