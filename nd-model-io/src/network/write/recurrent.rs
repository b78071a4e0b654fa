//! LSTMs and simple RNNs.

use nd_core::Result;
use serde_json::{Value, json};

use super::activation::activation;
use super::class::{base_layer, format, widths, with};
use crate::network::layers::recurrent::{Cell, Recurrent};

pub(super) fn recurrent(recurrent: &Recurrent) -> Result<Value> {
    let of_gates = json!({
        "forgetGateBiasInit": 1.0,
        "gateActivationFn": activation(&recurrent.gate)?,
        "helperAllowFallback": true,
    });
    let (class, own_settings) = match recurrent.cell {
        Cell::Simple { has_layer_norm } => {
            ("recurrent.SimpleRnn", json!({ "hasLayerNorm": has_layer_norm }))
        }
        Cell::Lstm => ("LSTM", of_gates),
        Cell::Graves => ("GravesLSTM", of_gates),
        Cell::GravesBidirectional => ("GravesBidirectionalLSTM", of_gates),
    };

    let settings =
        json!({ "rnnDataFormat": format(recurrent.channels, 1), "weightInitFnRecurrent": null });
    let layer =
        base_layer(class, &recurrent.activation, widths(recurrent.inputs, recurrent.outputs))?;
    Ok(with(with(layer, settings), own_settings))
}
