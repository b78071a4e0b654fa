//! Making a chain or a graph of the drafts that are left, with a name for each node.

use std::collections::{HashMap, HashSet};
use std::mem;

use nd_model_io::NetworkKind;
use nd_model_io::internal::network::layers::reshaping::{Chain, Reshape};
use nd_model_io::internal::network::layers::vertices::Affine;
use nd_model_io::internal::network::{Network, Node, Op, Placement, Unit};

use crate::import::constant::Weights;
use crate::import::drafts::{Draft, Drafts};

#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    /// The last number that each name has got.
    numbers: HashMap<String, usize>,
}

impl Names {
    fn unique(&mut self, wanted: &str) -> String {
        let number = self.numbers.entry(wanted.to_owned()).or_default();
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }
}

/// Also gives the weights by the names of their parameters.
pub(super) fn lay_out(drafts: Drafts, readers: &[usize]) -> (Network, Vec<(String, Weights)>) {
    let Drafts { mut all, sources, outputs, .. } = drafts;
    let live: Vec<_> = (sources.len()..all.len()).filter(|&index| readers[index] > 0).collect();
    let is_link = |&index: &usize| placement(&all[index]) != Placement::Vertex;
    let is_chain = sources.len() == 1 && outputs.len() == 1 && live.iter().all(is_link);
    if !is_chain {
        reshape_by_vertices(&mut all);
    }

    let mut leading = take_preprocessors(&mut all, &live, readers);
    let kept: Vec<_> = live.into_iter().filter(|&index| all[index].op.is_some()).collect();
    let mut unique = Names::default();
    let labels = labels(&all, sources.len(), &kept, &mut unique);
    let mut names = labels.clone();
    if is_chain {
        for (position, &index) in kept.iter().enumerate() {
            names[index] = position.to_string();
        }
    }

    let mut nodes = Vec::new();
    let mut parameters = Vec::new();
    for index in kept {
        let draft = &mut all[index];
        let Some(op) = draft.op.take() else { continue };
        let inputs = distinct_inputs(
            draft.inputs.iter().map(|&input| &names[input]),
            &mut unique,
            &mut nodes,
        );
        let mut before = leading.remove(&index).unwrap_or_default();

        let mut unit = Unit::from(op);
        unit.dropout = draft.dropout;
        if unit.op.placement() == Placement::Preprocessor {
            before.push(unit);
            unit = in_a_row(mem::take(&mut before));
        }
        let mut node = Node::new(names[index].clone(), inputs, unit);
        node.label = Some(labels[index].clone());
        if !before.is_empty() {
            node.adapters.push(in_a_row(before));
        }
        nodes.push(node);

        let named = |(key, weights)| (format!("{}_{key}", names[index]), weights);
        parameters.extend(draft.parameters.drain(..).map(named));
    }

    let kind =
        if is_chain { NetworkKind::MultiLayerNetwork } else { NetworkKind::ComputationGraph };
    let outputs = outputs.iter().map(|&output| names[output].clone()).collect();
    (Network::new(kind, names[..sources.len()].to_vec(), outputs, nodes), parameters)
}

fn placement(draft: &Draft) -> Placement {
    draft.op.as_ref().map_or(Placement::Vertex, Op::placement)
}

/// Every release has that vertex, and not every one the preprocessor.
fn reshape_by_vertices(drafts: &mut [Draft]) {
    for draft in drafts {
        if let Some(Op::Reshape(reshape)) = &mut draft.op {
            *reshape = Reshape::of_batch(mem::take(&mut reshape.shape));
        }
    }
}

/// Moves each preprocessor that only one layer or preprocessor reads in front of that reader.
fn take_preprocessors(
    drafts: &mut [Draft],
    live: &[usize],
    readers: &[usize],
) -> HashMap<usize, Vec<Unit>> {
    let mut leading: HashMap<usize, Vec<Unit>> = HashMap::new();
    for &index in live {
        let input = drafts[index].inputs[0];
        let can_take_one = placement(&drafts[index]) != Placement::Vertex;
        if can_take_one
            && placement(&drafts[input]) == Placement::Preprocessor
            && readers[input] == 1
        {
            let mut units = leading.remove(&input).unwrap_or_default();
            units.extend(drafts[input].op.take().map(Unit::from));
            leading.insert(index, units);
            drafts[index].inputs = mem::take(&mut drafts[input].inputs);
        }
    }
    leading
}

fn in_a_row(members: Vec<Unit>) -> Unit {
    Op::Chain(Chain { members }).into()
}

/// Where several drafts want one name, an input has the first claim, and then a layer with weights.
fn labels(drafts: &[Draft], inputs: usize, kept: &[usize], unique: &mut Names) -> Vec<String> {
    let (weighted, others): (Vec<usize>, Vec<usize>) =
        kept.iter().partition(|&&index| !drafts[index].parameters.is_empty());
    let mut labels = vec![String::new(); drafts.len()];
    for index in (0..inputs).chain(weighted).chain(others) {
        labels[index] = unique.unique(&drafts[index].name.text);
    }
    labels
}

/// DL4J loses a gradient if a vertex reads another twice, so the second reading gets a copy.
fn distinct_inputs<'n>(
    names: impl Iterator<Item = &'n String>,
    unique: &mut Names,
    nodes: &mut Vec<Node>,
) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut inputs = Vec::new();
    for name in names {
        if seen.insert(name) {
            inputs.push(name.clone());
            continue;
        }
        let copy = unique.unique(name);
        let same = Op::Affine(Affine { scale: 1.0, shift: 0.0 });
        nodes.push(Node::new(copy.clone(), vec![name.clone()], same.into()));
        inputs.push(copy);
    }
    inputs
}
