//! Layers over rows of features.

use nd_core::{Code, Release, Result};
use nd_model_io::network::{Activation, Channels, Dense, DenseKind, Vae};

use super::activation::activate;
use super::layer::Layer;
use super::normalization::standardize_rows;
use crate::graph::Value;
use crate::proto;

pub(super) fn dense<'g>(layer: &Layer<'g, '_>, dense: &Dense) -> Result<Value<'g>> {
    let x = if layer.rank() == 4 && layer.newest_writer() <= Release::V0_5_0 {
        let message =
            "a dense layer lacks the preprocessor that flattens its images, so the export adds it";
        layer.scope.warn(Code::Compatibility, message);
        layer.x().flatten(1)
    } else {
        layer.checked()?
    };
    let (weights, bias) = (layer.weight("W")?, layer.bias(dense.has_bias)?);
    Ok(match dense.kind {
        DenseKind::LayerNorm => {
            layer.activate((standardize_rows(x.matmul(weights)) * layer.weight("g")?).plus(bias))
        }
        DenseKind::OverTime(channels) => {
            let axes = if channels == Channels::First { [0, 2, 1] } else { [0, 1, 2] };
            layer.activate(x.transpose(&axes).matmul(weights).plus(bias)).transpose(&axes)
        }
        _ => layer.activate(affine(x, weights, bias)),
    })
}

fn affine<'g>(x: Value<'g>, weights: Value<'g>, bias: Option<Value<'g>>) -> Value<'g> {
    bias.map_or_else(|| x.matmul(weights), |bias| x.graph.call("Gemm", &[x, weights, bias]).value())
}

pub(super) fn embedding<'g>(
    layer: &Layer<'g, '_>,
    has_bias: bool,
    sequence: Option<Channels>,
) -> Result<Value<'g>> {
    let indices = match (sequence, layer.dims().as_slice()) {
        (None, [_]) => layer.x(),
        (None, _) => layer.checked()?.reshape(&[-1]),
        (Some(_), [_, None | Some(1), _]) => layer.x().flatten(1),
        (Some(_), _) => layer.checked()?,
    };
    let rows = layer.weight("W")?.gather(0, indices.cast(proto::INT64));
    let y = layer.activate(rows.plus(layer.bias(has_bias)?));
    Ok(if sequence == Some(Channels::First) { y.transpose(&[0, 2, 1]) } else { y })
}

pub(super) fn multiply<'g>(layer: &Layer<'g, '_>) -> Result<Value<'g>> {
    Ok(layer.activate(layer.checked()? * layer.weight("W")? + layer.weight("b")?))
}

pub(super) fn prelu<'g>(layer: &Layer<'g, '_>) -> Result<Value<'g>> {
    Ok(layer.checked()?.binary("PRelu", layer.weight("W")?))
}

pub(super) fn one_class<'g>(layer: &Layer<'g, '_>) -> Result<Value<'g>> {
    let hidden = layer.activate(layer.checked()?.matmul(layer.weight("v")?));
    Ok((hidden * layer.weight("w")?).sum(&[1]).squeeze(&[1]))
}

/// The output is the latent mean: nothing is sampled or decoded.
pub(super) fn variational<'g>(layer: &Layer<'g, '_>, vae: &Vae) -> Result<Value<'g>> {
    let step = |x, name: &str| -> Result<_> {
        Ok(affine(x, layer.weight(&format!("{name}W"))?, Some(layer.weight(&format!("{name}b"))?)))
    };
    let mut x = layer.checked()?;
    for index in 0..vae.encoder.len() {
        x = layer.activate(step(x, &format!("e{index}"))?);
    }
    Ok(activate(&vae.latent_activation, step(x, "pZXMean")?))
}

pub(super) fn elementwise<'g>(
    layer: &Layer<'g, '_>,
    channels: Option<Channels>,
) -> Result<Value<'g>> {
    let x = layer.checked()?;
    match (channels, &layer.unit.activation) {
        (Some(channels), Some(Activation::Softmax)) => {
            Ok(x.softmax(channels.axis(layer.rank()) as i64))
        }
        _ => layer.activate_as_it_lies(x),
    }
}
