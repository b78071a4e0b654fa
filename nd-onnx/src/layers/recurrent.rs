//! LSTMs and simple RNNs.
//!
//! ONNX's own operators serve the usual case. Other activations, which some engines silently
//! ignore, are spelt out in a loop. So are masks, which reset the state in DL4J, unless the graph
//! is for our engine.

use nd_core::Result;
use nd_core::ndarray::{ArrayD, ArrayViewD, Axis, concatenate};
use nd_model_io::internal::network::layers::recurrent::{Cell, Recurrent};
use nd_model_io::internal::network::{Activation, Dims};

use super::activation::activate;
use super::layer::{Flow, Layer, Mask, Target};
use super::normalization::standardize_rows;
use super::steps::{batch_first, time_first, zeros};
use crate::graph::{Looped, Value};

/// DL4J's blocks are candidate, forget, output, input; ONNX's run the other way.
const GATES: [usize; 4] = [3, 2, 1, 0];
/// DL4J's peepholes are forget, output, input; ONNX's too run the other way.
const PEEPHOLES: [usize; 3] = [2, 1, 0];

/// Where ONNX's operators take these operands.
const STATE_OPERAND: usize = 5;
const PEEPHOLE_OPERAND: usize = 7;
/// Only our engine takes this one.
const MASK_OPERAND: usize = 8;

/// `output` is the shape of the result.
pub(super) fn recurrent<'g>(
    layer: &Layer<'g, '_>,
    settings: &Recurrent,
    output: Dims,
) -> Result<Flow<'g>> {
    let x = time_first(layer.x(), settings.channels);
    let mask = layer.mask_of(0).map(Mask::time_first);
    let pass = |suffix| Pass { layer, settings, suffix };
    let mut looped;
    if settings.cell == Cell::GravesBidirectional {
        let backward = pass("B").run(x.reverse(0), mask.map(|mask| mask.reverse(0)))?;
        looped = pass("F").run(x, mask)?;
        looped.steps = looped.steps + backward.steps.reverse(0);
    } else {
        looped = pass("").run(x, mask)?;
    }

    let y = layer.result(batch_first(looped.steps, settings.channels), output);
    Ok(Flow { state: looped.states, ..y })
}

/// One direction of a layer.
struct Pass<'a, 'g> {
    layer: &'a Layer<'g, 'a>,
    settings: &'a Recurrent,
    suffix: &'a str,
}

