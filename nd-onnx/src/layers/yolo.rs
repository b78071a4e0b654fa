//! The output layer of YOLOv2.

use nd_core::Result;
use nd_core::ndarray::aview2;
use nd_model_io::network::Channels;

use super::layer::Layer;
use crate::graph::Value;

/// Each box has its centre, its size, its confidence, and then a score for each class.
const SLOTS_BEFORE_CLASSES: usize = 5;

pub(super) fn yolo<'g>(
    layer: &Layer<'g, '_>,
    priors: &[[f32; 2]],
    channels: Channels,
) -> Result<Value<'g>> {
    layer.checked()?;
    let (boxes, width) = (priors.len(), layer.dims()[channels.axis(4)].unwrap_or(0));
    let slots = width.checked_div(boxes).filter(|&slots| slots * boxes == width).unwrap_or(0);
    layer.require(
        slots > SLOTS_BEFORE_CLASSES,
        format_args!("six or more channels for each of {boxes} boxes"),
    )?;
    let priors = layer.constant("boundingBoxes", &aview2(priors).into_dyn()).unsqueeze(&[2]);
    layer.channels_first(channels, |x| {
        let cells = x.reshape(&[0, boxes as i64, slots as i64, -1]);
        let parts = [
            cells.slice(2, 0..2).unary("Sigmoid"),
            cells.slice(2, 2..4).unary("Exp") * priors,
            cells.slice(2, 4..5).unary("Sigmoid"),
            cells.slice(2, 5..Value::END).softmax(2),
        ];
        Ok(x.graph.concat(2, &parts).binary("Reshape", x.unary("Shape")))
    })
}
