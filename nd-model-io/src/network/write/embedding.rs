//! Layers that look up a row of their weights for each index.

use nd_core::Result;
use serde_json::{Value, json};

use super::class::{base_layer, format, widths, with};
use crate::network::layers::embedding::Embedding;

pub(super) fn embedding(embedding: &Embedding) -> Result<Value> {
    let sizes = widths(embedding.vocabulary, embedding.size);
    let settings = with(sizes, json!({ "hasBias": embedding.has_bias }));
    let Some(channels) = embedding.sequence else {
        return base_layer("EmbeddingLayer", &embedding.activation, settings);
    };

    let of_sequences =
        json!({ "inferInputLength": true, "inputLength": 1, "outputFormat": format(channels, 1) });
    base_layer("EmbeddingSequenceLayer", &embedding.activation, with(settings, of_sequences))
}
