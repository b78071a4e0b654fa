//! `lstmLayer`: an LSTM over whole sequences, in one direction or both.
//!
//! ONNX's own operator serves the usual case. Anything else is spelt out in a loop.

use nd_core::Result;
use nd_model_io::internal::network::Activation;

use super::Family;
use super::Lowering::Several;
use crate::graph::{Looped, Value};
use crate::layers::activate;
use crate::proto;
use crate::samediff::side::{Shape, Side};
use crate::samediff::step::{self, Step, invalid, out_of_range, unsupported};
use crate::samediff::tensor::Tensor;

pub(super) const OPS: Family = &[("lstmLayer", Several(lstm_layer))];

/// ND4J's blocks are input, forget, candidate, output. ONNX has input, output, forget, candidate.
const GATES: [usize; 4] = [0, 3, 1, 2];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forward,
    Backward,
    /// The rest go both ways, and differ in how they join the two sequences.
    Summed,
    Concatenated,
    Stacked,
}

/// The weights and the first state of one direction.
struct Parameters<'g> {
    input: Value<'g>,
    recurrent: Value<'g>,
    bias: Option<Value<'g>>,
    hidden: Option<Value<'g>>,
    memory: Option<Value<'g>>,
    /// Those of the input, forget and output gates.
    peepholes: Option<Value<'g>>,
}

struct Lstm<'s, 'g> {
    step: &'s Step<'g>,
    /// `[time, batch, features]`
    x: Tensor<'g>,
    size: usize,
    direction: Direction,
    gate: Activation,
    candidate: Activation,
    output: Activation,
    /// The memory is kept within this, unless it is 0.
    clip: f64,
}

/// The optional inputs, in their order. A boolean argument says of each whether it is there.
#[derive(Clone, Copy)]
enum Optional {
    Bias,
    Lengths,
    Hidden,
    Memory,
    Peepholes,
}

/// The three booleans after those say whether it gives the sequence, the last output and the last memory.
const FIRST_RESULT_FLAG: usize = 5;

fn lstm_layer<'g>(step: &Step<'g>) -> Result<Vec<Tensor<'g>>> {
    // The orders of axes that put the time first, and that undo it.
    let (there, back) = match step.integer(0)? {
        0 | 3 => ([0, 1, 2], [0, 1, 2]),
        1 => ([1, 0, 2], [1, 0, 2]),
        2 => ([2, 0, 1], [1, 2, 0]),
        format => return Err(out_of_range(format, "a format of sequences")),
    };
    let lstm = Lstm::new(step, step.transposed(0, &there)?)?;
    let [mut sequence, hidden, memory] = lstm.run()?;
    if sequence.rank() == back.len() {
        sequence = sequence.transposed(&back);
    }

    let results = [sequence, hidden, memory].into_iter().zip(FIRST_RESULT_FLAG..);
    Ok(results
        .filter(|&(_, flag)| step.boolean(flag) == Some(true))
        .map(|(result, _)| result)
        .collect())
}

fn activation(code: i64) -> Result<Activation> {
    match code {
        0 => Ok(Activation::Tanh),
        1 => Ok(Activation::Relu { max: None, threshold: 0.0, slope: 0.0 }),
        2 => Ok(Activation::Sigmoid),
        7 => Ok(Activation::HardSigmoid),
        9 => Ok(Activation::SoftSign),
        10 => Ok(Activation::SoftPlus),
        3..=6 | 8 => Err(unsupported("its activation has parameters, which DL4J cannot set")),
        _ => Err(out_of_range(code, "an activation")),
    }
}

impl<'s, 'g> Lstm<'s, 'g> {
    fn new(step: &'s Step<'g>, x: Tensor<'g>) -> Result<Self> {
        use Direction::{Backward, Concatenated, Forward, Stacked, Summed};
        let mode = step.integer(1)?;
        let directions = [Forward, Backward, Summed, Concatenated, Stacked];
        let direction = usize::try_from(mode).ok().and_then(|mode| directions.get(mode));
        if step.boolean(FIRST_RESULT_FLAG + 2).is_none() {
            return Err(invalid("it lacks some of its boolean arguments"));
        }
        step.works_along(x.shape[0]);

        let recurrent = step.input(2)?;
        let size = step.fixed(recurrent.shape[step::axis(-2, recurrent.rank())?])?;
        Ok(Self {
            step,
            x,
            size: step::size(size as i64, 1, "a number of cells")?,
            direction: *direction.ok_or_else(|| out_of_range(mode, "a direction"))?,
            gate: activation(step.integer(2)?)?,
            candidate: activation(step.integer(3)?)?,
            output: activation(step.integer(4)?)?,
            clip: step.float(0)?,
        })
    }

