//! `Scan`, which runs a graph for each step along the first axis of its sequences.

use nd_core::Result;
use rten::{Value, ValueOrView};
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use crate::engine::Plan;
use crate::engine::constants::Constants;
use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::{Node, ValueInfo};

/// The operands are the states, the sequences, and what the body reads from the graph around it.
struct Scan {
    body: Plan,
    states: usize,
    sequences: usize,
    /// How many of the body's results, which follow its states, are collected from every step.
    collected: usize,
}

pub(super) fn bind(node: &Node, constants: &Constants) -> Result<Binding> {
    let sequences = node.size("num_scan_inputs").unwrap_or(0);
    let is_plain = node.has_only(&["body", "num_scan_inputs"]);
    let body = node.body().filter(|_| is_plain && (1..=node.input.len()).contains(&sequences));
    let body = body.ok_or_else(|| failure("it does not go forward along first axes"))?;
    let states = node.input.len() - sequences;
    let collected = body.output.len().saturating_sub(states);

    let mut closed = body.clone();
    let mut reads = node.input.clone();
    for name in body.captures() {
        if let Some(constant) = constants.get(name) {
            closed.initializer.push(constant.clone());
        } else {
            closed.input.push(ValueInfo::floats(name.to_owned(), None));
            reads.push(name.to_owned());
        }
    }
    let body = Plan::sharing(closed, constants.shared.clone())?;
    Ok(Binding::new(Scan { body, states, sequences, collected }, &reads))
}

impl Kernel for Scan {
    fn run(&self, mut operands: Operands<'_>, threads: &Threads) -> Result<Vec<Value>> {
        let states = (0..self.states).map(|index| operands.take_floats(index).map(Value::from));
        let mut states = states.collect::<Result<Vec<_>>>()?;
        let first_capture = self.states + self.sequences;
        let sequences = (self.states..first_capture).map(|index| operands.floats(index));
        let sequences = sequences.collect::<Result<Vec<_>>>()?;
        let captures = &operands.0[first_capture..];

        let steps = sequences[0].shape().first().copied().unwrap_or(0);
        if steps == 0 || sequences.iter().any(|sequence| sequence.shape().first() != Some(&steps)) {
            return Err(failure("its sequences are empty, or differ in length"));
        }

        let mut stacks = vec![Stack::default(); self.collected];
        for step in 0..steps {
            let mut inputs: Vec<ValueOrView<'_>> = states.into_iter().map(Into::into).collect();
            inputs.extend(sequences.iter().map(|sequence| sequence.index_axis(0, step).into()));
            inputs.extend(captures.iter().flatten().map(|capture| capture.as_view().into()));

            states = self.body.run(inputs, threads)?;
            for (stack, result) in stacks.iter_mut().zip(states.split_off(self.states)) {
                stack.push(&result.try_into().map_err(failure)?);
            }
        }

        for stack in stacks {
            states.push(stack.into_value(steps)?);
        }
        Ok(states)
    }
}

/// One result of every step so far.
#[derive(Clone, Default)]
struct Stack {
    step_shape: Vec<usize>,
    values: Vec<f32>,
}

impl Stack {
    fn push(&mut self, result: &Tensor) {
        result.shape().clone_into(&mut self.step_shape);
        self.values.extend_from_slice(&result.to_slice());
    }

    fn into_value(self, steps: usize) -> Result<Value> {
        let shape = [&[steps], self.step_shape.as_slice()].concat();
        Value::from_shape(shape, self.values).map_err(failure)
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, tensor};

    #[test]
    fn the_body_reads_tensors_and_constants_from_outside() {
        let result =
            run([tensor(&[3, 1], &[1.0, 2.0, 3.0]), tensor(&[1], &[10.0])], |[x, start]| {
                let half = x.graph.scalar(0.5);
                x.graph.scan([start], &[x], |[sum], step| [sum * half + step[0] * start])
            });
        assert_eq!(result, tensor(&[3, 1], &[15.0, 27.5, 43.75]));
    }
}
