//! Layers around other layers.

use nd_core::Result;
use nd_model_io::internal::network::layers::vertices::Combine;
use nd_model_io::internal::network::layers::wrappers::{Wrapper, Wrapping};
use nd_model_io::internal::network::{Channels, Dims, Op};

use super::layer::{Flow, Layer, unsupported};
use super::steps::time_first;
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
        Wrapping::LastStep => Ok(Flow::new(last_step(layer, wrapper)?, output)),
        Wrapping::MaskZero { blank, channels, .. } => {
            if !matches!(wrapper.inner.core().op, Op::Recurrent(_)) {
                return Err(unsupported("a mask can be exported only for a recurrent layer"));
            }
            let mask = Some(mask_of_blanks(input.value, blank, channels));
            layer.nested(&wrapper.inner, vec![Flow { mask, ..input.clone() }]).lower()
        }
        Wrapping::TimeDistributed(channels) => {
            Ok(Flow::new(time_distributed(layer, wrapper, channels)?, output))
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
    let mask = input.mask.map(|mask| mask.reverse(0));
    let reversed = Flow { value: input.value.reverse(time), mask, dims: input.dims.clone() };
    let mut backward = run('b', reversed)?.value;
    if output.len() == 3 {
        backward = backward.reverse(time);
    }

    let both = [forward.value, backward];
    let y = match combination {
        Some(combination) => combine(combination, &both),
        None => layer.graph().concat(channels.axis(output.len()), &both),
    };
    Ok(Flow { mask: forward.mask, ..Flow::new(y, output) })
}

fn last_step<'g>(layer: &Layer<'g, '_>, wrapper: &'g Wrapper) -> Result<Value<'g>> {
    let steps = layer.nested(&wrapper.inner, layer.inputs.clone()).lower()?;
    let y = time_first(steps.value, wrapper.sequence_channels());
    let Some(mask) = steps.mask else { return Ok(y.last(0)) };

    let kept_so_far = mask.binary("CumSum", y.graph.ints(&[0]).squeeze(&[0]));
    let is_last_kept = kept_so_far.equals(kept_so_far.max(&[0])) * mask;
    // Not a product, which would bring a later step's NaN into the sum.
    let is_another = is_last_kept.binary("Less", y.graph.scalar(0.5));
    let picked = y.graph.call("Where", &[is_another, y.graph.scalar(0.0), y]).value();
    Ok(picked.sum(&[0]).squeeze(&[0]))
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
    let y = layer.nested(&wrapper.inner, vec![examples]).lower()?;

    let example_sides = y.value.unary("Shape").slice(0, 1..Value::END);
    let unfolded_shape = graph.concat(0, &[sides.slice(0, 0..2), example_sides]);
    let unfolded = y.value.binary("Reshape", unfolded_shape);
    Ok(unfolded.transpose(&swapping_time_with_second(y.dims.len() + 1)))
}
