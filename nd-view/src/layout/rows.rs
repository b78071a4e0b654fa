//! A plain layout whose time is linear: nodes side by side, and long edges past them on the right.

use super::blocks::Block;
use super::{GAP, Lane, Placed, Spot};

/// Long edges share so many lanes.
const LANES: usize = 12;
const LANE_WIDTH: f64 = 8.0;

pub(super) fn place(block: &Block, node_width: f64) -> Placed {
    let rows = rows(block);
    let mut counts = vec![0_usize; block.len];
    let mut columns = Vec::new();
    for &row in &rows {
        columns.push(counts[row]);
        counts[row] += 1;
    }

    let step = node_width + GAP;
    let spot = |(&row, column): (&usize, usize)| Spot {
        x: step * (column as f64 - (counts[row] - 1) as f64 / 2.0),
        row,
    };
    let right = step * counts.iter().copied().max().unwrap_or(0) as f64 / 2.0;
    let lanes = |&(upper, lower): &(usize, usize)| {
        let x = right + LANE_WIDTH * (upper % LANES) as f64;
        let lane = Lane { x, rows: rows[upper] + 1..=rows[lower] - 1 };
        if lane.rows.is_empty() { Vec::new() } else { vec![lane] }
    };
    Placed {
        spots: rows.iter().zip(columns).map(spot).collect(),
        lanes: block.edges.iter().map(lanes).collect(),
    }
}

/// The nodes, and a point for each row that an edge reaches: what a layered layout has to arrange.
pub(super) fn size(block: &Block) -> usize {
    let rows = rows(block);
    block.len + block.edges.iter().map(|&(upper, lower)| rows[lower] - rows[upper]).sum::<usize>()
}

/// Each node lies below all its inputs. One that has none lies just above its first consumer.
fn rows(block: &Block) -> Vec<usize> {
    let mut rows = vec![0; block.len];
    for &(upper, lower) in &block.edges {
        rows[lower] = rows[lower].max(rows[upper] + 1);
    }
    for edges in block.edges.chunk_by(|a, b| a.0 == b.0) {
        let node = edges[0].0;
        if rows[node] == 0 {
            rows[node] = edges.iter().map(|&(_, lower)| rows[lower] - 1).min().unwrap_or(0);
        }
    }
    rows
}