    fn is_two_way(&self) -> bool {
        !matches!(self.direction, Direction::Forward | Direction::Backward)
    }

    fn optional(&self, which: Optional) -> Result<Option<&Tensor<'g>>> {
        let is_given = |flag: usize| self.step.boolean(flag) == Some(true);
        let index = 3 + (0..which as usize).filter(|&flag| is_given(flag)).count();
        is_given(which as usize).then(|| self.step.input(index)).transpose()
    }

    /// A layer that goes both ways has those of `way` 0 and 1 along a further first axis.
    fn parameters(&self, way: i64) -> Result<Parameters<'g>> {
        let part = |tensor: &Tensor<'g>, shape: &[Side]| -> Result<Value<'g>> {
            if !self.is_two_way() {
                self.step.agree_all(&tensor.shape, shape)?;
                return Ok(tensor.floats());
            }
            self.step.agree_all(&tensor.shape, &[&[Side::Fixed(2)], shape].concat())?;
            Ok(tensor.floats().gather(0, self.step.graph().int(way)))
        };
        let optional = |which, shape: &[Side]| {
            self.optional(which)?.map(|tensor| part(tensor, shape)).transpose()
        };

        let [size, peepholes, gates] = [1, 3, 4].map(|blocks| Side::Fixed(blocks * self.size));
        let state = [self.x.shape[1], size];
        self.step.works_along(self.x.shape[2]);
        Ok(Parameters {
            input: part(self.step.input(1)?, &[self.x.shape[2], gates])?,
            recurrent: part(self.step.input(2)?, &[size, gates])?,
            bias: optional(Optional::Bias, &[gates])?,
            hidden: optional(Optional::Hidden, &state)?,
            memory: optional(Optional::Memory, &state)?,
            peepholes: optional(Optional::Peepholes, &[peepholes])?,
        })
    }

    /// `[time, batch, 1]`, with 1 for each of a sequence's first steps that its length covers.
    fn mask(&self) -> Result<Option<Value<'g>>> {
        let Some(lengths) = self.optional(Optional::Lengths)? else { return Ok(None) };
        self.step.agree_all(&lengths.shape, &[self.x.shape[1]])?;
        let graph = self.step.graph();
        let steps = self.x.value.side(0).squeeze(&[0]);
        let times = graph.call("Range", &[graph.int(0), steps, graph.int(1)]).value();
        let counts = times.reshape(&[-1, 1, 1]).binary("Less", lengths.ints().reshape(&[-1, 1]));
        Ok(Some(counts.cast(proto::FLOAT)))
    }

    /// Gives the sequence with the time first, the last output and the last memory.
    fn run(&self) -> Result<[Tensor<'g>; 3]> {
        let graph = self.step.graph();
        let x = self.x.floats();
        let mask = self.mask()?;
        let backward = |way, mask| -> Result<Looped<'g>> {
            let looped = self.pass(x.reverse(0), &self.parameters(way)?, mask);
            Ok(Looped { steps: looped.steps.reverse(0), ..looped })
        };

        // Alone, the backward pass takes a short sequence from the last steps.
        let first = match self.direction {
            Direction::Backward => backward(0, mask)?,
            _ => self.pass(x, &self.parameters(0)?, mask),
        };
        let [time, batch, size] = [self.x.shape[0], self.x.shape[1], Side::Fixed(self.size)];
        if !self.is_two_way() {
            let state = |index: usize| Tensor::of_floats(first.states[index], vec![batch, size]);
            return Ok([
                Tensor::of_floats(first.steps, vec![time, batch, size]),
                state(0),
                state(1),
            ]);
        }

        let second = backward(1, mask.map(|mask| mask.reverse(0)))?;
        let two = Side::Fixed(2);
        let stack = |axis, pair: [Value<'g>; 2]| {
            graph.concat(axis, &pair.map(|way| way.unsqueeze(&[axis])))
        };
        let both = [first.steps, second.steps];
        let (sequence, shape): (_, Shape) = match self.direction {
            Direction::Summed => (both[0] + both[1], vec![time, batch, size]),
            Direction::Concatenated => (graph.concat(2, &both), vec![time, batch, size.times(two)]),
            _ => (stack(1, both), vec![time, two, batch, size]),
        };
        let state = |index: usize| {
            Tensor::of_floats(
                stack(0, [first.states[index], second.states[index]]),
                vec![two, batch, size],
            )
        };
        Ok([Tensor::of_floats(sequence, shape), state(0), state(1)])
    }

    fn pass(
        &self,
        x: Value<'g>,
        parameters: &Parameters<'g>,
        mask: Option<Value<'g>>,
    ) -> Looped<'g> {
        let graph = x.graph;
        let zeros =
            graph.filled(graph.concat(0, &[x.side(1), graph.ints(&[self.size as i64])]), 0.0);
        let start = [parameters.hidden, parameters.memory].map(|given| given.unwrap_or(zeros));

        let has_usual_activations = self.gate == Activation::Sigmoid
            && self.candidate == Activation::Tanh
            && self.output == Activation::Tanh;
        if has_usual_activations
            && self.clip == 0.0
            && parameters.peepholes.is_none()
            && mask.is_none()
        {
            return self.native(x, parameters, start);
        }

        let looped = self.spelt_out(x, parameters, start, mask);
        let Some(mask) = mask else { return looped };
        // ND4J gives zeros at the steps that do not count, and for the state of an empty sequence.
        let has_steps = mask.max(&[0]).squeeze(&[0]);
        let states = looped.states.iter().map(|&state| state * has_steps).collect();
        Looped { steps: looped.steps * mask, states }
    }

    fn native(
        &self,
        x: Value<'g>,
        parameters: &Parameters<'g>,
        start: [Value<'g>; 2],
    ) -> Looped<'g> {
        let graph = x.graph;
        let in_onnx_order = |blocks: Value<'g>| {
            let blocks = blocks.split(0, GATES.len());
            graph.concat(0, &GATES.map(|gate| blocks[gate])).unsqueeze(&[0])
        };
        let [input, recurrent] = [parameters.input, parameters.recurrent]
            .map(|weights| in_onnx_order(weights.transpose(&[1, 0])));
        // ONNX has a second bias, for the state.
        let second_bias = [[0, 0], [0, 4 * self.size as i64]];
        let bias = parameters
            .bias
            .map_or(graph.absent(), |bias| in_onnx_order(bias).pad(&second_bias, 0.0));
        let [hidden, memory] = start.map(|state| state.unsqueeze(&[0]));

        let call = graph.call("LSTM", &[x, input, recurrent, bias, graph.absent(), hidden, memory]);
        let results = call.with("hidden_size", self.size).outputs(3);
        let states = results[1..].iter().map(|state| state.squeeze(&[0])).collect();
        Looped { steps: results[0].squeeze(&[1]), states }
    }

    fn spelt_out(
        &self,
        x: Value<'g>,
        parameters: &Parameters<'g>,
        start: [Value<'g>; 2],
        mask: Option<Value<'g>>,
    ) -> Looped<'g> {
        let peepholes = parameters.peepholes.map(|weights| weights.split(0, 3));
        let gate = |sum: Value<'g>, index: usize, memory: Value<'g>| {
            activate(
                &self.gate,
                sum.plus(peepholes.as_ref().map(|weights| weights[index] * memory)),
            )
        };
        let projected = x.matmul(parameters.input).plus(parameters.bias);
        let sequences: Vec<_> = [projected].into_iter().chain(mask).collect();

        x.graph.scan_to_states(start, &sequences, |[hidden, memory], step| {
            let sums = (step[0] + hidden.matmul(parameters.recurrent)).split(1, 4);
            let kept = gate(sums[1], 1, memory) * memory;
            let mut new_memory =
                kept + gate(sums[0], 0, memory) * activate(&self.candidate, sums[2]);
            if self.clip != 0.0 {
                new_memory = new_memory.clip(-self.clip, self.clip);
            }
            let new_hidden = gate(sums[3], 2, new_memory) * activate(&self.output, new_memory);

            match step.get(1).map(|mask| mask.hides()) {
                Some(is_skipped) => {
                    [is_skipped.select(hidden, new_hidden), is_skipped.select(memory, new_memory)]
                }
                None => [new_hidden, new_memory],
            }
        })
    }
}
