//! Recognising a formula that a graph spells with several nodes.
//!
//! A pattern such as `Mul(x, Sigmoid(x))` has operators, numbers and variables. A variable stands
//! for the same value wherever it occurs, `_` for any, and `y = Tanh(x)` names a part.

use std::collections::HashMap;

use crate::proto::{Graph, Node};

const COMMUTATIVE: [&str; 4] = ["Add", "Max", "Min", "Mul"];
/// These have their axes or their shape as an attribute in some opsets, and as an operand in others.
const WITH_FURTHER_OPERANDS: [&str; 5] =
    ["Expand", "ReduceL2", "ReduceMean", "ReduceSum", "Squeeze"];
/// Two roundings of a number to `float32` may differ by this share.
const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

pub(super) enum Pattern {
    Variable(&'static str),
    Number(f64),
    Named(&'static str, Box<Self>),
    Operator(&'static str, Vec<Self>),
}

/// The name of the value that each variable stands for.
pub(super) type Bindings<'g> = HashMap<&'static str, &'g str>;

/// The node that computes each name.
pub(super) struct Producers<'g>(HashMap<&'g str, &'g Node>);

/// The value of each constant that is one number.
pub(super) type Scalars<'s> = &'s dyn Fn(&str) -> Option<f64>;

#[derive(Clone, Copy)]
pub(super) struct Matcher<'m, 'g> {
    pub producers: &'m Producers<'g>,
    pub scalar: Scalars<'m>,
}

impl<'g> Producers<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let results = |node: &'g Node| node.output.iter().map(move |name| (name.as_str(), node));
        Self(graph.node.iter().flat_map(results).collect())
    }

    pub fn get(&self, name: &str) -> Option<&'g Node> {
        self.0.get(name).copied()
    }
}

impl Pattern {
    pub fn new(mut text: &'static str) -> Self {
        Self::parse(&mut text)
    }

    fn parse(rest: &mut &'static str) -> Self {
        let (word, after) = rest.split_at(rest.find(['(', ')', ',', '=']).unwrap_or(rest.len()));
        let word = word.trim();
        *rest = after;

        if let Some(part) = rest.strip_prefix('=') {
            *rest = part;
            return Self::Named(word, Box::new(Self::parse(rest)));
        }
        if !rest.starts_with('(') {
            return word.parse().map_or(Self::Variable(word), Self::Number);
        }
        let mut operands = Vec::new();
        while let Some(operand) = rest.strip_prefix(['(', ',']) {
            *rest = operand;
            operands.push(Self::parse(rest));
        }
        *rest = rest.strip_prefix(')').unwrap_or(rest);
        Self::Operator(word, operands)
    }
}

impl<'g> Matcher<'_, 'g> {
    pub fn find(self, pattern: &Pattern, name: &'g str) -> Option<Bindings<'g>> {
        self.ways(pattern, name, Bindings::new()).into_iter().next()
    }

    /// Every way to add to the bindings so that the pattern stands for this value.
    fn ways(
        self,
        pattern: &Pattern,
        name: &'g str,
        mut bindings: Bindings<'g>,
    ) -> Vec<Bindings<'g>> {
        let fits = match pattern {
            Pattern::Variable("_") => true,
            Pattern::Variable(variable) => *bindings.entry(variable).or_insert(name) == name,
            Pattern::Number(number) => {
                (self.scalar)(name).is_some_and(|value| is_same(value, *number))
            }
            Pattern::Named(variable, part) => {
                bindings.insert(variable, name);
                return self.ways(part, name, bindings);
            }
            Pattern::Operator(operator, operands) => {
                let node = self.producers.get(name).filter(|node| node.op_type == *operator);
                return node
                    .map_or_else(Vec::new, |node| self.ways_of_node(operands, node, &bindings));
            }
        };
        if fits { vec![bindings] } else { Vec::new() }
    }

    fn ways_of_node(
        self,
        operands: &[Pattern],
        node: &'g Node,
        bindings: &Bindings<'g>,
    ) -> Vec<Bindings<'g>> {
        let Some((inputs, further)) = node.input.split_at_checked(operands.len()) else {
            return Vec::new();
        };
        let operator = node.op_type.as_str();
        if !further.iter().all(String::is_empty) && !WITH_FURTHER_OPERANDS.contains(&operator) {
            return Vec::new();
        }

        let mut orders = vec![inputs.iter().collect::<Vec<_>>()];
        if COMMUTATIVE.contains(&operator) {
            orders.push(inputs.iter().rev().collect());
        }
        let mut all_ways = Vec::new();
        for order in orders {
            let mut ways = vec![bindings.clone()];
            for (operand, input) in operands.iter().zip(order) {
                ways = ways.into_iter().flat_map(|way| self.ways(operand, input, way)).collect();
            }
            all_ways.extend(ways);
        }
        all_ways
    }
}

pub(super) fn is_same(value: f64, number: f64) -> bool {
    (value - number).abs() <= ROUNDING * number.abs()
}
