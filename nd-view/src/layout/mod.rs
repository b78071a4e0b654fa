//! Placing the nodes of any directed graph in rows, so that its edges run downward.
//!
//! The `dagre` crate does that well, but its time grows faster than the graph, and it recurses. So
//! the graph is cut at each node that all paths pass, which leaves small blocks even of the deepest
//! networks. A block that is still too large gets plain rows.

mod blocks;
mod layered;
mod rows;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use self::blocks::{Block, Ordered};

/// Between two nodes of a row.
const GAP: f64 = 28.0;
/// How large a block may be for `dagre`, and how large all of those together. See [`rows::size`].
const LARGEST_BLOCK: usize = 2_000;
const BUDGET: usize = 10_000;

#[derive(Debug)]
pub(crate) struct Layout {
    /// Of each node.
    pub spots: Vec<Spot>,
    /// One for each pair of nodes that an edge joins.
    pub routes: Vec<Route>,
    pub width: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spot {
    /// Of the node's center.
    pub x: f64,
    pub row: usize,
}

#[derive(Debug)]
pub(crate) struct Route {
    pub upper: usize,
    pub lower: usize,
    /// Whether the edge leads from the lower node to the upper one.
    pub is_backward: bool,
    pub lanes: Vec<Lane>,
}

/// Where an edge passes some rows.
#[derive(Clone, Debug)]
pub(crate) struct Lane {
    pub x: f64,
    pub rows: RangeInclusive<usize>,
}

/// The layout of one block, with a spot for each of its nodes and the lanes of each of its edges.
struct Placed {
    spots: Vec<Spot>,
    lanes: Vec<Vec<Lane>>,
}

impl Layout {
    /// `inputs` has the nodes that feed each node. All nodes are equally wide.
    pub fn of(inputs: &[&[usize]], node_width: f64) -> Self {
        let ordered = Ordered::of(inputs);
        let mut layout =
            Self { spots: vec![Spot::default(); inputs.len()], routes: Vec::new(), width: 0.0 };

        // Deep networks repeat a few blocks.
        let mut known = HashMap::new();
        let mut budget = BUDGET;
        for (start, block) in ordered.blocks() {
            let placed = known
                .entry(block.clone())
                .or_insert_with(|| place(&block, node_width, &mut budget));
            layout.append(&ordered, start, &block, placed);
        }
        layout.move_to_origin(node_width);
        layout
    }

    /// A block's first node is the last of the block before, and stays where that put it.
    fn append(&mut self, ordered: &Ordered, start: usize, block: &Block, placed: &Placed) {
        let nodes = &ordered.nodes[start..];
        let (shift_x, shift_rows) = match (start, self.spots[nodes[0]]) {
            (0, _) => (0.0, 0),
            (_, joint) => (joint.x - placed.spots[0].x, joint.row),
        };

        for (&node, spot) in nodes.iter().zip(&placed.spots) {
            self.spots[node] = Spot { x: spot.x + shift_x, row: spot.row + shift_rows };
        }
        let shifted = |lane: &Lane| Lane {
            x: lane.x + shift_x,
            rows: lane.rows.start() + shift_rows..=lane.rows.end() + shift_rows,
        };
        for (&(upper, lower), lanes) in block.edges.iter().zip(&placed.lanes) {
            self.routes.push(Route {
                upper: nodes[upper],
                lower: nodes[lower],
                is_backward: ordered.edges[&(start + upper, start + lower)],
                lanes: lanes.iter().map(shifted).collect(),
            });
        }
    }

    fn move_to_origin(&mut self, node_width: f64) {
        let sides =
            self.spots.iter().flat_map(|spot| [-0.5, 0.5].map(|half| spot.x + half * node_width));
        let lanes = self.routes.iter().flat_map(|route| &route.lanes).map(|lane| lane.x);
        let all: Vec<_> = sides.chain(lanes).collect();
        let left = all.iter().copied().reduce(f64::min).unwrap_or(0.0);
        self.width = all.iter().copied().fold(left, f64::max) - left;

        for spot in &mut self.spots {
            spot.x -= left;
        }
        for lane in self.routes.iter_mut().flat_map(|route| &mut route.lanes) {
            lane.x -= left;
        }
    }
}

fn place(block: &Block, node_width: f64, budget: &mut usize) -> Placed {
    let size = rows::size(block);
    if block.len > 2 && size <= LARGEST_BLOCK.min(*budget) {
        *budget -= size;
        if let Some(placed) = layered::place(block, node_width) {
            return placed;
        }
    }
    rows::place(block, node_width)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: f64 = 100.0;

    /// No node overlaps another, every edge runs down, and no lane crosses a node.
    fn check(inputs: &[Vec<usize>]) -> Layout {
        let layout = Layout::of(&inputs.iter().map(Vec::as_slice).collect::<Vec<_>>(), WIDTH);
        let mut rows = HashMap::<_, Vec<f64>>::new();
        for spot in &layout.spots {
            let row = rows.entry(spot.row).or_default();
            assert!(row.iter().all(|x| (x - spot.x).abs() >= WIDTH), "{spot:?}");
            row.push(spot.x);
        }
        for route in &layout.routes {
            let passed = layout.spots[route.upper].row + 1..layout.spots[route.lower].row;
            assert!(passed.start <= passed.end, "{route:?}");
            assert!(route.lanes.iter().flat_map(|lane| lane.rows.clone()).eq(passed), "{route:?}");
            for lane in &route.lanes {
                let mut neighbors = lane.rows.clone().filter_map(|row| rows.get(&row)).flatten();
                assert!(neighbors.all(|x| (x - lane.x).abs() > WIDTH / 2.0), "{route:?}");
            }
        }
        layout
    }

    #[test]
    fn thousands_of_residual_layers_stay_narrow() {
        let inputs_of = |node: usize| match node {
            0 => vec![],
            _ if node.is_multiple_of(4) => vec![node - 1, node - 4],
            _ => vec![node - 1],
        };
        let layout = check(&(0..=8000).map(inputs_of).collect::<Vec<_>>());
        assert_eq!(layout.routes.len(), 10_000);
        assert!(layout.width < 2.0 * WIDTH, "{}", layout.width);
    }

    #[test]
    fn a_block_too_large_for_dagre_gets_rows() {
        let layout = check(&(0..100).map(|node| (0..node).collect()).collect::<Vec<_>>());
        assert_eq!(layout.routes.len(), 4950);
    }

    #[test]
    fn loops_islands_and_repeated_edges_are_placed() {
        let layout = check(&[vec![], vec![0, 3], vec![1, 1], vec![2, 3], vec![], vec![6], vec![]]);
        let backward = layout.routes.iter().filter(|route| route.is_backward);
        assert_eq!(backward.map(|route| (route.lower, route.upper)).collect::<Vec<_>>(), [(3, 1)]);
        check(&[]);
        check(&[vec![]]);
    }

    #[test]
    fn random_graphs_are_placed() {
        let mut noise = nd_testkit::noise(7);
        let mut below = |end: usize| (noise.next().unwrap_or(0.0) * end as f64) as usize;
        for len in 1..24 {
            let inputs: Vec<_> =
                (0..len).map(|_| (0..below(3)).map(|_| below(len)).collect()).collect();
            check(&inputs);
        }
    }
}
