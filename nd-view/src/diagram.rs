//! A graph as boxes, texts and paths, in pixels.

use std::collections::HashMap;
use std::fmt::Write;

use nd_files::internal::digest::{Change, Digest, Family, Graph, Level, Node, Target};
use serde::Serialize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::layout::{Layout, Route};
use crate::wording::{percent, shade};

/// The widest that a character of the diagram's fonts is, on average.
const CHARACTER: f64 = 7.3;
const FEWEST_CHARACTERS: usize = 18;
const MOST_CHARACTERS: usize = 34;
/// The characters that a change takes from the name.
const CHANGE_CHARACTERS: usize = 9;
const PADDING: f64 = 26.0;
const BOX_HEIGHT: f64 = 44.0;
/// The box, and below it the stem that carries the shape of the result.
const NODE_HEIGHT: f64 = 70.0;
const ROW_HEIGHT: f64 = NODE_HEIGHT + 26.0;
const MARGIN: f64 = 24.0;

#[derive(Serialize)]
pub(crate) struct Diagram {
    width: i64,
    height: i64,
    box_width: i64,
    boxes: Vec<NodeBox>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct NodeBox {
    /// Of its top left corner.
    x: i64,
    y: i64,
    family: Family,
    type_name: String,
    activation: Option<String>,
    name: String,
    shape: Option<String>,
    shape_width: i64,
    /// The gravest finding in it.
    level: Option<Level>,
    change: Option<String>,
    shade: u8,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
    path: String,
    /// Whether it closes a loop, and so points to where its path starts.
    is_backward: bool,
}

impl Diagram {
    pub fn of(graph: &Graph, digest: &Digest) -> Self {
        let changes = digest.changes.as_ref().map_or(&[][..], |changes| &changes.nodes);
        let reserved = if changes.is_empty() { 0 } else { CHANGE_CHARACTERS };
        let longest = graph.nodes.iter().map(|node| longest_line(node, reserved)).max();
        let characters = longest.unwrap_or(0).clamp(FEWEST_CHARACTERS, MOST_CHARACTERS);
        let box_width = (characters as f64 * CHARACTER + PADDING).round();

        let inputs: Vec<_> = graph.nodes.iter().map(|node| node.inputs.as_slice()).collect();
        let layout = Layout::of(&inputs, box_width);
        let levels = levels(graph, digest);
        let largest_move = largest_move(changes);

        let node_box = |(index, node): (usize, &Node)| {
            let change = changes.get(index).copied().flatten();
            let type_name = shortened(&node.type_name, characters);
            let room = characters.saturating_sub(type_name.width() + 1);
            let shape = node.shape.as_ref().map(|shape| shortened(shape, characters));
            NodeBox {
                x: (MARGIN + layout.spots[index].x - box_width / 2.0).round() as i64,
                y: top_of(layout.spots[index].row) as i64,
                family: node.family,
                type_name,
                activation: node.activation.clone().filter(|name| name.width() <= room),
                name: shortened(&node.title, characters - reserved),
                shape_width: (shape.as_deref().map_or(0, str::width) as f64 * CHARACTER) as i64,
                shape,
                level: levels.get(&index).copied(),
                change: change.map(describe_change),
                shade: change.map_or(0, |change| shade_of(change, largest_move)),
            }
        };

        let rows = layout.spots.iter().map(|spot| spot.row + 1).max().unwrap_or(0);
        Self {
            width: (layout.width + 2.0 * MARGIN).ceil() as i64,
            height: top_of(rows) as i64,
            box_width: box_width as i64,
            boxes: graph.nodes.iter().enumerate().map(node_box).collect(),
            edges: layout.routes.iter().map(|route| Edge::of(route, &layout)).collect(),
        }
    }
}

impl Edge {
    /// It bends only between the rows, where no box is.
    fn of(route: &Route, layout: &Layout) -> Self {
        const FARTHEST_FROM_CENTER: f64 = 28.0;
        let (upper, lower) = (layout.spots[route.upper], layout.spots[route.lower]);
        let mut pen = Pen::at(MARGIN + upper.x, top_of(upper.row) + BOX_HEIGHT);
        pen.down_to(top_of(upper.row) + NODE_HEIGHT);
        for lane in &route.lanes {
            pen.bend_to(MARGIN + lane.x, top_of(*lane.rows.start()));
            pen.down_to(top_of(*lane.rows.end()) + NODE_HEIGHT);
        }

        // Edges from different sides stay apart.
        let center = MARGIN + lower.x;
        let offset = (pen.x - center).clamp(-FARTHEST_FROM_CENTER, FARTHEST_FROM_CENTER);
        pen.bend_to(center + offset, top_of(lower.row) - 6.0);
        pen.down_to(top_of(lower.row));

        let (from, to) =
            if route.is_backward { (route.lower, route.upper) } else { (route.upper, route.lower) };
        Self { from, to, path: pen.path, is_backward: route.is_backward }
    }
}

/// Writes the data of an SVG path. Writing to a string cannot fail.
struct Pen {
    path: String,
    x: f64,
    y: f64,
}

impl Pen {
    fn at(x: f64, y: f64) -> Self {
        Self { path: format!("M{x:.0} {y:.0}"), x, y }
    }

