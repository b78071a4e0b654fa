//! Keeping the results of a foreign graph within a limit, though their shapes show only as it runs.
//!
//! A guard is a node of our own before each operator whose result can be far larger than its
//! operands. It reads the same operands, and fails if that result would pass the limit.

use std::collections::HashMap;

use nd_core::{Limit, Limits, Result};
use rten::Value;
use rten_tensor::prelude::*;

use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::{Graph, Node};

pub(super) const OPERATOR: &str = "nd.Guard";

/// At least the number of cells of an operator's result. It is a float, so that it cannot overflow.
type Growth = fn(&Node, &Known<'_, '_>) -> f64;

struct Guard {
    node: Node,
    growth: Growth,
    limits: Limits,
}

/// The operands, of which a missing one is empty. The operator itself will refuse that.
struct Known<'o, 'a>(&'o Operands<'a>);

/// Adds the guards to a graph and to the graphs within its nodes.
pub(crate) fn add_guards(graph: &mut Graph, limits: &Limits) {
    let limit = i64::try_from(limits.get(Limit::Activations)).unwrap_or(i64::MAX);
    let constants = graph.initializer.iter();
    let shapes: HashMap<_, _> = constants.map(|tensor| (&tensor.name, tensor.shape())).collect();

    let mut nodes = Vec::new();
    for mut node in graph.node.drain(..) {
        for inner in node.attribute.iter_mut().filter_map(|attribute| attribute.graph.as_mut()) {
            // rten runs the other graphs itself, and knows no guard.
            if node.op_type == "Scan" {
                add_guards(inner, limits);
            }
        }
        if growth_of(&node.op_type).is_some() {
            let mut guard = Node { op_type: OPERATOR.into(), output: Vec::new(), ..node.clone() };
            guard.set("guarded", node.op_type.as_str());
            guard.set("limit", limit);
            // Reading the weights of a product would keep a copy beside the packed one.
            if matches!(node.op_type.as_str(), "MatMul" | "Gemm")
                && let Some(weights) = node.input.get(1).and_then(|name| shapes.get(name))
            {
                guard.input.truncate(1);
                guard.set("weights", weights.as_slice());
            }
            nodes.push(guard);
        }
        nodes.push(node);
    }
    graph.node = nodes;
}

pub(super) fn bind(node: &Node) -> Option<Binding> {
    let limits = Limits::default().with(Limit::Activations, node.size("limit")? as u64);
    let guard = Guard { growth: growth_of(node.text("guarded")?)?, node: node.clone(), limits };
    Some(Binding::new(guard, &node.input))
}

impl Kernel for Guard {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let bytes = (self.growth)(&self.node, &Known(&operands)) * size_of::<f32>() as f64;
        self.limits.check(Limit::Activations, bytes as u64, "the size in bytes of its result")?;
        Ok(Vec::new())
    }
}

fn growth_of(operator: &str) -> Option<Growth> {
    Some(match operator {
        "Add" | "Sub" | "Mul" | "Div" | "Pow" | "Mod" | "Max" | "Min" | "Sum" | "Mean" | "And"
        | "Or" | "Xor" | "Equal" | "Less" | "LessOrEqual" | "Greater" | "GreaterOrEqual"
        | "Where" => |_, known| broadcast(known.shapes()),
        "Concat" => |_, known| known.shapes().map(|shape| cells(&shape)).sum(),
        "ConstantOfShape" => |_, known| cells(&known.numbers(0)),
        "Expand" => |_, known| broadcast([known.shape(0), known.numbers(1)]),
        "Tile" | "OneHot" | "Upsample" => {
            |_, known| cells(&known.shape(0)) * cells(&known.numbers(1))
        }
        "Resize" => resized,
        "Range" => range,
        "Pad" => padded,
        "Gather" => gathered,
        "GatherND" => gathered_by_positions,
        "MatMul" | "Gemm" => product,
        "Conv" | "ConvTranspose" | "MaxPool" | "AveragePool" => windowed,
        _ => return None,
    })
}

impl Known<'_, '_> {
    fn shape(&self, index: usize) -> Vec<f64> {
        let Some(Some(operand)) = self.0.0.get(index) else { return Vec::new() };
        as_floats(&operand.as_view().shape())
    }

    fn shapes(&self) -> impl Iterator<Item = Vec<f64>> {
        (0..self.0.0.len()).map(|index| self.shape(index))
    }

    fn numbers(&self, index: usize) -> Vec<f64> {
        match (self.0.floats(index), self.0.ints(index)) {
            (Ok(floats), _) => floats.iter().map(|&float| float.into()).collect(),
            (_, Ok(ints)) => ints.iter().map(|&int| int.into()).collect(),
            _ => Vec::new(),
        }
    }
}

fn as_floats(sizes: &[usize]) -> Vec<f64> {
    sizes.iter().map(|&size| size as f64).collect()
}

fn cells(shape: &[f64]) -> f64 {
    shape.iter().map(|side| side.abs()).product()
}

fn broadcast(shapes: impl IntoIterator<Item = Vec<f64>>) -> f64 {
    let mut longest = Vec::new();
    for shape in shapes {
        longest.resize(longest.len().max(shape.len()), 0.0_f64);
        for (longest, side) in longest.iter_mut().zip(shape.iter().rev()) {
            *longest = longest.max(side.abs());
        }
    }
    cells(&longest)
}

fn resized(_: &Node, known: &Known<'_, '_>) -> f64 {
    match known.numbers(3) {
        sizes if sizes.is_empty() => cells(&known.shape(0)) * cells(&known.numbers(2)),
        sizes => cells(&sizes),
    }
}

