//! `LSTM`, with peepholes or without, and `RNN`: forward in time, with the default activations.
//!
//! Beyond ONNX, a ninth operand may be a mask of `[T, N, 1]`, by which each new state is multiplied.

use nd_core::Result;
use rten::Value;
use rten_simd::SimdUnaryOp;
use rten_tensor::prelude::*;
use rten_tensor::{Tensor, TensorView};
use rten_vecmath::{Sigmoid, Tanh};

use super::product::Affine;
use crate::engine::constants::Constants;
use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands, sides};
use crate::engine::threads::Threads;
use crate::proto::Node;

/// The inputs of about this many rows are projected in one product, which then stays in the cache.
const PROJECTED_ROWS: usize = 192;

struct Recurrent {
    cell: Cell,
    input: Affine,
    feedback: Affine,
}

enum Cell {
    Simple,
    Lstm,
    /// With the peepholes of the input, output and forget gates.
    Graves(Vec<f32>),
}

/// Gives `None` for any other form of these operators.
pub(super) fn bind(node: &Node, constants: &Constants) -> Result<Option<Binding>> {
    let operand = |index: usize| node.input.get(index).cloned().unwrap_or_default();
    let [sequences, input, recurrent, bias, lengths, hidden, memory, peepholes, mask] =
        std::array::from_fn(operand);
    let are_constant = [&input, &recurrent, &bias, &peepholes]
        .iter()
        .all(|name| name.is_empty() || constants.get(name).is_some());
    if !node.has_only(&["hidden_size"]) || !lengths.is_empty() || !are_constant {
        return Ok(None);
    }

    let cell = match constants.floats(&peepholes) {
        _ if node.op_type == "RNN" => Cell::Simple,
        Some(peepholes) => Cell::Graves(peepholes.into_data()),
        None => Cell::Lstm,
    };
    // ONNX has one bias for the input and one for the state.
    let bias = constants.floats(&bias).map(|bias| {
        let halves = bias.into_data();
        let (for_input, for_state) = halves.split_at(halves.len() / 2);
        for_input.iter().zip(for_state).map(|(a, b)| a + b).collect()
    });

    let input = affine(constants, &input, bias)?;
    let feedback = affine(constants, &recurrent, None)?;
    let size = feedback.inputs();
    let gates = if matches!(cell, Cell::Simple) { size } else { 4 * size };
    let has_odd_peepholes = matches!(&cell, Cell::Graves(weights) if weights.len() != 3 * size);
    if input.outputs() != gates || feedback.outputs() != gates || has_odd_peepholes {
        return Err(failure("its weights do not fit each other"));
    }
    Ok(Some(Binding::new(Recurrent { cell, input, feedback }, &[sequences, hidden, memory, mask])))
}

/// From weights of `[1, gates, inputs]`.
fn affine(constants: &Constants, name: &str, bias: Option<Vec<f32>>) -> Result<Affine> {
    let weights = constants.floats(name).filter(|weights| !weights.is_empty());
    let weights = weights.ok_or_else(|| failure("it has no weights"))?;
    sides::<3>(weights.shape())?;
    Affine::new(constants, name, weights.nd_view::<3>().slice(0).transposed(), bias)
}

impl Kernel for Recurrent {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let sequences = operands.floats(0)?;
        let [steps, batch, features] = sides(sequences.shape())?;
        if batch == 0 || features != self.input.inputs() {
            return Err(failure(format!("its weights do not fit {:?}", sequences.shape())));
        }
        let size = self.feedback.inputs();
        let width = self.feedback.outputs();
        let mut hidden = initial_state(operands.optional_floats(1)?, [1, batch, size])?;
        let mut memory = initial_state(operands.optional_floats(2)?, [1, batch, size])?;

        let mask = operands.optional_floats(3)?;
        if mask.as_ref().is_some_and(|mask| mask.shape() != [steps, batch, 1]) {
            return Err(failure(format!("its mask does not fit {:?}", sequences.shape())));
        }
        let mask = mask.map(|mask| mask.to_vec()).unwrap_or_default();
        let mut weights_of_states = mask.into_iter();

