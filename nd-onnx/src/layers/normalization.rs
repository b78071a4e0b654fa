//! Batch, local response, L2 and layer normalization.

use nd_core::Result;
use nd_core::ndarray::ArrayD;
use nd_model_io::internal::network::layers::normalization::{
    BatchNorm, L2Normalize, LocalResponse, Spread,
};

use super::layer::{Layer, repeats, unsupported};
use crate::graph::Value;

pub(super) fn batch<'g>(layer: &Layer<'g, '_>, norm: &BatchNorm) -> Result<Value<'g>> {
    let spread = norm.spread.ok_or_else(|| unsupported("it was saved without its statistics"))?;
    let mean = layer.weight("mean")?;
    let variance = match spread {
        Spread::Variance => layer.weight(spread.key())?,
        Spread::Log10Deviation => {
            let variance = layer.param(spread.key())?.mapv(|log| 100_f64.powf(log.into()) as f32);
            layer.constant("var", &variance.view())
        }
    };

    let filled = |key, value: f64| {
        layer.constant(key, &ArrayD::from_elem(vec![norm.size], value as f32).view())
    };
    let (gamma, beta) = match norm.locked {
        None => (layer.weight("gamma")?, layer.weight("beta")?),
        Some(locked) => (filled("gamma", locked.gamma), filled("beta", locked.beta)),
    };

    layer.channels_first(norm.channels_of(layer.rank()), |x| {
        let call = x.graph.call("BatchNormalization", &[x, gamma, beta, mean, variance]);
        Ok(call.with("epsilon", norm.epsilon).value())
    })
}

pub(super) fn local_response<'g>(layer: &Layer<'g, '_>, norm: &LocalResponse) -> Result<Value<'g>> {
    let size = 2 * norm.reach + 1;
    // ONNX divides alpha by the size.
    let alpha = norm.alpha * size as f64;
    layer.channels_first(norm.channels, |x| {
        // onnxruntime refuses the operator with other settings.
        if alpha as f32 > 0.0 && norm.beta as f32 > 0.0 {
            let call = x.call("LRN").with("size", size).with("alpha", alpha);
            return Ok(call.with("beta", norm.beta).with("bias", norm.bias).value());
        }
        let squares = sum_over_channels(x * x, repeats(size, "channels in its window")?);
        Ok(x / (squares * norm.alpha + norm.bias).power(norm.beta))
    })
}

/// For each channel of some images, the sum over the `size` channels around it.
fn sum_over_channels(x: Value<'_>, size: usize) -> Value<'_> {
    let last = size as i64 - 1;
    let padded = x.pad(&[[0; 2], [last / 2; 2], [0; 2], [0; 2]], 0.0);
    let shifted = |by: i64| padded.slice(1, by..if by == last { Value::END } else { by - last });
    (1..=last).fold(shifted(0), |sum, by| sum + shifted(by))
}

pub(super) fn l2<'g>(layer: &Layer<'g, '_>, norm: &L2Normalize) -> Value<'g> {
    let x = layer.x();
    x / x.norm(&norm.axes(layer.rank())).at_least(norm.epsilon)
}

/// Gives each row mean 0 and deviation 1, with no epsilon. A constant row becomes 0.
pub(super) fn standardize_rows(x: Value<'_>) -> Value<'_> {
    let centered = x - x.mean(&[1]);
    let deviation = (centered * centered).mean(&[1]).unary("Sqrt");
    centered / deviation.at_least(f32::MIN_POSITIVE.into())
}
