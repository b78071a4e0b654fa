//! Layers that multiply rows of features by a matrix.

use nd_core::Result;
use nd_model_io::internal::network::Channels;
use nd_model_io::internal::network::layers::dense::{Dense, DenseKind, OneClass, Variational};

use super::activation::activate;
use super::layer::Layer;
use super::normalization::standardize_rows;
use crate::graph::Value;

pub(super) fn dense<'g>(layer: &Layer<'g, '_>, dense: &Dense) -> Result<Value<'g>> {
    let x = layer.x();
    let weights = layer.weight("W")?;
    let bias = layer.bias(dense.has_bias)?;
    // A labels mask also acts before the activation, which a softmax shows.
    let labels_mask = || layer.inputs[0].imposed_mask.and_then(|_| layer.mask_beside(2));
    Ok(match dense.kind {
        DenseKind::Plain | DenseKind::CenterLoss | DenseKind::AutoEncoder { .. } => {
            activate(&dense.activation, affine(x, weights, bias).times(labels_mask()))
        }
        DenseKind::LayerNorm => {
            let normalized = standardize_rows(x.matmul(weights)) * layer.weight("g")?;
            activate(&dense.activation, normalized.plus(bias).times(labels_mask()))
        }
        DenseKind::OverTime(channels) => {
            let axes = if channels == Channels::First { [0, 2, 1] } else { [0, 1, 2] };
            let steps = x.transpose(&axes).matmul(weights).plus(bias);
            activate(&dense.activation, steps).transpose(&axes)
        }
    })
}

fn affine<'g>(x: Value<'g>, weights: Value<'g>, bias: Option<Value<'g>>) -> Value<'g> {
    match bias {
        Some(bias) => x.graph.call("Gemm", &[x, weights, bias]).value(),
        None => x.matmul(weights),
    }
}

/// Its threshold `r` is not subtracted.
pub(super) fn one_class<'g>(layer: &Layer<'g, '_>, one_class: &OneClass) -> Result<Value<'g>> {
    let hidden = activate(&one_class.activation, layer.x().matmul(layer.weight("v")?));
    Ok((hidden * layer.weight("w")?).sum(&[1]).squeeze(&[1]))
}

/// The output is the latent mean: nothing is sampled or decoded.
pub(super) fn variational<'g>(layer: &Layer<'g, '_>, vae: &Variational) -> Result<Value<'g>> {
    let stage = |x, name: &str| -> Result<_> {
        let weights = layer.weight(&format!("{name}W"))?;
        let bias = layer.weight(&format!("{name}b"))?;
        Ok(affine(x, weights, Some(bias)))
    };
    let mut x = layer.x();
    for index in 0..vae.encoder.len() {
        x = activate(&vae.activation, stage(x, &format!("e{index}"))?);
    }
    Ok(activate(&vae.latent_activation, stage(x, "pZXMean")?))
}
