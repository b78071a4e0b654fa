//! A block as `dagre` lays it out, with few crossings.

use std::thread;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use super::blocks::Block;
use super::{GAP, Lane, Placed, Spot};

/// `dagre` recurses as deep as a block is large. Only the part that is used takes memory.
const STACK: usize = 64 << 20;
/// Of a node, and of the gap between two rows. Only the rows are read back, so any height serves.
const HEIGHT: f64 = 10.0;

/// `None` if no thread can be had, or `dagre` fails.
pub(super) fn place(block: &Block, node_width: f64) -> Option<Placed> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK);
        builder.spawn_scoped(scope, || lay_out(block, node_width)).ok()?.join().ok()?
    })
}

fn lay_out(block: &Block, node_width: f64) -> Option<Placed> {
    let names: Vec<_> = (0..block.len).map(|node| node.to_string()).collect();
    let options = GraphOptions { directed: true, multigraph: true, compound: false };
    let mut graph = Graph::with_options(options);
    for name in &names {
        let label = NodeLabel { width: node_width, height: HEIGHT, ..NodeLabel::default() };
        graph.set_node(name.clone(), Some(label));
    }
    for &(upper, lower) in &block.edges {
        graph.set_edge(
            names[upper].clone(),
            names[lower].clone(),
            Some(EdgeLabel::default()),
            None,
        );
    }

    let spacing =
        LayoutOptions { nodesep: GAP, edgesep: 12.0, ranksep: HEIGHT, ..LayoutOptions::default() };
    dagre::layout(&mut graph, Some(spacing));

    let row_at = |y: f64| (y - HEIGHT / 2.0) / (2.0 * HEIGHT);
    let spot = |name: &String| {
        let node = graph.node(name)?;
        Some(Spot { x: node.x?, row: row_at(node.y?).round() as usize })
    };
    let lanes = |&(upper, lower): &(usize, usize)| {
        let points = &graph.edge(&names[upper], &names[lower], None)?.points;
        // The ends touch the nodes, and every other point lies between two rows.
        let passing = points.get(1..points.len().checked_sub(1)?)?.iter().skip(1).step_by(2);
        Some(merged(passing.map(|point| (point.x, row_at(point.y).round() as usize))))
    };
    Some(Placed {
        spots: names.iter().map(spot).collect::<Option<_>>()?,
        lanes: block.edges.iter().map(lanes).collect::<Option<_>>()?,
    })
}

/// Joins the rows that an edge passes at the same `x`.
fn merged(points: impl Iterator<Item = (f64, usize)>) -> Vec<Lane> {
    let mut lanes = Vec::<Lane>::new();
    for (x, row) in points {
        match lanes.last_mut() {
            Some(lane) if lane.x == x => lane.rows = *lane.rows.start()..=row,
            _ => lanes.push(Lane { x, rows: row..=row }),
        }
    }
    lanes
}
