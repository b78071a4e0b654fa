//! The activations: DL4J's own, and those that its vertices can compute from them.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use nd_core::Result;
use nd_model_io::internal::network::layers::elementwise::{Activate, PRelu};
use nd_model_io::internal::network::layers::vertices::Combine;
use nd_model_io::internal::network::{Activation, Dropout, Op};

use super::scaling;
use crate::import::call::{Call, resolve, widen};
use crate::import::constant::Weights;
use crate::import::drafts::{Drafts, Order};
use crate::import::fault::{mixes_examples, refusal};
use crate::import::pattern::is_same;
use crate::import::signal::{Signal, side};

const SELU_ALPHA: f64 = 1.673_263_242_354_377_2;
const SELU_GAMMA: f64 = 1.050_700_987_355_480_5;
/// The slope of DL4J's hard sigmoid.
const HARD_SLOPE: f64 = 0.2;

/// `erf(x)` is `tanh(x * p(x * x))` to within half the gap between `float32`'s 1 and its next
/// number, for the polynomial `p` of these coefficients, the highest first.
const ERF: [f64; 7] = [
    1.589_602_437_56e-7,
    -5.985_691_085_6e-6,
    8.971_259_038_62e-5,
    -6.257_195_832_5e-4,
    -1.843_836_794_34e-4,
    1.027_654_814_51e-1,
    1.128_379_705_47,
];

pub(super) fn named(call: &mut Call<'_>) -> Result<Signal> {
    let has_default = |name, default| is_same(call.float(name, default), default);
    let activation = match call.operator() {
        "Abs" => Activation::LeakyRelu(-1.0),
        "Elu" => Activation::Elu(call.float("alpha", 1.0)),
        "LeakyRelu" => Activation::LeakyRelu(call.float("alpha", 0.01)),
        "Mish" => Activation::Mish,
        "Relu" => Activation::RELU,
        "Selu" if has_default("alpha", SELU_ALPHA) && has_default("gamma", SELU_GAMMA) => {
            Activation::Selu
        }
        "Sigmoid" => Activation::Sigmoid,
        "Softplus" => Activation::SoftPlus,
        "Softsign" => Activation::SoftSign,
        "Swish" if has_default("alpha", 1.0) => Activation::Swish,
        "Tanh" => Activation::Tanh,
        "ThresholdedRelu" => Activation::ThresholdedRelu(call.float("alpha", 1.0)),
        _ => return Err(refusal("has other constants than DL4J's")),
    };
    let signal = call.signal(0)?;
    Ok(call.drafts.activate(signal, activation))
}

/// DL4J's hard sigmoid has another slope than PyTorch's, and both its GELUs are other functions.
pub(super) fn composed(call: &mut Call<'_>) -> Result<Signal> {
    let x = call.signal(0)?;
    let (slope, offset) = (call.float("alpha", HARD_SLOPE), call.float("beta", 0.5));
    let drafts = &mut *call.drafts;
    let gate = match call.node.op_type.as_str() {
        "Erf" => return Ok(erf(drafts, &x)),
        "HardSigmoid" => return Ok(hard_sigmoid(drafts, x, slope, offset)),
        "HardSwish" => hard_sigmoid(drafts, x.clone(), 1.0 / 6.0, 0.5),
        _ => {
            let signed = if call.node.text("approximate") == Some("tanh") {
                gelu_tanh(drafts, &x)
            } else {
                let scaled = drafts.scale(x.clone(), FRAC_1_SQRT_2);
                erf(drafts, &scaled)
            };
            let doubled = drafts.shift(signed, 1.0);
            drafts.scale(doubled, 0.5)
        }
    };
    Ok(drafts.pair(Combine::Product, x, &gate))
}

fn hard_sigmoid(drafts: &mut Drafts, x: Signal, slope: f64, offset: f64) -> Signal {
    let scaled = drafts.scale(x, slope / HARD_SLOPE);
    let shifted = drafts.shift(scaled, (offset - 0.5) / HARD_SLOPE);
    drafts.activate(shifted, Activation::HardSigmoid)
}

/// `tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))`
fn gelu_tanh(drafts: &mut Drafts, x: &Signal) -> Signal {
    let cube = drafts.activate(x.clone(), Activation::Cube);
    let term = drafts.scale(cube, 0.044_715);
    let sum = drafts.pair(Combine::Add, term, x);
    let scaled = drafts.scale(sum, FRAC_2_PI.sqrt());
    drafts.activate(scaled, Activation::Tanh)
}

fn erf(drafts: &mut Drafts, x: &Signal) -> Signal {
    let square = drafts.pair(Combine::Product, x.clone(), x);
    let highest = drafts.scale(square.clone(), ERF[0]);
    let mut polynomial = drafts.shift(highest, ERF[1]);
    for &coefficient in &ERF[2..] {
        let product = drafts.pair(Combine::Product, polynomial, &square);
        polynomial = drafts.shift(product, coefficient);
    }
    let argument = drafts.pair(Combine::Product, polynomial, x);
    drafts.activate(argument, Activation::Tanh)
}

