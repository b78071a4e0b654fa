//! Layers that multiply rows of features by a matrix.

use nd_core::Result;
use serde_json::{Value, json};

use super::activation::loss;
use super::class::{Site, base_layer, format, unwritable, widths, with};
use crate::network::layers::dense::{Dense, DenseKind};

pub(super) fn dense(dense: &Dense, site: Site<'_>) -> Result<Value> {
    let (class, settings) = match dense.kind {
        DenseKind::Plain if site.is_output => ("OutputLayer", loss(&dense.activation)),
        DenseKind::Plain | DenseKind::LayerNorm => {
            ("DenseLayer", json!({ "hasLayerNorm": dense.kind == DenseKind::LayerNorm }))
        }
        DenseKind::OverTime(channels) => {
            let settings = json!({ "rnnDataFormat": format(channels, 1) });
            ("RnnOutputLayer", with(settings, loss(&dense.activation)))
        }
        DenseKind::CenterLoss | DenseKind::AutoEncoder { .. } => {
            return Err(unwritable("this kind of layer"));
        }
    };
    let layer = base_layer(class, &dense.activation, widths(dense.inputs, dense.outputs))?;
    Ok(with(with(layer, settings), json!({ "hasBias": dense.has_bias })))
}
