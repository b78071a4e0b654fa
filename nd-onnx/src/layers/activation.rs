//! The activations, in DL4J's definitions, some of which are not the textbook's.

use std::f64::consts::FRAC_2_PI;

use nd_model_io::internal::network::Activation;

use crate::graph::Value;

pub(crate) fn activate<'g>(activation: &Activation, x: Value<'g>) -> Value<'g> {
    match *activation {
        // An export does not begin if any activation is unknown.
        Activation::Identity | Activation::Unknown(_) => x,
        Activation::Sigmoid => x.unary("Sigmoid"),
        Activation::Tanh => x.unary("Tanh"),
        Activation::Relu { max, threshold, slope } => {
            let y = relu(x, threshold, slope);
            max.map_or(y, |max| capped(y, max))
        }
        Activation::Relu6 => capped(x.unary("Relu"), 6.0),
        Activation::LeakyRelu(alpha) => x.call("LeakyRelu").with("alpha", alpha).value(),
        // At inference DL4J takes the mean slope for a floor.
        Activation::RandomRelu { low, high } => floored(x, low.midpoint(high)),
        Activation::ThresholdedRelu(theta) => {
            x.call("ThresholdedRelu").with("alpha", theta).value()
        }
        Activation::Elu(alpha) => x.call("Elu").with("alpha", alpha).value(),
        Activation::Selu => x.unary("Selu"),
        Activation::HardSigmoid => {
            x.call("HardSigmoid").with("alpha", 0.2).with("beta", 0.5).value()
        }
        Activation::HardTanh => x.clip(-1.0, 1.0),
        Activation::SoftPlus => x.unary("Softplus"),
        Activation::SoftSign => x.unary("Softsign"),
        Activation::Cube => cube(x),
        Activation::RectifiedTanh => x.unary("Tanh").unary("Relu"),
        Activation::RationalTanh => {
            let y = x * (2.0 / 3.0);
            let square = y * y;
            let rise = y.unary("Abs") + square + square * square * 1.41645;
            y.unary("Sign") * (x.graph.scalar(1.0) - (rise + 1.0).unary("Reciprocal")) * 1.7159
        }
        Activation::Swish => x * x.unary("Sigmoid"),
        Activation::Mish => x * x.unary("Softplus").unary("Tanh"),
        Activation::Gelu { is_precise: false } => x * (x * 1.702).unary("Sigmoid"),
        // DL4J has the constant inside the cube.
        Activation::Gelu { is_precise: true } => {
            x * 0.5 * (((x + cube(x * 0.044_715)) * FRAC_2_PI.sqrt()).unary("Tanh") + 1.0)
        }
        Activation::Softmax { .. } => x.softmax(-1),
    }
}

fn relu(x: Value<'_>, threshold: f64, slope: f64) -> Value<'_> {
    if threshold == 0.0 && slope == 0.0 {
        return x.unary("Relu");
    }
    let is_below = x.binary("Less", x.graph.scalar(threshold));
    x.graph.call("Where", &[is_below, (x - threshold) * slope, x]).value()
}

/// DL4J gives the cap for NaN. So does our `Min`, where `Clip` would keep NaN.
fn capped(x: Value<'_>, cap: f64) -> Value<'_> {
    x.binary("Min", x.graph.scalar(cap))
}

/// DL4J keeps NaN here. So does `Clip`, where our `Max` would give the floor.
pub(crate) fn floored(x: Value<'_>, floor: f64) -> Value<'_> {
    x.graph.call("Clip", &[x, x.graph.scalar(floor)]).value()
}

fn cube(x: Value<'_>) -> Value<'_> {
    x * x * x
}
