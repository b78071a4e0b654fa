//! Capsule networks.

use nd_core::Result;
use nd_model_io::internal::network::layers::capsules::{Capsules, PrimaryCapsules};

use super::convolution::convolve;
use super::layer::{Layer, repeats};
use super::window::Padding;
use crate::graph::Value;

pub(super) fn primary<'g>(layer: &Layer<'g, '_>, primary: &PrimaryCapsules) -> Result<Value<'g>> {
    let kernels = layer.param("weight")?;
    let weights = layer.constant("weight", &kernels.view().permuted_axes(&[3, 2, 0, 1][..]));
    let bias = primary.has_bias.then(|| layer.weight("bias")).transpose()?;

    let mut y = convolve(layer.x(), weights, bias, &Padding::new(layer, &primary.window), 1);
    if let Some(leak) = primary.leak {
        y = y.call("LeakyRelu").with("alpha", leak).value();
    }
    Ok(squash(y.reshape(&[0, primary.capsules as i64, primary.size as i64]), 2))
}

/// Routing by agreement, on votes of `[N, inputs, capsules, size]`.
pub(super) fn routed<'g>(layer: &Layer<'g, '_>, settings: &Capsules) -> Result<Value<'g>> {
    let &Capsules { input_capsules, input_size, capsules, size, .. } = settings;
    let weights = layer.weight_as("weight", &[input_capsules, capsules * size, input_size])?;
    let bias = settings.has_bias.then(|| layer.weight_as("bias", &[capsules, size])).transpose()?;
    let votes = weights.matmul(layer.x().unsqueeze(&[3]));
    let votes = votes.reshape(&[0, 0, capsules as i64, size as i64]);

    let tally = |weighted: Value<'g>| squash(weighted.sum(&[1]).plus(bias), 3);
    let mut y = tally(votes / capsules as f64);
    let mut agreement = None;
    for _ in 1..repeats(settings.routings, "routings")? {
        let total = (votes * y).sum(&[3]).plus(agreement);
        y = tally(total.softmax(2) * votes);
        agreement = Some(total);
    }
    Ok(y.squeeze(&[1]))
}

pub(super) fn strength<'g>(layer: &Layer<'g, '_>) -> Value<'g> {
    layer.x().norm(&[2]).squeeze(&[2])
}

fn squash(x: Value<'_>, axis: usize) -> Value<'_> {
    let square = (x * x).sum(&[axis]);
    x * square / ((square + 1.0) * (square + 1e-5).unary("Sqrt"))
}