pub(super) fn clip(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let (low, high) = (call.scalar(1)?, call.scalar(2)?);
    clamp(call.drafts, signal, low, high)
}

pub(super) fn clamp(
    drafts: &mut Drafts,
    x: Signal,
    low: Option<f64>,
    high: Option<f64>,
) -> Result<Signal> {
    let low = low.filter(|&low| low != f64::NEG_INFINITY && low != f64::from(f32::MIN));
    let high = high.filter(|&high| high != f64::INFINITY && high != f64::from(f32::MAX));
    let [low, high] = [low, high].map(|bound| bound.map(|bound| widen(bound as f32)));
    let relu = |max| Activation::Relu { max, threshold: 0.0, slope: 0.0 };

    Ok(match (low, high) {
        _ if low.into_iter().chain(high).any(|bound| !bound.is_finite())
            || (high.is_some() && low >= high) =>
        {
            return Err(refusal("has no range between its bounds"));
        }
        (None, None) => x,
        (Some(0.0), Some(6.0)) => drafts.activate(x, Activation::Relu6),
        (Some(-1.0), Some(1.0)) => drafts.activate(x, Activation::HardTanh),
        (Some(0.0), max) => drafts.activate(x, relu(max)),
        (Some(low), high) => {
            let above = drafts.shift(x, -low);
            let clamped = drafts.activate(above, relu(high.map(|high| high - low)));
            drafts.shift(clamped, low)
        }
        (None, Some(high)) => {
            let above = drafts.shift(x.clone(), -high);
            let excess = drafts.activate(above, Activation::RELU);
            drafts.pair(Combine::Subtract, x, &excess)
        }
    })
}

pub(super) fn prelu(call: &mut Call<'_>) -> Result<Signal> {
    let mut signal = call.signal(0)?;
    let slopes = call.constant(1)?;
    let varying = scaling::varying_axes(&mut signal, &slopes)?;
    let needed: Vec<_> = (0..signal.rank()).filter(|&axis| !signal.axes[axis].is_empty()).collect();
    let order = Order::of(&signal, &needed).unwrap_or_else(|| Order::plain(&signal, &needed));
    if order.lead.is_some_and(|lead| varying.contains(&lead)) {
        return Err(mixes_examples());
    }
    let signal = call.drafts.in_order(signal, &order)?;

    // The slopes' axes, in the order in which the signal's are stored.
    let own_shape = varying.iter().map(|&axis| side(&signal.axes[axis])).collect();
    let own_axis = |axis: &usize| varying.iter().position(|varying| varying == axis);
    let slopes = Weights::from(slopes)
        .reshaped(own_shape)
        .permuted(order.rest.iter().filter_map(own_axis).collect());

    let own_side = |axis: &usize| own_axis(axis).map(|_| side(&signal.axes[*axis]));
    let mut sides: Vec<_> = order.rest.iter().map(own_side).collect();
    sides.resize(signal.stored.len() - 1, None);
    Ok(call.drafts.apply_layer(signal, Op::PRelu(PRelu { sides }), vec![("W", slopes)]))
}

pub(super) fn softmax(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let classes = signal.axes[resolve(call.node.int("axis").unwrap_or(-1), signal.rank())?].clone();
    call.drafts.softmax(signal, &classes)
}

/// It does nothing in a prediction, and stays for further training.
pub(super) fn dropout(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let ratio = call.scalar(1)?.map_or(call.float("ratio", 0.5), |ratio| widen(ratio as f32));
    if ratio.is_nan() || ratio <= 0.0 || ratio >= 1.0 {
        return Ok(signal);
    }
    let op = Op::Activate(Activate { activation: None, layout: None });
    let result = call.drafts.apply_layer(signal, op, Vec::new());
    call.drafts.all[result.source].dropout = Some(Dropout::Values(widen((1.0 - ratio) as f32)));
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::ERF;

    /// By its series of positive terms, which loses no digits.
    fn erf(x: f64) -> f64 {
        let next = |&(n, term): &(f64, f64)| Some((n + 1.0, term * 2.0 * x * x / (2.0 * n + 3.0)));
        let terms = std::iter::successors(Some((0.0, x)), next).take(400).map(|(_, term)| term);
        std::f64::consts::FRAC_2_SQRT_PI * (-x * x).exp() * terms.sum::<f64>()
    }

    #[test]
    fn the_polynomial_gives_erf_as_exactly_as_float32_can() {
        for x in (0..10_000).map(|step| f64::from(step) / 1000.0) {
            let polynomial = ERF.iter().fold(0.0, |sum, coefficient| sum * x * x + coefficient);
            let error = ((x * polynomial).tanh() - erf(x)).abs();
            assert!(error < f64::from(f32::EPSILON) / 2.0, "{error} at {x}");
        }
    }
}
