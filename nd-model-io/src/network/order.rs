//! The order in which a graph stores its parameters. Any other valid order would cut them up wrongly.

use std::collections::{HashMap, VecDeque};

use nd_core::Result;
use nd_io::java::sort_as_hash_map;

use super::Node;
use crate::config::fields::invalid;

/// Checks the edges, and sorts nodes that come in the document's order.
pub(super) fn sort(
    mut nodes: Vec<Node>,
    inputs: &[String],
    outputs: &[String],
    stored: Option<Vec<String>>,
) -> Result<Vec<Node>> {
    let names = inputs.iter().chain(nodes.iter().map(|node| &node.name));
    let numbers: HashMap<_, _> = names.cloned().zip(0..).collect();
    let count = inputs.len() + nodes.len();
    if numbers.len() < count {
        return Err(invalid("two inputs or vertices have the same name"));
    }
    let number_of = |name: &String, user: &str| {
        numbers.get(name).copied().ok_or_else(|| {
            invalid(format!("{user} refers to {name:?}, which is no input and no vertex"))
        })
    };
    outputs.iter().try_for_each(|name| number_of(name, "networkOutputs").map(drop))?;
    let mut sources = vec![Vec::new(); inputs.len()];
    for node in &nodes {
        sources.push(
            node.inputs
                .iter()
                .map(|name| number_of(name, &format!("vertex {}", node.name)))
                .collect::<Result<_>>()?,
        );
    }

    let order = match stored {
        Some(stored) => stored
            .iter()
            .map(|name| number_of(name, "topologicalOrderStr"))
            .collect::<Result<_>>()?,
        None => computed_order(&sources),
    };
    let mut ranks = vec![None; count];
    for (rank, number) in order.into_iter().enumerate() {
        ranks[number] =
            sources[number].iter().all(|&source| ranks[source].is_some()).then_some(rank);
    }
    if let Some(stuck) = nodes.iter().find(|node| ranks[inputs.len() + node.position].is_none()) {
        return Err(invalid(format!(
            "vertex {} lies on or behind a cycle, or the stored order does not have it after its inputs",
            stuck.name
        )));
    }
    nodes.sort_by_key(|node| ranks[inputs.len() + node.position]);
    Ok(nodes)
}

/// Kahn's sort as DL4J runs it, which visits each node's consumers in the order of a Java hash set.
fn computed_order(sources: &[Vec<usize>]) -> Vec<usize> {
    let (mut consumers, mut waiting) = (vec![Vec::new(); sources.len()], vec![0; sources.len()]);
    for (consumer, own) in sources.iter().enumerate() {
        for &source in own {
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
            queue.extend((waiting[consumer] == 0).then_some(consumer));
        }
    }
    order
}
