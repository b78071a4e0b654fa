//! Batch, local response and layer normalization.

use nd_core::ndarray::ArrayD;
use nd_core::{Release, Result};
use nd_model_io::network::{BatchNorm, Channels};

use super::layer::Layer;
use crate::graph::Value;

pub(super) fn batch<'g>(layer: &Layer<'g, '_>, norm: &BatchNorm) -> Result<Value<'g>> {
    let width = layer.dims().get(norm.channels.axis(layer.rank())).filter(|_| layer.rank() > 1);
    let is_wide_enough = width.is_some_and(|width| width.is_none_or(|width| width == norm.size));
    layer.require(is_wide_enough, format_args!("{} channels", norm.size))?;

    let mean = layer.weight("mean")?;
    let variance = match norm.spread {
        Some(key @ "log10stdev") => {
            let variance = layer.param(key)?.mapv(|log| 100_f64.powf(log.into()) as f32);
            layer.constant("var", &variance.view())
        }
        _ => layer.weight("var")?,
    };
    let filled = |key, value: f64| {
        layer.constant(key, &ArrayD::from_elem(vec![norm.size], value as f32).view())
    };
    let (gamma, beta) = match norm.locked {
        None => (layer.weight("gamma")?, layer.weight("beta")?),
        // DL4J's CPU back end applies both or neither.
        Some((gamma, beta)) if gamma != 1.0 && beta != 0.0 => {
            (filled("gamma", gamma), filled("beta", beta))
        }
        Some(_) => (filled("gamma", 1.0), filled("beta", 0.0)),
    };
    // Older releases keep it in the stored variance.
    let epsilon = if layer.newest_writer() < Release::Beta2 { 0.0 } else { norm.epsilon };
    layer.channels_first(norm.channels, |x| {
        let call = x.graph.call("BatchNormalization", &[x, gamma, beta, mean, variance]);
        Ok(call.with("epsilon", epsilon).value())
    })
}

pub(super) fn local_response<'g>(
    layer: &Layer<'g, '_>,
    [k, n, alpha, beta]: [f64; 4],
    channels: Channels,
) -> Result<Value<'g>> {
    layer.checked()?;
    let size = 2 * usize::from((n / 2.0) as u16) + 1;
    layer.channels_first(channels, |x| {
        // ONNX divides alpha by the size.
        let call = x.call("LRN").with("size", size).with("alpha", alpha * size as f64);
        Ok(call.with("beta", beta).with("bias", k).value())
    })
}

/// Gives each row mean 0 and deviation 1, with no epsilon. A constant row becomes 0.
pub(super) fn standardize_rows(x: Value<'_>) -> Value<'_> {
    let centered = x - x.mean(&[1]);
    centered / (centered * centered).mean(&[1]).unary("Sqrt").at_least(f32::MIN_POSITIVE.into())
}