        let mut outputs = Vec::with_capacity(steps * batch * size);
        let mut projected = Vec::new();
        let rows_at_once = PROJECTED_ROWS.next_multiple_of(batch);
        for rows in sequences.to_slice().chunks(rows_at_once * features) {
            projected.resize(rows.len() / features * width, 0.0);
            self.input.write(rows, &mut projected)?;

            for gates in projected.chunks_exact_mut(batch * width) {
                self.feedback.add(&hidden, gates)?;
                let states = hidden.chunks_exact_mut(size).zip(memory.chunks_exact_mut(size));
                for (gates, (hidden, memory)) in gates.chunks_exact_mut(width).zip(states) {
                    self.cell.advance(gates, hidden, memory);
                    if let Some(weight) = weights_of_states.next().filter(|&weight| weight != 1.0) {
                        for value in hidden.iter_mut().chain(memory) {
                            *value *= weight;
                        }
                    }
                }
                outputs.extend_from_slice(&hidden);
            }
        }

        Ok(vec![
            Tensor::from_data(&[steps, 1, batch, size], outputs).into(),
            Tensor::from_data(&[1, batch, size], hidden).into(),
            Tensor::from_data(&[1, batch, size], memory).into(),
        ])
    }
}

fn initial_state(given: Option<TensorView<'_>>, shape: [usize; 3]) -> Result<Vec<f32>> {
    match given {
        None => Ok(vec![0.0; shape.iter().product()]),
        Some(state) if state.shape() == shape => Ok(state.to_vec()),
        Some(state) => Err(failure(format!("its state is {:?}, not {shape:?}", state.shape()))),
    }
}

impl Cell {
    /// One step of one example, from the sums that enter its gates.
    fn advance(&self, gates: &mut [f32], hidden: &mut [f32], memory: &mut [f32]) {
        if matches!(self, Self::Simple) {
            Tanh {}.map_mut(gates);
            hidden.copy_from_slice(gates);
            return;
        }

        let size = hidden.len();
        let (input, rest) = gates.split_at_mut(size);
        let (output, rest) = rest.split_at_mut(size);
        let (forget, candidate) = rest.split_at_mut(size);

        self.open_gate(input, 0, memory);
        self.open_gate(forget, 2, memory);
        Tanh {}.map_mut(candidate);
        multiply(memory, forget);
        add_products(memory, input, candidate);

        // Unlike the others, this gate looks at the new memory.
        self.open_gate(output, 1, memory);
        hidden.copy_from_slice(memory);
        Tanh {}.map_mut(hidden);
        multiply(hidden, output);
    }

    fn open_gate(&self, gate: &mut [f32], index: usize, memory: &[f32]) {
        if let Self::Graves(peepholes) = self {
            add_products(gate, &peepholes[index * memory.len()..], memory);
        }
        Sigmoid {}.map_mut(gate);
    }
}

fn multiply(values: &mut [f32], factors: &[f32]) {
    for (value, factor) in values.iter_mut().zip(factors) {
        *value *= factor;
    }
}

fn add_products(sums: &mut [f32], left: &[f32], right: &[f32]) {
    for (sum, (left, right)) in sums.iter_mut().zip(left.iter().zip(right)) {
        *sum += left * right;
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{assert_close, run, varied, weight};

    /// rten runs the node if its weights are operands. The sequence needs several projections.
    #[test]
    fn an_lstm_with_a_state_agrees_with_that_of_rten() {
        let [input, recurrent, bias] = [varied(&[1, 12, 2]), varied(&[1, 12, 3]), varied(&[1, 24])];
        for output in 0..3 {
            let [ours, theirs] = [true, false].map(|is_constant| {
                run(
                    [varied(&[100, 5, 2]), varied(&[1, 5, 3]), input.clone()],
                    |[x, state, given]| {
                        let graph = x.graph;
                        let input = if is_constant { weight(graph, &input) } else { given };
                        let [recurrent, bias] =
                            [&recurrent, &bias].map(|values| weight(graph, values));
                        let operands =
                            [x, input, recurrent, bias, graph.absent(), state, state * 2.0];
                        graph.call("LSTM", &operands).with("hidden_size", 3_usize).outputs(3)
                            [output]
                    },
                )
            });
            assert_close(&ours, &theirs);
        }
    }
}
