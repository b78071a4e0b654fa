//! Layers that keep the shape of their input, and change each value on its own or by a softmax.

use nd_core::Result;
use nd_model_io::internal::network::layers::elementwise::{Activate, Multiply};

use super::activation::activate;
use super::layer::Layer;
use crate::graph::Value;

pub(super) fn activation<'g>(layer: &Layer<'g, '_>, settings: &Activate) -> Value<'g> {
    match (&settings.activation, settings.layout) {
        (Some(activation), Some(layout)) if activation.is_softmax() => {
            layer.x().softmax(layout.channels.axis(layout.rank) as i64)
        }
        (Some(activation), _) => activate(activation, layer.x()),
        (None, _) => layer.x(),
    }
}

pub(super) fn multiply<'g>(layer: &Layer<'g, '_>, multiply: &Multiply) -> Result<Value<'g>> {
    let scaled = layer.x() * layer.weight("W")? + layer.weight("b")?;
    Ok(activate(&multiply.activation, scaled))
}

pub(super) fn prelu<'g>(layer: &Layer<'g, '_>) -> Result<Value<'g>> {
    Ok(layer.x().binary("PRelu", layer.weight("W")?))
}
