//! Layers that look up a row of their weights for each index.

use nd_core::Result;
use nd_model_io::internal::network::Channels;
use nd_model_io::internal::network::layers::embedding::Embedding;

use super::activation::activate;
use super::layer::Layer;
use crate::graph::Value;
use crate::proto;

pub(super) fn embedding<'g>(layer: &Layer<'g, '_>, embedding: &Embedding) -> Result<Value<'g>> {
    let indices = match (embedding.sequence, layer.rank()) {
        (None, 2) => layer.x().reshape(&[-1]),
        (Some(_), 3) => layer.x().flatten(1),
        _ => layer.x(),
    };
    let rows = layer.weight("W")?.gather(0, indices.cast(proto::INT64));
    let mut y = rows.plus(layer.bias(embedding.has_bias)?);
    if embedding.sequence == Some(Channels::First) {
        y = y.transpose(&[0, 2, 1]);
    }
    Ok(activate(&embedding.activation, y))
}
