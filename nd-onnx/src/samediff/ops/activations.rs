//! The activations, most of which ND4J shares with DL4J's layers, and dropout.

use nd_core::Result;
use nd_model_io::internal::network::Activation;

use super::Family;
use super::Lowering::One;
use super::functions::{of_floats, with_scalar};
use crate::graph::Value;
use crate::layers::{activate, floored};
use crate::samediff::side::{self, Side};
use crate::samediff::step::{self, Step};
use crate::samediff::tensor::Tensor;

pub(super) const OPS: Family = &[
    ("relu", One(|step| with_scalar(step, rectified))),
    (
        "relu6",
        One(|step| with_scalar(step, |x, cutoff| floored(activate(&Activation::Relu6, x), cutoff))),
    ),
    ("leakyrelu", One(|step| shared(step, &Activation::LeakyRelu(step.scalar()?)))),
    ("elu", One(|step| shared(step, &Activation::Elu(step.float(0).unwrap_or(1.0))))),
    ("selu", One(|step| shared(step, &Activation::Selu))),
    ("gelu", One(|step| shared(step, &Activation::Gelu { is_precise: false }))),
    ("precise_gelu", One(|step| shared(step, &Activation::Gelu { is_precise: true }))),
    ("sigmoid", One(|step| shared(step, &Activation::Sigmoid))),
    ("hard_sigmoid", One(|step| shared(step, &Activation::HardSigmoid))),
    ("logsigmoid", One(|step| of_floats(step, |x| x.unary("Neg").unary("Softplus").unary("Neg")))),
    ("tanh", One(|step| shared(step, &Activation::Tanh))),
    ("hardtanh", One(|step| shared(step, &Activation::HardTanh))),
    ("rational_tanh", One(|step| shared(step, &Activation::RationalTanh))),
    ("rectified_tanh", One(|step| shared(step, &Activation::RectifiedTanh))),
    ("softplus", One(|step| shared(step, &Activation::SoftPlus))),
    ("softsign", One(|step| shared(step, &Activation::SoftSign))),
    ("swish", One(|step| shared(step, &Activation::Swish))),
    ("mish", One(|step| shared(step, &Activation::Mish))),
    ("crelu", One(concatenated_relu)),
    ("prelu", One(parametric_relu)),
    ("softmax", One(|step| normalize_exponentials(step, "Softmax"))),
    ("log_softmax", One(|step| normalize_exponentials(step, "LogSoftmax"))),
    // DL4J would drop values at random, even in `output()`.
    ("dropout", One(|step| step.x().cloned())),
    ("dropout_inverted", One(|step| step.x().cloned())),
];

fn shared<'g>(step: &Step<'g>, activation: &Activation) -> Result<Tensor<'g>> {
    of_floats(step, |x| activate(activation, x))
}

/// ND4J's cutoff is a floor.
pub(super) fn rectified(x: Value<'_>, cutoff: f64) -> Value<'_> {
    if cutoff == 0.0 { x.unary("Relu") } else { floored(x, cutoff) }
}

fn concatenated_relu<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let last = step::axis(-1, x.rank())?;
    let mut shape = x.shape.clone();
    shape[last] = shape[last].times(Side::Fixed(2));

    let values = x.floats();
    let both = step.graph().concat(last, &[values, values.unary("Neg")]);
    Ok(Tensor::of_floats(both.unary("Relu"), shape))
}

/// There is a slope for each cell of an example, except along the axes that share one.
fn parametric_relu<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let (x, slopes) = (step.input(0)?, step.input(1)?);
    let shared_axes = step::axes(step.integers(), x.rank())?;
    let side_of = |axis| if shared_axes.contains(&axis) { Side::ONE } else { x.shape[axis] };
    let shape: Vec<_> = (1..x.rank()).map(side_of).collect();
    step.agree(side::cells(&shape), side::cells(&slopes.shape))?;

    let values = x.floats();
    let length = |axis| match side_of(axis) {
        Side::Fixed(length) => step.graph().ints(&[length as i64]),
        _ => values.side(axis),
    };
    let lengths: Vec<_> =
        [step.graph().ints(&[1])].into_iter().chain((1..x.rank()).map(length)).collect();
    let slopes = slopes.floats().binary("Reshape", step.graph().concat(0, &lengths));

    let is_negative = values.binary("Less", step.graph().scalar(0.0));
    let shape = step.broadcast(&x.shape, &[Side::ONE])?;
    Ok(Tensor::of_floats(is_negative.select(values * slopes, values), shape))
}

fn normalize_exponentials<'g>(step: &Step<'g>, operator: &str) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let axis = step::axis(step.integer_or(0, -1), x.rank())?;
    step.works_along(x.shape[axis]);
    of_floats(step, |values| {
        values.call(operator).with("axis", axis as i64 - x.rank() as i64).value()
    })
}