impl<'g> Pass<'_, 'g> {
    fn run(&self, x: Value<'g>, mask: Option<Value<'g>>) -> Result<Looped<'g>> {
        let has_operator = mask.is_none() || self.layer.scope.target != Target::AnyEngine;
        let is_usual = has_operator && self.settings.activation == Activation::Tanh;
        let with_mask = |inputs| [inputs].into_iter().chain(mask).collect::<Vec<_>>();
        match self.settings.cell {
            Cell::Simple { has_layer_norm: false } if is_usual => self.native("RNN", x, mask, &[0]),
            Cell::Simple { has_layer_norm } => {
                let projected = x.matmul(self.weight("W")?);
                self.simple_loop(&with_mask(projected), has_layer_norm)
            }
            _ if is_usual && self.settings.gate == Activation::Sigmoid => {
                self.native("LSTM", x, mask, &GATES)
            }
            _ => {
                let projected = x.matmul(self.weight("W")?) + self.weight("b")?;
                self.lstm_loop(&with_mask(projected))
            }
        }
    }

    /// The state to go on from; empty unless the layer goes step by step.
    fn state(&self) -> &[Value<'g>] {
        &self.layer.inputs[0].state
    }

    /// What a loop over this sequence starts from.
    fn start<const N: usize>(&self, sequence: Value<'g>) -> [Value<'g>; N] {
        self.state().try_into().unwrap_or_else(|_| [zeros(sequence, self.settings.outputs); N])
    }

    fn activate(&self, x: Value<'g>) -> Value<'g> {
        activate(&self.settings.activation, x)
    }

    fn weight(&self, key: &str) -> Result<Value<'g>> {
        self.layer.weight(&format!("{key}{}", self.suffix))
    }

    fn constant(&self, key: &str, values: &ArrayViewD<'_, f32>) -> Value<'g> {
        self.layer.constant(&format!("{key}{}", self.suffix), values)
    }

    /// Some blocks of a parameter's last axis, in the given order.
    fn blocks(&self, key: &str, blocks: &[usize]) -> Result<ArrayD<f32>> {
        let values = self.layer.param(&format!("{key}{}", self.suffix))?;
        let size = self.settings.outputs;
        let axis = Axis(values.ndim() - 1);
        let block =
            |&block: &usize| values.slice_axis(axis, (block * size..(block + 1) * size).into());
        Ok(concatenate(axis, &blocks.iter().map(block).collect::<Vec<_>>())?)
    }

    /// The last three columns of the recurrent weights, as rows, if this is a Graves layer.
    fn peepholes(&self) -> Result<Option<ArrayD<f32>>> {
        let weights = self.layer.param(&format!("RW{}", self.suffix))?;
        let is_graves = matches!(self.settings.cell, Cell::Graves | Cell::GravesBidirectional);
        Ok(is_graves.then(|| weights.slice_axis(Axis(1), (-3..).into()).t().to_owned()))
    }

    fn native(
        &self,
        operator: &str,
        x: Value<'g>,
        mask: Option<Value<'g>>,
        gates: &[usize],
    ) -> Result<Looped<'g>> {
        let one_way =
            |key, values: ArrayViewD<'_, f32>| self.constant(key, &values.insert_axis(Axis(0)));
        let bias = self.blocks("b", gates)?;
        let bias = concatenate(Axis(0), &[bias.view(), ArrayD::zeros(bias.shape()).view()])?;
        let mut inputs = vec![
            x,
            one_way("W", self.blocks("W", gates)?.t()),
            one_way("RW", self.blocks("RW", gates)?.t()),
            one_way("b", bias.view()),
        ];
        let mut add = |position: usize, operand| {
            inputs.resize(position, x.graph.absent());
            inputs.push(operand);
        };
        for (index, state) in self.state().iter().enumerate() {
            add(STATE_OPERAND + index, state.unsqueeze(&[0]));
        }
        if let Some(peepholes) = self.peepholes()? {
            let ordered = peepholes.select(Axis(0), &PEEPHOLES);
            add(PEEPHOLE_OPERAND, one_way("P", ordered.flatten().into_dyn().view()));
        }
        if let Some(mask) = mask {
            add(MASK_OPERAND, mask);
        }

        let call = x.graph.call(operator, &inputs).with("hidden_size", self.settings.outputs);
        let results = call.outputs(1 + self.state().len());
        let steps = results[0].squeeze(&[1]);
        Ok(Looped { steps, states: results[1..].iter().map(|state| state.squeeze(&[0])).collect() })
    }

    fn simple_loop(&self, sequences: &[Value<'g>], has_layer_norm: bool) -> Result<Looped<'g>> {
        let recurrent = self.weight("RW")?;
        let bias = self.weight("b")?;
        let gain = |half| {
            has_layer_norm
                .then(|| self.blocks("g", &[half]).map(|gain| self.constant("g", &gain.view())))
        };
        let gains = [gain(0).transpose()?, gain(1).transpose()?];
        let norm = |x, half: usize| gains[half].map_or(x, |gain| standardize_rows(x) * gain);

        let start = self.start(sequences[0]);
        Ok(self.layer.graph().scan_to_states(start, sequences, |[h], step| {
            let z = norm(step[0], 0) + bias + norm(h.matmul(recurrent), 1);
            masked([self.activate(z)], step)
        }))
    }

    fn lstm_loop(&self, sequences: &[Value<'g>]) -> Result<Looped<'g>> {
        let recurrent = self.constant("RW", &self.blocks("RW", &[0, 1, 2, 3])?.view());
        let peepholes = self
            .peepholes()?
            .map(|rows| rows.outer_iter().map(|row| self.constant("P", &row)).collect::<Vec<_>>());
        let gate = |z: Value<'g>, index: usize, cell: Value<'g>| {
            let peephole = peepholes.as_ref().map(|rows| rows[index] * cell);
            activate(&self.settings.gate, z.plus(peephole))
        };

        let start = self.start(sequences[0]);
        Ok(self.layer.graph().scan_to_states(start, sequences, |[h, c], step| {
            let z = (step[0] + h.matmul(recurrent)).split(1, 4);
            let kept = gate(z[1], 0, c) * c;
            let added = gate(z[3], 2, c) * self.activate(z[0]);
            let c = kept + added;
            let h = gate(z[2], 1, c) * self.activate(c);
            masked([h, c], step)
        }))
    }
}

/// A step's mask, if there is one, follows its inputs.
fn masked<'g, const N: usize>(states: [Value<'g>; N], step: &[Value<'g>]) -> [Value<'g>; N] {
    states.map(|state| step.get(1).map_or(state, |&mask| state * mask))
}
