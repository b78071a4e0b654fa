//! Checking that a graph defines each of its names once, and putting its nodes in running order.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use nd_core::{Code, Error, Result};

use crate::proto::{Graph, Node};

/// Keeps the file's order where that is right. `constants` are the names of the tensors.
pub(super) fn sort<'c>(graph: &mut Graph, constants: impl Iterator<Item = &'c str>) -> Result<()> {
    let producers = producers(graph, constants)?;
    if graph.output.is_empty() {
        return Err(fault("the graph has no output".into()));
    }
    if let Some(output) = graph.output.iter().find(|output| !producers.contains_key(&output.name)) {
        return Err(fault(format!("nothing computes the output {:?}", output.name)));
    }

    let mut readers = vec![Vec::new(); graph.node.len()];
    let mut waiting = vec![0_usize; graph.node.len()];
    for (index, node) in graph.node.iter().enumerate() {
        for name in node.reads() {
            let Some(&producer) = producers.get(name) else {
                let title = node.title();
                return Err(fault(format!(
                    "{title} reads {name:?}, which is no input, no tensor and no node's result"
                )));
            };
            if let Some(producer) = producer {
                readers[producer].push(index);
                waiting[index] += 1;
            }
        }
    }

    let starts = (0..waiting.len()).filter(|&index| waiting[index] == 0);
    let mut ready: BinaryHeap<_> = starts.map(Reverse).collect();
    let mut unsorted: Vec<Option<Node>> = graph.node.drain(..).map(Some).collect();
    while let Some(Reverse(index)) = ready.pop() {
        graph.node.extend(unsorted[index].take());
        for &reader in &readers[index] {
            waiting[reader] -= 1;
            if waiting[reader] == 0 {
                ready.push(Reverse(reader));
            }
        }
    }

    match unsorted.iter().flatten().next() {
        Some(stuck) => Err(fault(format!("{} lies on or behind a cycle", stuck.title()))),
        None => Ok(()),
    }
}

/// The node that computes each name; `None` for an input or a tensor.
fn producers<'c>(
    graph: &Graph,
    constants: impl Iterator<Item = &'c str>,
) -> Result<HashMap<String, Option<usize>>> {
    let mut producers = HashMap::new();
    let mut define = |name: &str, producer| match producers.insert(name.to_owned(), producer) {
        Some(_) => Err(fault(format!("the graph defines {name:?} twice"))),
        None => Ok(()),
    };

    for input in &graph.input {
        define(&input.name, None)?;
    }
    for name in constants {
        define(name, None)?;
    }
    for (index, node) in graph.node.iter().enumerate() {
        for name in node.output.iter().filter(|name| !name.is_empty()) {
            define(name, Some(index))?;
        }
    }
    Ok(producers)
}

fn fault(message: String) -> Error {
    Error::new(Code::Structure, message)
}
