//! The output layer of YOLOv2.

use nd_core::Result;
use nd_core::ndarray::aview2;
use nd_model_io::internal::network::layers::yolo::Yolo;

use super::layer::Layer;
use crate::graph::Value;

pub(super) fn yolo<'g>(layer: &Layer<'g, '_>, yolo: &Yolo) -> Result<Value<'g>> {
    let graph = layer.graph();
    let priors = layer.constant("boundingBoxes", &aview2(&yolo.priors).into_dyn()).unsqueeze(&[2]);
    layer.channels_first(yolo.channels, |x| {
        let boxes = graph.ints(&[0, yolo.priors.len() as i64, -1]);
        let cells = x.side(2) * x.side(3);
        let slots = x.binary("Reshape", graph.concat(0, &[boxes, cells]));

        let centres = slots.slice(2, 0..2).unary("Sigmoid");
        let sizes = slots.slice(2, 2..4).unary("Exp") * priors;
        let confidences = slots.slice(2, 4..5).unary("Sigmoid");
        let classes = slots.slice(2, 5..Value::END).softmax(2);
        let activated = graph.concat(2, &[centres, sizes, confidences, classes]);
        Ok(activated.binary("Reshape", x.unary("Shape")))
    })
}
