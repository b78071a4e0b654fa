//! Making one node again of a recurrent layer that an exporter has written out step by step.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::pattern::{Bindings, Matcher, Pattern, Producers, Scalars};
use crate::proto::{Graph, Node};

/// The operator of such a node. It reads the sequences, the two matrices, their biases and the two
/// initial states, as PyTorch has them, and gives all steps and the last state.
pub(super) const ROLLED: &str = "recurrent layer";

struct Patterns {
    lstm: Pattern,
    /// Each with a bias, and then without.
    sums: [Pattern; 2],
    folded_sum: Pattern,
    projections: [Pattern; 2],
    reversal: Pattern,
    cut: Pattern,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| Patterns {
    lstm: Pattern::new(
        "Mul(Sigmoid(o), Tanh(c = Add(Mul(Sigmoid(f), p), Mul(Sigmoid(i), Tanh(g)))))",
    ),
    sums: ["Add(Add(MatMul(h, w), b), Squeeze(x))", "Add(MatMul(h, w), Squeeze(x))"]
        .map(Pattern::new),
    folded_sum: Pattern::new("Add(constant, Squeeze(x))"),
    projections: ["Add(MatMul(x, w), b)", "MatMul(x, w)"].map(Pattern::new),
    reversal: Pattern::new("Slice(x, -1, _, 0, -1)"),
    cut: Pattern::new("Slice(x, start, end, 0)"),
});

/// What all steps of a layer share.
#[derive(Clone, Copy, PartialEq)]
struct Cell<'g> {
    /// `LSTM`, or the activation of a simple RNN.
    kind: &'g str,
    /// The inputs of all steps, after the first matrix.
    projected: &'g str,
    weights: &'g str,
    bias: &'g str,
}

/// What goes from one step to the next. A simple RNN has no memory.
#[derive(Clone, Copy, PartialEq)]
struct State<'g> {
    hidden: &'g str,
    memory: &'g str,
}

struct Step<'g> {
    cell: Cell<'g>,
    index: usize,
    before: State<'g>,
    after: State<'g>,
}

/// The nodes that this replaces stay, in case something else reads them.
pub(super) fn roll_up(graph: &mut Graph, scalar: Scalars<'_>) {
    let producers = Producers::of(graph);
    let matcher = Matcher { producers: &producers, scalar };

    let mut loops: HashMap<&str, Vec<Step<'_>>> = HashMap::new();
    for step in graph.node.iter().filter_map(|node| step_of(node, matcher)) {
        let steps = loops.entry(step.cell.projected).or_default();
        if steps.is_empty() && step.index == 1 {
            steps.extend(folded_step_before(&step, matcher));
        }
        let follows =
            steps.last().is_none_or(|last| last.cell == step.cell && last.after == step.before);
        if follows && step.index == steps.len() {
            steps.push(step);
        }
    }

    let joins: HashMap<Vec<&str>, &Node> = (graph.node.iter())
        .filter(|node| node.op_type == "Concat" && node.int("axis") == Some(0))
        .map(|node| (node.input.iter().map(String::as_str).collect(), node))
        .collect();
    let mut replacements = HashMap::new();
    for steps in loops.values() {
        let Some(layer) = layer_of(steps, matcher) else { continue };
        let mut states: Vec<_> = steps.iter().map(|step| step.after.hidden).collect();
        if layer.flag("is_reversed") {
            states.reverse();
        }
        if let Some(&join) = joins.get(&states) {
            let input = vec![layer.output[0].clone()];
            let same =
                Node { op_type: "Identity".into(), input, attribute: Vec::new(), ..join.clone() };
            replacements.insert(join.output[0].clone(), same);
        }
        replacements.insert(layer.output[1].clone(), layer);
    }

    for node in &mut graph.node {
        if let Some(replacement) = replacements.remove(&node.output[0]) {
            *node = replacement;
        }
    }
}

