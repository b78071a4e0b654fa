//! Where a network's parameters and operations are.

use std::collections::BTreeMap;

use nd_files::internal::digest::{Family, Graph, Node};
use serde::Serialize;

use crate::wording::compact;

const LISTED: usize = 8;

/// The greatest parts of some total.
#[derive(Serialize)]
pub(crate) struct Shares {
    of: Measure,
    total: String,
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Measure {
    Parameters,
    MultiplyAdds,
    Types,
}

#[derive(Serialize)]
struct Part {
    name: String,
    /// The position of the node, if it is one.
    node: Option<usize>,
    family: Family,
    amount: String,
    share: f64,
}

/// A part before the total is known.
struct Amount {
    name: String,
    node: Option<usize>,
    family: Family,
    value: f64,
}

impl Shares {
    /// Where the multiply-adds are not known, the nodes are counted by type instead.
    pub fn all_of(graph: &Graph) -> Vec<Self> {
        let parameters =
            Self::of(Measure::Parameters, by_node(graph, |node| node.parameters as f64));
        let work = Self::of(Measure::MultiplyAdds, by_node(graph, |node| node.operations))
            .or_else(|| Self::of(Measure::Types, by_type(graph)));
        parameters.into_iter().chain(work).collect()
    }

    fn of(measure: Measure, mut amounts: Vec<Amount>) -> Option<Self> {
        amounts.retain(|amount| amount.value > 0.0);
        amounts.sort_by(|a, b| b.value.total_cmp(&a.value));
        let total: f64 = amounts.iter().map(|amount| amount.value).sum();

        if amounts.len() > LISTED + 1 {
            let rest = amounts.split_off(LISTED);
            amounts.push(Amount {
                name: format!("{} others", rest.len()),
                node: None,
                family: Family::Other,
                value: rest.iter().map(|amount| amount.value).sum(),
            });
        }
        let part = |Amount { name, node, family, value }| Part {
            name,
            node,
            family,
            amount: compact(value),
            share: value / total,
        };
        let parts: Vec<_> = amounts.into_iter().map(part).collect();
        (!parts.is_empty()).then(|| Self { of: measure, total: compact(total), parts })
    }
}

fn by_node(graph: &Graph, measure: fn(&Node) -> f64) -> Vec<Amount> {
    let amount = |(index, node): (usize, &Node)| {
        // A chain's layers have only numbers for names.
        let is_number = node.title.parse::<usize>().is_ok();
        let name = if is_number {
            format!("{} {}", node.title, node.type_name)
        } else {
            node.title.clone()
        };
        Amount { name, node: Some(index), family: node.family, value: measure(node) }
    };
    graph.nodes.iter().enumerate().map(amount).collect()
}

fn by_type(graph: &Graph) -> Vec<Amount> {
    let mut amounts = BTreeMap::new();
    for node in graph.nodes.iter().filter(|node| node.family != Family::Input) {
        let none_yet =
            || Amount { name: node.type_name.clone(), node: None, family: node.family, value: 0.0 };
        amounts.entry(&node.type_name).or_insert_with(none_yet).value += 1.0;
    }
    amounts.into_values().collect()
}
