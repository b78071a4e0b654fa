//! The order in which a graph stores its parameters. Any other valid order would cut them up wrongly.

use std::collections::{HashMap, VecDeque};

use nd_core::Result;
use nd_io::java::sort_as_hash_map;

use super::Node;
use crate::json::{Fields, invalid};

/// The order that a graph's configuration states, from 1.0.0-beta on.
pub(super) fn stored(graph: Fields<'_>) -> Result<Option<Vec<String>>> {
    if graph.get("topologicalOrder").is_none() || graph.get("topologicalOrderStr").is_none() {
        return Ok(None);
    }
    graph.names("topologicalOrderStr").map(Some)
}

/// Checks the edges, and sorts nodes that come in the document's order.
pub(super) fn sort(
    mut nodes: Vec<Node>,
    inputs: &[String],
    outputs: &[String],
    stored: Option<Vec<String>>,
) -> Result<Vec<Node>> {
    // DL4J numbers the inputs first, and then the vertices.
    let names = inputs.iter().chain(nodes.iter().map(|node| &node.name));
    let numbers: HashMap<_, _> = names.cloned().zip(0..).collect();
    let count = inputs.len() + nodes.len();
    if numbers.len() < count {
        return Err(invalid("two inputs or vertices have the same name"));
    }
    let numbers_of = |names: &[String], user: &str| -> Result<Vec<usize>> {
        let unknown =
            |name| invalid(format!("{user} refers to {name:?}, which is no input and no vertex"));
        names.iter().map(|name| numbers.get(name).copied().ok_or_else(|| unknown(name))).collect()
    };

    numbers_of(outputs, "networkOutputs")?;
    let mut sources = vec![Vec::new(); inputs.len()];
    for node in &nodes {
        sources.push(numbers_of(&node.inputs, &format!("vertex {}", node.name))?);
    }
    let order = match stored {
        Some(stored) => numbers_of(&stored, "topologicalOrderStr")?,
        None => computed_order(&sources),
    };

    let mut ranks = vec![None; count];
    for (rank, number) in order.into_iter().enumerate() {
        if ranks[number].is_some() {
            return Err(invalid("topologicalOrderStr has a name twice"));
        }
        let follows_its_inputs = sources[number].iter().all(|&source| ranks[source].is_some());
        ranks[number] = follows_its_inputs.then_some(rank);
    }
    let rank_of = |node: &Node| ranks[inputs.len() + node.position];
    if let Some(stuck) = nodes.iter().find(|node| rank_of(node).is_none()) {
        return Err(invalid(format!(
            "vertex {} lies on or behind a cycle, or the stored order does not have it after its inputs",
            stuck.name
        )));
    }
    nodes.sort_by_key(rank_of);
    Ok(nodes)
}

/// Kahn's sort as DL4J runs it, which visits each node's consumers in the order of a Java hash set.
fn computed_order(sources: &[Vec<usize>]) -> Vec<usize> {
    let mut consumers = vec![Vec::new(); sources.len()];
    let mut waiting = vec![0; sources.len()];
    for (consumer, inputs) in sources.iter().enumerate() {
        for &source in inputs {
            if consumers[source].last() != Some(&consumer) {
                consumers[source].push(consumer);
                waiting[consumer] += 1;
            }
        }
    }
    let mut queue: VecDeque<_> =
        (0..sources.len()).filter(|&number| waiting[number] == 0).collect();
    let mut order = Vec::new();
    while let Some(number) = queue.pop_front() {
        order.push(number);
        sort_as_hash_map(&mut consumers[number], 16, |&consumer| consumer);
        for &consumer in &consumers[number] {
            waiting[consumer] -= 1;
            if waiting[consumer] == 0 {
                queue.push_back(consumer);
            }
        }
    }
    order
}
