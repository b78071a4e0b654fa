//! Layers around other layers.

use nd_core::Result;
use nd_model_io::network::{Channels, Combine, Op, Unit, Wrapper};

use super::layer::{Flow, Layer, unsupported};
use super::preprocessors::unfold;
use super::recurrent::time_first;
use super::vertices::combine;

pub(super) fn wrap<'g>(
    layer: &Layer<'g, '_>,
    wrapper: Wrapper,
    inner: &'g Unit,
) -> Result<Flow<'g>> {
    match wrapper {
        Wrapper::Frozen { .. } => {
            Layer { inputs: layer.inputs.clone(), ..layer.nested(inner, layer.inputs[0].clone()) }
                .lower()
        }
        Wrapper::Bidirectional(how) => bidirectional(layer, inner, how),
        Wrapper::LastStep => last_step(layer, inner),
        Wrapper::MaskZero(blank) => mask_zero(layer, inner, blank),
        Wrapper::TimeDistributed(channels) => time_distributed(layer, inner, channels),
    }
}

fn bidirectional<'g>(
    layer: &Layer<'g, '_>,
    inner: &'g Unit,
    how: Option<Combine>,
) -> Result<Flow<'g>> {
    let (x, input, channels) = (layer.of_rank(3)?, &layer.inputs[0], inner.sequence_channels());
    let time = 3 - channels.axis(3);
    let run = |way: char, input| {
        Layer { prefix: format!("{}{way}", layer.prefix), ..layer.nested(inner, input) }.lower()
    };
    let forward = run('f', input.clone())?;
    let mask = input.mask.map(|mask| mask.reverse(0));
    let backward = run('b', Flow { value: x.reverse(time), mask, ..input.clone() })?.value;

    let rank = forward.dims.len();
    let both = [forward.value, if rank == 3 { backward.reverse(time) } else { backward }];
    let y =
        how.map_or_else(|| x.graph.concat(channels.axis(rank), &both), |how| combine(how, &both));
    Ok(Flow { mask: forward.mask, ..layer.flow(y)? })
}

fn last_step<'g>(layer: &Layer<'g, '_>, inner: &'g Unit) -> Result<Flow<'g>> {
    let steps = layer.nested(inner, layer.inputs[0].clone()).lower()?;
    layer.require(steps.dims.len() == 3, "a layer that gives sequences")?;
    let y = time_first(steps.value, inner.sequence_channels());
    layer.flow(match steps.mask {
        None => y.last(0),
        Some(mask) => {
            let seen = mask.binary("CumSum", y.graph.ints(&[0]).squeeze(&[0]));
            (y * (seen.equals(seen.max(&[0])) * mask)).sum(&[0]).squeeze(&[0])
        }
    })
}

/// A step is left out if all its features are `blank`. Later layers do not get the mask.
fn mask_zero<'g>(layer: &Layer<'g, '_>, inner: &'g Unit, blank: f64) -> Result<Flow<'g>> {
    if !matches!(inner.core().op, Op::Recurrent(_)) {
        return Err(unsupported("a mask can be exported only for a recurrent layer"));
    }
    let x = time_first(layer.of_rank(3)?, inner.sequence_channels());
    let mask = (x.graph.scalar(1.0) - x.equals(x.graph.scalar(blank))).max(&[2]);
    layer.nested(inner, Flow { mask: Some(mask), ..layer.inputs[0].clone() }).lower()
}

fn time_distributed<'g>(
    layer: &Layer<'g, '_>,
    inner: &'g Unit,
    channels: Channels,
) -> Result<Flow<'g>> {
    let x = layer.of_rank(3)?;
    let rows =
        Flow::new(time_first(x, channels).flatten(2), vec![None, layer.dims()[channels.axis(3)]]);
    let y = layer.nested(inner, rows).lower()?;
    layer.require(y.dims.len() == 2, "a layer that gives rows")?;
    layer.flow(unfold(y.value, x, channels))
}
