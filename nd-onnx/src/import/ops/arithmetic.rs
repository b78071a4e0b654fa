//! Arithmetic between signals, and between a signal and a constant.

use nd_core::Result;
use nd_model_io::internal::network::Activation;
use nd_model_io::internal::network::layers::vertices::Combine;

use super::{activation, scaling};
use crate::import::call::{Call, widen};
use crate::import::constant::{Constant, Weights};
use crate::import::fault::refusal;
use crate::import::signal::Signal;

pub(super) fn binary(call: &mut Call<'_>) -> Result<Signal> {
    let Some(constant_slot) = (0..2).find(|&slot| call.is_constant(slot)) else {
        let how = match call.operator() {
            "Add" => Combine::Add,
            "Sub" => Combine::Subtract,
            _ => Combine::Product,
        };
        let signals = vec![call.signal(0)?, call.signal(1)?];
        return call.drafts.combine(how, signals);
    };

    let mut constant = call.constant(constant_slot)?;
    let mut signal = call.signal(1 - constant_slot)?;
    let axes = scaling::varying_axes(&mut signal, &constant)?;
    match (call.operator(), constant_slot) {
        ("Sub", 0) => signal = call.drafts.scale(signal, -1.0),
        ("Sub", _) => constant = negated(constant)?,
        _ => {}
    }

    let scalar = constant.scalar().map(|number| widen(number as f32));
    let factor = match (call.node.op_type.as_str(), scalar) {
        ("Mul", Some(factor)) => factor,
        ("Div", Some(divisor)) => divisor.recip(),
        ("Mul", None) => {
            return scaling::multiply_along(call.drafts, signal, &axes, constant.into());
        }
        ("Div", None) => {
            let factors = Weights::from(constant).map_each(f32::recip);
            return scaling::multiply_along(call.drafts, signal, &axes, factors);
        }
        (_, Some(term)) => return Ok(call.drafts.shift(signal, finite(term)?)),
        (_, None) => return scaling::add_along(call.drafts, signal, &axes, constant),
    };
    Ok(call.drafts.scale(signal, finite(factor)?))
}

fn negated(constant: Constant) -> Result<Constant> {
    let values = Weights::from(constant).scaled(-1.0).load()?;
    Ok(nd_core::Array::from(values).into())
}

/// A configuration has no way to write any other.
fn finite(number: f64) -> Result<f64> {
    if number.is_finite() { Ok(number) } else { Err(refusal(format!("computes with {number}"))) }
}

/// `Max` and `Min`.
pub(super) fn extreme(call: &mut Call<'_>) -> Result<Signal> {
    let is_maximum = call.operator() == "Max";
    let constant_slot = (0..2).find(|&slot| call.is_constant(slot) && call.operands.len() == 2);
    let Some(slot) = constant_slot else {
        let mut signals = call.signals()?;
        if is_maximum {
            return call.drafts.combine(Combine::Max, signals);
        }
        signals = signals.into_iter().map(|signal| call.drafts.scale(signal, -1.0)).collect();
        let negated = call.drafts.combine(Combine::Max, signals)?;
        return Ok(call.drafts.scale(negated, -1.0));
    };

    let bound = call.scalar(slot)?;
    let signal = call.signal(1 - slot)?;
    let (low, high) = if is_maximum { (bound, None) } else { (None, bound) };
    activation::clamp(call.drafts, signal, low, high)
}

/// `Sum` and `Mean`.
pub(super) fn total(call: &mut Call<'_>) -> Result<Signal> {
    let how = if call.operator() == "Sum" { Combine::Add } else { Combine::Average };
    let signals = call.signals()?;
    call.drafts.combine(how, signals)
}

pub(super) fn negation(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    Ok(call.drafts.scale(signal, -1.0))
}

pub(super) fn power(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    match call.scalar(1)? {
        Some(1.0) => Ok(signal),
        Some(2.0) => Ok(call.drafts.pair(Combine::Product, signal.clone(), &signal)),
        Some(3.0) => Ok(call.drafts.activate(signal, Activation::Cube)),
        _ => Err(refusal("has another exponent than 2 or 3")),
    }
}