/// The step whose state the node computes.
fn step_of<'g>(node: &'g Node, matcher: Matcher<'_, 'g>) -> Option<Step<'g>> {
    let hidden = node.output[0].as_str();
    let (kind, sum, [memory_before, memory]) = if matches!(node.op_type.as_str(), "Tanh" | "Relu") {
        (node.op_type.as_str(), node.input.first()?, ["", ""])
    } else {
        let cell = matcher.find(&PATTERNS.lstm, hidden)?;
        let gates = matcher.producers.get(cell["i"]).filter(|node| node.op_type == "Split")?;
        let are_in_order = gates.output == ["i", "f", "g", "o"].map(|gate| cell[gate]);
        ("LSTM", gates.input.first().filter(|_| are_in_order)?, [cell["p"], cell["c"]])
    };

    let sum = PATTERNS.sums.iter().find_map(|pattern| matcher.find(pattern, sum))?;
    let (projected, index) = cut_of(sum["x"], matcher)?;
    Some(Step {
        cell: Cell { kind, projected, weights: sum["w"], bias: bias_of(&sum) },
        index,
        before: State { hidden: sum["h"], memory: memory_before },
        after: State { hidden, memory },
    })
}

/// The first step of a simple RNN, if the exporter has computed what the initial state adds.
/// That state is taken for zero, which the proof checks.
fn folded_step_before<'g>(second: &Step<'g>, matcher: Matcher<'_, 'g>) -> Option<Step<'g>> {
    let Step { cell, before: after, .. } = *second;
    let node = matcher.producers.get(after.hidden).filter(|node| node.op_type == cell.kind)?;
    let sum = matcher.find(&PATTERNS.folded_sum, node.input.first()?)?;
    let is_folded = matcher.producers.get(sum["constant"]).is_none();
    let before = State { hidden: "", memory: "" };
    (is_folded && cut_of(sum["x"], matcher)? == (cell.projected, 0)).then_some(Step {
        cell,
        index: 0,
        before,
        after,
    })
}

/// The sequence that a step is cut from, and its index there.
fn cut_of<'g>(step: &'g str, matcher: Matcher<'_, 'g>) -> Option<(&'g str, usize)> {
    if let Some(cut) = matcher.find(&PATTERNS.cut, step) {
        let start = (matcher.scalar)(cut["start"]).filter(|&start| start >= 0.0)?;
        return ((matcher.scalar)(cut["end"])? == start + 1.0)
            .then_some((cut["x"], start as usize));
    }
    let split = matcher.producers.get(step)?;
    let is_split = split.op_type == "Split" && split.int("axis").unwrap_or(0) == 0;
    let index = split.output.iter().position(|name| name == step).filter(|_| is_split)?;
    Some((split.input.first()?, index))
}

fn layer_of<'g>(steps: &[Step<'g>], matcher: Matcher<'_, 'g>) -> Option<Node> {
    let [first, .., last] = steps else { return None };
    let Cell { kind, projected, weights, bias } = first.cell;
    let reversal = matcher.find(&PATTERNS.reversal, projected);
    let forward = reversal.as_ref().map_or(projected, |reversal| reversal["x"]);
    let projection =
        PATTERNS.projections.iter().find_map(|pattern| matcher.find(pattern, forward))?;

    let State { hidden, memory } = first.before;
    let input =
        [projection["x"], projection["w"], weights, bias_of(&projection), bias, hidden, memory];
    let last_state = last.after.hidden;
    let mut layer = Node {
        op_type: ROLLED.into(),
        input: input.map(str::to_owned).into(),
        output: vec![format!("{last_state}, with the steps before it"), last_state.to_owned()],
        name: matcher.producers.get(last_state)?.name.clone(),
        attribute: Vec::new(),
    };
    layer.set("cell", kind);
    layer.set("steps", steps.len());
    layer.set("is_reversed", i64::from(reversal.is_some()));
    Some(layer)
}

fn bias_of<'g>(bindings: &Bindings<'g>) -> &'g str {
    bindings.get("b").copied().unwrap_or_default()
}
