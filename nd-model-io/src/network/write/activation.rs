//! The activations, and the loss that fits each.

use nd_core::Result;
use serde_json::{Value, json};

use super::class::{unwritable, with};
use crate::network::Activation;

pub(super) fn activation(function: &Activation) -> Result<Value> {
    let unless_zero = |number: f64| (number != 0.0).then_some(number);
    let (class, settings) = match *function {
        Activation::Identity => ("Identity", json!({})),
        Activation::Sigmoid => ("Sigmoid", json!({})),
        Activation::Tanh => ("TanH", json!({})),
        Activation::Relu { max, threshold, slope } => {
            let (threshold, slope) = (unless_zero(threshold), unless_zero(slope));
            ("ReLU", json!({ "max": max, "negativeSlope": slope, "threshold": threshold }))
        }
        Activation::Relu6 => ("ReLU6", json!({})),
        Activation::LeakyRelu(alpha) => ("LReLU", json!({ "alpha": alpha })),
        Activation::RandomRelu { low, high } => ("RReLU", json!({ "l": low, "u": high })),
        Activation::ThresholdedRelu(theta) => ("ThresholdedReLU", json!({ "theta": theta })),
        Activation::Elu(alpha) => ("ELU", json!({ "alpha": alpha })),
        Activation::Selu => ("SELU", json!({})),
        Activation::HardSigmoid => ("HardSigmoid", json!({})),
        Activation::HardTanh => ("HardTanH", json!({})),
        Activation::SoftPlus => ("SoftPlus", json!({})),
        Activation::SoftSign => ("SoftSign", json!({})),
        Activation::Cube => ("Cube", json!({})),
        Activation::RectifiedTanh => ("RectifiedTanh", json!({})),
        Activation::RationalTanh => ("RationalTanh", json!({})),
        Activation::Swish => ("Swish", json!({})),
        Activation::Mish => ("Mish", json!({})),
        Activation::Gelu { is_precise } => ("GELU", json!({ "precise": is_precise })),
        Activation::Softmax { .. } => ("Softmax", json!({})),
        Activation::Unknown(_) => return Err(unwritable("this activation")),
    };
    let class = format!("org.nd4j.linalg.activations.impl.Activation{class}");
    Ok(with(json!({ "@class": class }), settings))
}

/// Cross-entropy for probabilities, and the mean squared error for anything else.
pub(super) fn loss(function: &Activation) -> Value {
    let (class, settings) = match function {
        Activation::Softmax { .. } => ("MCXENT", json!({ "softmaxClipEps": 1e-10 })),
        Activation::Sigmoid => ("BinaryXENT", json!({ "clipEps": 1e-5 })),
        _ => ("MSE", json!({})),
    };
    let class = format!("org.nd4j.linalg.lossfunctions.impl.Loss{class}");
    json!({ "lossFn": with(json!({ "@class": class }), settings) })
}
