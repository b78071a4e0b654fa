//! Layers around other layers.

use nd_core::Result;
use nd_model_io::internal::network::layers::vertices::Combine;
use nd_model_io::internal::network::layers::wrappers::{Wrapper, Wrapping};
use nd_model_io::internal::network::{Channels, Dims, Op};

use super::layer::{Flow, Layer, Mask, unsupported};
use super::masks::folded;
use super::steps::{last_kept, time_first};
use super::vertices::combine;
use crate::graph::Value;

/// `output` is the shape of the result.
pub(super) fn wrap<'g>(
    layer: &Layer<'g, '_>,
    wrapper: &'g Wrapper,
    output: Dims,
) -> Result<Flow<'g>> {
    let input = &layer.inputs[0];
    match wrapper.wrapping {
        Wrapping::Frozen { .. } => layer.nested(&wrapper.inner, layer.inputs.clone()).lower(),
        Wrapping::Bidirectional(combination) => bidirectional(layer, wrapper, combination, output),
        Wrapping::LastStep => last_step(layer, wrapper, output),
        Wrapping::MaskZero { blank, channels, .. } => {
            if !matches!(wrapper.inner.core().op, Op::Recurrent(_)) {
                return Err(unsupported("a mask can be exported only for a recurrent layer"));
            }
            // `rnnTimeStep` goes past this wrapper.
            let is_whole_sequence = input.state.is_empty();
            let imposed_mask = is_whole_sequence
                .then(|| Mask::TimeFirst(mask_of_blanks(input.value, blank, channels)));
            let inner_input = Flow { mask: None, imposed_mask, ..input.clone() };
            layer.nested(&wrapper.inner, vec![inner_input]).lower()
        }
        Wrapping::TimeDistributed(channels) => {
            let y = Flow::new(time_distributed(layer, wrapper, channels)?, output);
            let mask = input.mask.filter(|_| wrapper.passes_mask_over_time(layer.rank()));
            Ok(Flow { mask, imposed_mask: input.imposed_mask, ..y })
        }
    }
}

fn bidirectional<'g>(
    layer: &Layer<'g, '_>,
    wrapper: &'g Wrapper,
    combination: Option<Combine>,
    output: Dims,
) -> Result<Flow<'g>> {
    let channels = wrapper.sequence_channels();
    let time = channels.time_axis();
    let run = |direction: char, input: Flow<'g>| {
        let prefix = format!("{}{direction}", layer.prefix);
        Layer { prefix, ..layer.nested(&wrapper.inner, vec![input]) }.lower()
    };

    let input = &layer.inputs[0];
    let forward = run('f', input.clone())?;
    let reversed = Flow {
        mask: input.mask.map(Mask::reversed),
        imposed_mask: input.imposed_mask.map(Mask::reversed),
        ..Flow::new(input.value.reverse(time), input.dims.clone())
    };
    let mut backward = run('b', reversed)?.value;
    if output.len() == 3 {
        backward = backward.reverse(time);
    }

    let both = [forward.value, backward];
    let y = match combination {
        Some(combination) => combine(combination, &both),
        None => layer.graph().concat(channels.axis(output.len()), &both),
    };
    Ok(Flow { mask: forward.mask, imposed_mask: forward.imposed_mask, ..Flow::new(y, output) })
}

/// It imposes the mask that arrives on the inner layer.
fn last_step<'g>(layer: &Layer<'g, '_>, wrapper: &'g Wrapper, output: Dims) -> Result<Flow<'g>> {
    let mut inputs = layer.inputs.clone();
    inputs[0].imposed_mask = inputs[0].imposed_mask.or(inputs[0].mask);
    let steps = layer.nested(&wrapper.inner, inputs).lower()?;

    let y = time_first(steps.value, wrapper.sequence_channels());
    let last = match steps.imposed_mask {
        Some(mask) => last_kept(y, mask.time_first()),
        None => y.last(0),
    };
    Ok(Flow { state: steps.state, ..Flow::new(last, output) })
}

/// 0 for each step at which all features are `blank`.
fn mask_of_blanks(x: Value<'_>, blank: f64, channels: Channels) -> Value<'_> {
    let is_blank = time_first(x, channels).equals(x.graph.scalar(blank));
    (x.graph.scalar(1.0) - is_blank).max(&[2])
}

/// Runs the inner layer on a batch that has an example for each step.
fn time_distributed<'g>(
    layer: &Layer<'g, '_>,
    wrapper: &'g Wrapper,
    channels: Channels,
) -> Result<Value<'g>> {
    let graph = layer.graph();
    let swapping_time_with_second = |rank: usize| {
        let mut axes: Vec<_> = (0..rank).collect();
        axes.swap(1, channels.time_axis());
        axes
    };
    let steps = layer.x().transpose(&swapping_time_with_second(layer.rank()));
    let sides = steps.unary("Shape");

    let folded_shape = graph.concat(0, &[graph.ints(&[-1]), sides.slice(0, 2..Value::END)]);
    let examples =
        Flow::new(steps.binary("Reshape", folded_shape), wrapper.inner_input(layer.dims()));
    // DL4J folds the mask step by step, and the values example by example.
    let input = &layer.inputs[0];
    let mask = input.imposed_mask.or(input.mask).filter(|mask| mask.rank() == 2);
    let examples = Flow { mask: mask.map(|mask| folded(mask, 2)), ..examples };
    let y = layer.nested(&wrapper.inner, vec![examples]).lower()?;

    let example_sides = y.value.unary("Shape").slice(0, 1..Value::END);
    let unfolded_shape = graph.concat(0, &[sides.slice(0, 0..2), example_sides]);
    let unfolded = y.value.binary("Reshape", unfolded_shape);
    Ok(unfolded.transpose(&swapping_time_with_second(y.dims.len() + 1)))
}
