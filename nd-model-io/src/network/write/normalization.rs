//! Batch, local response and L2 normalization.

use nd_core::Result;
use serde_json::{Value, json};

use super::class::{base_layer, format, layer, object, unwritable, widths, with};
use crate::network::Activation;
use crate::network::layers::normalization::{BatchNorm, L2Normalize, LocalResponse, Spread};

pub(super) fn batch(norm: &BatchNorm) -> Result<Value> {
    let spread = norm.spread.ok_or_else(|| unwritable("a normalization without its statistics"))?;
    let settings = json!({
        "beta": norm.locked.map_or(0.0, |locked| locked.beta),
        "cnn2DFormat": format(norm.channels, 2),
        "cudnnAllowFallback": true,
        "decay": norm.decay,
        "eps": norm.epsilon,
        "gamma": norm.locked.map_or(1.0, |locked| locked.gamma),
        "lockGammaBeta": norm.locked.is_some(),
        "minibatch": true,
        "useLogStd": spread == Spread::Log10Deviation,
    });
    base_layer(
        "BatchNormalization",
        &Activation::Identity,
        with(widths(norm.size, norm.size), settings),
    )
}

pub(super) fn local_response(norm: &LocalResponse) -> Value {
    let settings = json!({
        "alpha": norm.alpha,
        "beta": norm.beta,
        "cudnnAllowFallback": true,
        "dataFormat": format(norm.channels, 2),
        "k": norm.bias,
        "n": (2 * norm.reach + 1) as f64,
    });
    layer("LocalResponseNormalization", settings)
}

pub(super) fn l2(norm: &L2Normalize) -> Value {
    let axes = (!norm.stated_axes.is_empty()).then_some(&norm.stated_axes);
    object("graph.L2NormalizeVertex", json!({ "dimension": axes, "eps": norm.epsilon }))
}
