//! LSTMs and simple RNNs. Each direction is a layer here; two are joined later, where they can be.

use nd_core::Result;
use nd_core::ndarray::{ArrayD, ArrayViewD, Axis, concatenate};
use nd_model_io::internal::network::layers::recurrent::{Cell, Recurrent};
use nd_model_io::internal::network::layers::vertices::Merge;
use nd_model_io::internal::network::{Activation, Channels, Op};

use super::selection::{last_step, reverse};
use crate::import::call::{Call, Value};
use crate::import::constant::{Constant, Weights};
use crate::import::drafts::{Drafts, Order};
use crate::import::fault::{misfit, refusal};
use crate::import::signal::{Extent, Signal, side};

/// DL4J's blocks are candidate, forget, output, input. These are their places elsewhere.
const ONNX_GATES: [usize; 4] = [3, 2, 1, 0];
const PYTORCH_GATES: [usize; 4] = [2, 1, 3, 0];
/// DL4J's peepholes are forget, output, input; ONNX's run the other way.
const ONNX_PEEPHOLES: [usize; 3] = [2, 1, 0];

/// One direction of a layer, with its weights as DL4J has them.
struct Pass {
    cell: Cell,
    activation: Activation,
    size: usize,
    is_reversed: bool,
    input: Weights,
    feedback: Weights,
    bias: Option<Weights>,
}

/// Both have the axes of time, the batch and the features.
struct States {
    all: Signal,
    last: Signal,
}

pub(super) fn layer(call: &mut Call<'_>) -> Result<Vec<Value>> {
    let reversals: &[bool] = match call.node.text("direction").unwrap_or("forward") {
        "forward" => &[false],
        "reverse" => &[true],
        "bidirectional" => &[false, true],
        direction => return Err(misfit(format!("{direction:?} is no direction"))),
    };
    if call.value(4).is_ok() {
        return Err(refusal("has a length for each sequence, where DL4J takes masks"));
    }
    if call.node.float("clip").is_some() || call.node.flag("input_forget") {
        return Err(refusal("clips or couples its gates"));
    }
    require_zero_states(call)?;
    let x = sequences(call)?;

    let mut passes = Vec::new();
    for (direction, &is_reversed) in reversals.iter().enumerate() {
        let pass = pass_of(call, side(&x.axes[2]), direction, reversals.len())?;
        passes.push(Pass { is_reversed, ..pass }.run(call.drafts, x.clone())?);
    }

    let mut all = passes[0].all.clone();
    let directions = all.new_axis(passes.len(), Extent::Fixed);
    all.stored[1].splice(..0, directions.clone());
    all.axes.insert(1, directions);
    if let [forward, backward] = &passes[..] {
        all.source = call
            .drafts
            .add(vec![forward.all.source, backward.all.source], Op::Merge(Merge::CHANNELS));
    }
    let parts = passes.into_iter().map(|states| states.last).collect();
    Ok(vec![Value::Signal(all), Value::Pile { axis: 0, parts }])
}

/// The forward pass with the weights of one of the node's directions.
fn pass_of(call: &Call<'_>, features: usize, direction: usize, directions: usize) -> Result<Pass> {
    let is_lstm = call.operator() == "LSTM";
    let gates: &[usize] = if is_lstm { &ONNX_GATES } else { &[0] };
    let size = hidden_size(call, 2)?;
    let width = gates.len() * size;
    let of_direction = |weights: Constant| {
        Weights::from(weights).map(move |all| Ok(all.index_axis_move(Axis(0), direction)))
    };

    let input = of_direction(required(call, 1, &[directions, width, features])?);
    let feedback = of_direction(required(call, 2, &[directions, width, size])?);
    let mut feedback = reordered(feedback, gates);
    let peepholes = call.weights(7, &[directions, 3 * size])?.map(of_direction);
    let cell = match peepholes {
        _ if !is_lstm => Cell::Simple { has_layer_norm: false },
        Some(peepholes) => {
            let rows = reordered(peepholes, &ONNX_PEEPHOLES).reshaped(vec![3, size]);
            feedback = feedback
                .map(|gates| Ok(concatenate(Axis(0), &[gates.view(), rows.load()?.view()])?));
            Cell::Graves
        }
        None => Cell::Lstm,
    };

    // ONNX has one bias for the input and one for the state.
    let biases = call.weights(3, &[directions, 2 * width])?.map(of_direction);
    let bias =
        biases.map(|both| both.reshaped(vec![2, width]).map(|both| Ok(both.sum_axis(Axis(0)))));
    Ok(Pass {
        cell,
        activation: activation_of(call, direction)?,
        size,
        is_reversed: false,
        input: reordered(input, gates).transposed(),
        feedback: feedback.transposed(),
        bias: bias.map(|bias| reordered(bias, gates)),
    })
}

