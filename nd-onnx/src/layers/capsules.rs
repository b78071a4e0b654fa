//! Capsule networks.

use nd_core::Result;
use nd_model_io::network::SameDiff;

use super::convolution::convolve;
use super::layer::{Layer, repeats};
use super::window::Padding;
use crate::graph::Value;

pub(super) fn primary<'g>(layer: &Layer<'g, '_>, own: &SameDiff) -> Result<Value<'g>> {
    let (x, fields, window) = (layer.checked()?, own.fields(), own.window()?);
    let (capsules, size) = (fields.size("capsules")?, fields.size("capsuleDimensions")?);
    let channels = [fields.size("inputChannels")?, fields.size("channels")? * size];
    let kernels = layer.param_as("weight", &[&window.kernel[..], &channels].concat())?;
    let weights = layer.constant("weight", &kernels.view().permuted_axes(&[3, 2, 0, 1][..]));
    let bias = fields.flag("hasBias", false).then(|| layer.weight("bias")).transpose()?;
    let mut y = convolve(x, weights, bias, &Padding::new(layer, &window)?, 1);
    if fields.flag("useRelu", false) {
        y = y.call("LeakyRelu").with("alpha", fields.number("leak").unwrap_or(0.0)).value();
    }
    Ok(squash(y.reshape(&[0, capsules as i64, size as i64]), 2))
}

/// Routing by agreement, on votes of `[N, inputs, capsules, size]`.
pub(super) fn routed<'g>(layer: &Layer<'g, '_>, own: &SameDiff) -> Result<Value<'g>> {
    let (x, fields) = (layer.checked()?, own.fields());
    let (inputs, input_size) =
        (fields.size("inputCapsules")?, fields.size("inputCapsuleDimensions")?);
    let (capsules, size) = (fields.size("capsules")?, fields.size("capsuleDimensions")?);
    let weights = layer.weight_as("weight", &[inputs, capsules * size, input_size])?;
    let bias = fields
        .flag("hasBias", false)
        .then(|| layer.weight_as("bias", &[capsules, size]))
        .transpose()?;

    let votes = weights.matmul(x.unsqueeze(&[3])).reshape(&[0, 0, capsules as i64, size as i64]);
    let tally = |weighted: Value<'g>| squash(weighted.sum(&[1]).plus(bias), 3);
    let (mut y, mut agreement) = (tally(votes / capsules as f64), None);
    for _ in 1..repeats(fields.size("routings")?, "routings")? {
        let total = (votes * y).sum(&[3]).plus(agreement);
        (y, agreement) = (tally(total.softmax(2) * votes), Some(total));
    }
    Ok(y.squeeze(&[1]))
}

fn squash(x: Value<'_>, axis: usize) -> Value<'_> {
    let square = (x * x).sum(&[axis]);
    x * square / ((square + 1.0) * (square + 1e-5).unary("Sqrt"))
}
