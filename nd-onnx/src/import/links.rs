//! Who computes and who reads each value of a graph, and which nodes come just before an output.

use std::collections::{HashMap, HashSet};

use super::pattern::Producers;
use crate::proto::{Graph, Node};

/// They give the values that they get, in another shape.
const VIEWS: [&str; 4] = ["Identity", "Squeeze", "Transpose", "Unsqueeze"];
/// They may lie between the last product with weights and an output.
const FINISHES: [&str; 6] = ["Add", "Identity", "Relu", "Sigmoid", "Softmax", "Tanh"];

pub(super) struct Links<'g> {
    pub producers: Producers<'g>,
    readers: HashMap<&'g str, Vec<&'g Node>>,
    /// The output that each last sigmoid or softmax leads to, by the name of its result.
    endings: HashMap<&'g str, &'g str>,
    last_values: HashSet<&'g str>,
}

impl<'g> Links<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let producers = Producers::of(graph);
        let mut readers: HashMap<_, Vec<_>> = HashMap::new();
        for node in &graph.node {
            for name in &node.input {
                readers.entry(name.as_str()).or_default().push(node);
            }
        }

        let counts = graph.read_counts();
        let only_producer =
            |name: &str| producers.get(name).filter(|_| counts.get(name) == Some(&1));
        let mut endings = HashMap::new();
        for output in &graph.output {
            let mut node = only_producer(&output.name);
            while let Some(view) = node.filter(|node| VIEWS.contains(&node.op_type.as_str())) {
                node = view.input.first().and_then(|name| only_producer(name));
            }
            if let Some(ending) =
                node.filter(|node| matches!(node.op_type.as_str(), "Sigmoid" | "Softmax"))
            {
                endings.insert(ending.output[0].as_str(), output.name.as_str());
            }
        }

        let mut last_values: HashSet<_> =
            graph.output.iter().map(|info| info.name.as_str()).collect();
        for node in graph.node.iter().rev() {
            if FINISHES.contains(&node.op_type.as_str())
                && last_values.contains(node.output[0].as_str())
            {
                last_values.extend(node.input.iter().map(String::as_str));
            }
        }
        Self { producers, readers, endings, last_values }
    }

    pub fn readers(&self, name: &str) -> &[&'g Node] {
        self.readers.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether nothing but a bias and an activation lie between a value and an output.
    pub fn is_last(&self, name: &str) -> bool {
        self.last_values.contains(name)
    }

    /// The output whose activation a node is, if nothing else needs its result.
    pub fn output_ending_in(&self, node: &Node) -> Option<&'g str> {
        self.endings.get(node.output[0].as_str()).copied()
    }
}