fn activation_of(call: &Call<'_>, direction: usize) -> Result<Activation> {
    let names = call.node.texts("activations");
    let usual = ["Sigmoid", "Tanh", "Tanh"].into_iter().cycle();
    match names.get(direction).map_or("Tanh", String::as_str) {
        _ if call.operator() == "LSTM" && names.iter().eq(usual.take(names.len())) => {
            Ok(Activation::Tanh)
        }
        name if call.operator() == "RNN"
            && let Some(activation) = simple_activation(name) =>
        {
            Ok(activation)
        }
        _ => Err(refusal(format!("has the activations {names:?}"))),
    }
}

fn simple_activation(name: &str) -> Option<Activation> {
    match name {
        "Relu" => Some(Activation::RELU),
        "Sigmoid" => Some(Activation::Sigmoid),
        "Tanh" => Some(Activation::Tanh),
        _ => None,
    }
}

/// A layer that was written out step by step.
pub(super) fn rolled(call: &mut Call<'_>) -> Result<Vec<Value>> {
    require_zero_states(call)?;
    let x = sequences(call)?;
    let steps = side(&x.axes[0]);
    if call.node.size("steps") != Some(steps) {
        return Err(misfit(format!("it is not written out for {steps} steps")));
    }

    let (cell, activation, gates): (_, _, &[usize]) =
        match call.node.text("cell").and_then(simple_activation) {
            Some(activation) => (Cell::Simple { has_layer_norm: false }, activation, &[0]),
            None => (Cell::Lstm, Activation::Tanh, &PYTORCH_GATES),
        };
    let size = hidden_size(call, 0)?;
    let width = gates.len() * size;
    let matrix = |slot, rows| -> Result<_> {
        let columns_first = Weights::from(required(call, slot, &[rows, width])?).transposed();
        Ok(reordered(columns_first, gates).transposed())
    };

    let biases = [call.weights(3, &[width])?, call.weights(4, &[width])?].into_iter().flatten();
    let bias = biases
        .map(Weights::from)
        .reduce(|first, second| first.map(|first| Ok(first + second.load()?)));
    let pass = Pass {
        cell,
        activation,
        size,
        is_reversed: call.node.flag("is_reversed"),
        input: matrix(1, side(&x.axes[2]))?,
        feedback: matrix(2, size)?,
        bias: bias.map(|bias| reordered(bias, gates)),
    };
    let States { all, last } = pass.run(call.drafts, x)?;
    Ok(vec![Value::Signal(all), Value::Signal(last)])
}

impl Pass {
    fn run(self, drafts: &mut Drafts, mut x: Signal) -> Result<States> {
        if self.is_reversed {
            x = reverse(drafts, x, 0)?;
        }
        let layer = Recurrent {
            cell: self.cell,
            inputs: side(&x.axes[2]),
            outputs: self.size,
            activation: self.activation,
            gate: Activation::Sigmoid,
            channels: Channels::First,
        };
        let mut parameters = vec![("W", self.input), ("RW", self.feedback)];
        parameters.extend(self.bias.map(|bias| ("b", bias)));
        let mut all = drafts.apply_layer(x, Op::Recurrent(layer), parameters);
        all.replace(2, 1, self.size, Extent::Fixed);

        let last = last_step(drafts, all.clone(), 0)?;
        if self.is_reversed {
            all = reverse(drafts, all, 0)?;
        }
        Ok(States { all, last })
    }
}

/// The input, which ONNX has as `[time, batch, features]`, stored as DL4J's layers take it.
fn sequences(call: &mut Call<'_>) -> Result<Signal> {
    let mut signal = call.signal(0)?;
    if signal.rank() != 3 {
        return Err(misfit(format!("{:?} is no batch of sequences", signal.shape())));
    }
    signal.pin(2);
    call.drafts.in_order(signal, &Order { lead: Some(1), rest: vec![2, 0] })
}

fn require_zero_states(call: &Call<'_>) -> Result<()> {
    for slot in [5, 6] {
        if let Some(state) = call.optional_constant(slot)?
            && !state.is_zero()?
        {
            return Err(refusal("starts from a state that is not zero"));
        }
    }
    Ok(())
}

/// The side of the recurrent weights along this axis.
fn hidden_size(call: &Call<'_>, axis: usize) -> Result<usize> {
    let size = call.constant(2)?.shape().get(axis).copied().filter(|&size| size > 0);
    size.ok_or_else(|| misfit("it has no recurrent weights"))
}

fn required(call: &Call<'_>, slot: usize, shape: &[usize]) -> Result<Constant> {
    call.weights(slot, shape)?.ok_or_else(|| misfit("it has no weights"))
}

/// The equal blocks of the first axis, in this order.
fn reordered(weights: Weights, blocks: &'static [usize]) -> Weights {
    weights.map(move |values: ArrayD<f32>| {
        let size = values.len_of(Axis(0)) / blocks.len();
        let block =
            |&block: &usize| values.slice_axis(Axis(0), (block * size..(block + 1) * size).into());
        let blocks: Vec<ArrayViewD<'_, f32>> = blocks.iter().map(block).collect();
        Ok(concatenate(Axis(0), &blocks)?)
    })
}