    fn down_to(&mut self, y: f64) {
        let _ = write!(self.path, "V{y:.0}");
        self.y = y;
    }

    fn bend_to(&mut self, x: f64, y: f64) {
        if (x - self.x).abs() >= 1.0 {
            let middle = f64::midpoint(self.y, y);
            let _ =
                write!(self.path, "C{:.0} {middle:.0} {x:.0} {middle:.0} {x:.0} {y:.0}", self.x);
            (self.x, self.y) = (x, y);
        }
    }
}

fn top_of(row: usize) -> f64 {
    MARGIN + row as f64 * ROW_HEIGHT
}

fn longest_line(node: &Node, reserved: usize) -> usize {
    let activation = node.activation.as_deref().map_or(0, |name| name.width() + 1);
    let shape = node.shape.as_deref().map_or(0, str::width);
    (node.type_name.width() + activation).max(node.title.width() + reserved).max(shape)
}

/// Keeps both ends, since names in a graph often differ only in their last characters.
fn shortened(text: &str, characters: usize) -> String {
    if text.width() <= characters {
        return text.to_owned();
    }
    let fitting = |symbols: &mut dyn Iterator<Item = char>| {
        let mut room = (characters - 1) / 2;
        let fits = |symbol: &char| {
            let rest = room.checked_sub(symbol.width().unwrap_or(1).max(1));
            room = rest.unwrap_or(0);
            rest.is_some()
        };
        symbols.take_while(fits).collect::<Vec<_>>()
    };
    let start = fitting(&mut text.chars());
    let end = fitting(&mut text.chars().rev());
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

/// The gravest error or warning of each node that has one.
fn levels(graph: &Graph, digest: &Digest) -> HashMap<usize, Level> {
    let mut holders = HashMap::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        for &tensor in &node.tensors {
            holders.entry(tensor).or_insert(index);
        }
    }

    let mut levels = HashMap::new();
    for finding in digest.findings.iter().filter(|finding| finding.level != Level::Note) {
        for link in &finding.links {
            let node = match link.target {
                Target::Node => Some(link.index),
                Target::Tensor => holders.get(&link.index).copied(),
            };
            if let Some(node) = node {
                levels.entry(node).or_insert(finding.level);
            }
        }
    }
    levels
}

/// The move that gets the strongest shade.
pub(crate) fn largest_move<'c>(changes: impl IntoIterator<Item = &'c Option<Change>>) -> f64 {
    let share = |change: &Option<Change>| match change {
        Some(Change::Moved(share)) => *share,
        _ => 0.0,
    };
    changes.into_iter().map(share).fold(0.0, f64::max)
}

fn shade_of(change: Change, largest_move: f64) -> u8 {
    match change {
        Change::Same => 0,
        Change::Moved(share) => shade(share, largest_move),
        Change::Changed | Change::Reshaped | Change::Added | Change::Removed => 4,
    }
}

fn describe_change(change: Change) -> String {
    match change {
        Change::Moved(share) => percent(share),
        Change::Same => "same".into(),
        Change::Changed => "changed".into(),
        Change::Reshaped => "reshaped".into(),
        Change::Added => "added".into(),
        Change::Removed => "removed".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_both_ends() {
        assert_eq!(shortened("block_12", 9), "block_12");
        assert_eq!(shortened("encoder/block_12", 9), "enco…k_12");
        assert_eq!(shortened("畳み込み層その一", 9), "畳み…の一");
    }
}
