//! Layers that keep the shape of their input, and change each value on its own or by a softmax.

use nd_core::Result;
use serde_json::{Value, json};

use super::activation::{activation, loss};
use super::class::{Site, base_layer, format, layer, widths, with};
use crate::network::Activation;
use crate::network::layers::elementwise::{Activate, Layout, Multiply, PRelu};

pub(super) fn activate(settings: &Activate, site: Site<'_>) -> Result<Value> {
    let Some(function) = &settings.activation else {
        return base_layer("DropoutLayer", &Activation::Identity, widths(0, 0));
    };
    let (class, layout) = match settings.layout {
        None if !site.is_output => {
            return Ok(layer("ActivationLayer", json!({ "activationFn": activation(function)? })));
        }
        None => ("LossLayer", json!({})),
        Some(Layout { rank: 3, channels }) => {
            ("RnnLossLayer", json!({ "rnnDataFormat": format(channels, 1) }))
        }
        Some(Layout { rank: 4, channels }) => {
            ("CnnLossLayer", json!({ "format": format(channels, 2) }))
        }
        Some(Layout { channels, .. }) => {
            ("Cnn3DLossLayer", json!({ "dataFormat": format(channels, 3) }))
        }
    };
    let layer = base_layer(class, function, widths(0, 0))?;
    Ok(with(with(layer, layout), loss(function)))
}

pub(super) fn multiply(multiply: &Multiply) -> Result<Value> {
    let sizes = widths(multiply.size, multiply.size);
    base_layer("misc.ElementWiseMultiplicationLayer", &multiply.activation, sizes)
}

pub(super) fn prelu(prelu: &PRelu) -> Result<Value> {
    let shape: Vec<_> = prelu.sides.iter().map(|side| side.unwrap_or(1)).collect();
    let numbered = (1..).zip(&prelu.sides);
    let shared: Vec<usize> =
        numbered.filter(|(_, side)| side.is_none()).map(|(axis, _)| axis).collect();
    let settings = json!({
        "inputShape": shape,
        "nin": 0,
        "nout": 0,
        "sharedAxes": (!shared.is_empty()).then_some(shared),
    });
    base_layer("PReLULayer", &Activation::Identity, settings)
}