fn range(_: &Node, known: &Known<'_, '_>) -> f64 {
    let [start, end, stride] =
        [0, 1, 2].map(|index| known.numbers(index).first().copied().unwrap_or(1.0));
    (end - start) / stride
}

fn padded(node: &Node, known: &Known<'_, '_>) -> f64 {
    let amounts = node.sizes("pads").map_or_else(|| known.numbers(1), |pads| as_floats(&pads));
    let (starts, ends) = amounts.split_at(amounts.len() / 2);
    let mut shape = known.shape(0);
    let rank = shape.len() as f64;
    let listed_axes = known.numbers(3);
    for (index, (start, end)) in starts.iter().zip(ends).enumerate() {
        let axis = listed_axes.get(index).map_or(index, |axis| axis.rem_euclid(rank) as usize);
        if let Some(side) = shape.get_mut(axis) {
            *side += start.max(0.0) + end.max(0.0);
        }
    }
    cells(&shape)
}

fn gathered(node: &Node, known: &Known<'_, '_>) -> f64 {
    let mut shape = known.shape(0);
    let axis = node.int("axis").unwrap_or(0).checked_rem_euclid(shape.len() as i64);
    if let Some(axis) = axis {
        shape.remove(axis as usize);
    }
    cells(&shape) * cells(&known.shape(1))
}

fn gathered_by_positions(node: &Node, known: &Known<'_, '_>) -> f64 {
    let mut positions = known.shape(1);
    let depth = positions.pop().unwrap_or(0.0) as usize;
    let indexed_axes = depth.saturating_add(node.size("batch_dims").unwrap_or(0));
    cells(&positions) * cells(known.shape(0).get(indexed_axes..).unwrap_or_default())
}

/// The result is a broadcast of the factors, once each has 1 for the axis that is summed over.
fn product(node: &Node, known: &Known<'_, '_>) -> f64 {
    let mut left = known.shape(0);
    let mut right = node.sizes("weights").map_or_else(|| known.shape(1), |sides| as_floats(&sides));
    if node.flag("transA") {
        left.reverse();
    }
    if node.flag("transB") {
        right.reverse();
    }

    if let Some(width) = left.last_mut() {
        *width = 1.0;
    }
    if let [.., height, _] | [height] = &mut right[..] {
        *height = 1.0;
    }
    broadcast([left, right])
}

fn windowed(node: &Node, known: &Known<'_, '_>) -> f64 {
    let (input, weights) = (known.shape(0), known.shape(1));
    let [batch, channels, sides @ ..] = &input[..] else { return 0.0 };
    let setting = |name, index: usize, default: f64| {
        node.sizes(name)
            .and_then(|sizes| sizes.get(index).copied())
            .map_or(default, |size| size as f64)
    };
    let weight_side = |axis: usize| weights.get(axis).copied();

    let is_transposed = node.text("guarded") == Some("ConvTranspose");
    let mut result = if is_transposed {
        batch * weight_side(1).unwrap_or(1.0) * node.size("group").unwrap_or(1) as f64
    } else {
        batch * weight_side(0).unwrap_or(*channels)
    };
    for (axis, side) in sides.iter().enumerate() {
        let stride = setting("strides", axis, 1.0).max(1.0);
        result *= if is_transposed {
            let extent = weight_side(axis + 2).unwrap_or(1.0) * setting("dilations", axis, 1.0);
            side * stride + extent + setting("output_padding", axis, 0.0)
        } else {
            let padding = setting("pads", axis, 0.0) + setting("pads", axis + sides.len(), 0.0);
            ((side + padding) / stride).ceil()
        };
    }
    result
}

#[cfg(test)]
mod tests {
    use nd_core::ndarray::ArrayD;
    use nd_core::{Code, Limit, Limits};

    use super::add_guards;
    use crate::engine::{Plan, Threads};
    use crate::graph::{Graph, Value};

    type Formula = for<'g> fn(Value<'g>) -> Value<'g>;

    /// The input is a column of 30 zeros.
    fn run_within(bytes: u64, formula: Formula) -> Result<(), Code> {
        let graph = Graph::default();
        graph.output("y", formula(graph.input("x", Vec::new())), Vec::new());
        let mut graph = graph.finish(String::new());
        add_guards(&mut graph, &Limits::default().with(Limit::Activations, bytes));

        let column = ArrayD::<f32>::zeros(vec![30, 1]);
        let results =
            Plan::new(graph).unwrap().run_typed(&[(&column).into()], &Threads::at_most(None));
        results.map(drop).map_err(|error| error.code())
    }

    #[test]
    fn a_result_of_900_floats_needs_their_bytes() {
        let formulas: [Formula; 9] = [
            |x| x + x.transpose(&[1, 0]),
            |x| x.matmul(x.transpose(&[1, 0])),
            |x| x.matmul(x.graph.weight("w", &ArrayD::zeros(vec![1, 30]).view())),
            |x| x.binary("Tile", x.graph.ints(&[3, 10])),
            |x| x.binary("Expand", x.graph.ints(&[30])),
            |x| x.pad(&[[0, 0], [9, 20]], 0.0),
            |x| x.gather(1, x.graph.ints(&[0; 30])),
            |x| x.graph.concat(1, &[x; 30]),
            |x| x.graph.call("Range", &[0, 1800, 2].map(|int| x.graph.int(int))).value(),
        ];
        for (index, formula) in formulas.into_iter().enumerate() {
            assert_eq!(run_within(3600, formula), Ok(()), "{index}");
            assert_eq!(run_within(3599, formula), Err(Code::Limit), "{index}");
        }
    }
}
