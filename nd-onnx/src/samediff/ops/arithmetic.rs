//! Arithmetic on two tensors that broadcast, or on a tensor and a scalar.

use nd_core::Result;

use super::Family;
use super::Lowering::One;
use crate::graph::Value;
use crate::samediff::step::Step;
use crate::samediff::tensor::{Element, Tensor};

pub(super) const OPS: Family = &[
    ("add", One(|step| binary(step, |a, b| a + b))),
    ("add_scalar", One(|step| binary(step, |a, b| a + b))),
    ("subtract", One(|step| binary(step, |a, b| a - b))),
    ("sub_scalar", One(|step| binary(step, |a, b| a - b))),
    ("reversesubtract", One(|step| binary(step, |a, b| b - a))),
    ("rsub_scalar", One(|step| binary(step, |a, b| b - a))),
    ("multiply", One(|step| binary(step, |a, b| a * b))),
    ("mul_scalar", One(|step| binary(step, |a, b| a * b))),
    ("divide", One(|step| binary(step, |a, b| a / b))),
    ("realdiv", One(|step| binary(step, |a, b| a / b))),
    ("div_scalar", One(|step| binary(step, |a, b| a / b))),
    ("reversedivide", One(|step| binary(step, |a, b| b / a))),
    ("rdiv_scalar", One(|step| binary(step, |a, b| b / a))),
    ("maximum", One(|step| binary(step, |a, b| a.binary("Max", b)))),
    ("max_scalar", One(|step| binary(step, |a, b| a.binary("Max", b)))),
    ("minimum", One(|step| binary(step, |a, b| a.binary("Min", b)))),
    ("scalar_min", One(|step| binary(step, |a, b| a.binary("Min", b)))),
    ("Pow", One(|step| binary(step, |a, b| a.binary("Pow", b)))),
    ("pow", One(|step| binary(step, |a, b| a.binary("Pow", b)))),
    ("squaredsubtract", One(|step| binary(step, |a, b| (a - b).squared()))),
    ("set_scalar", One(|step| binary(step, |a, b| b.binary("Expand", a.unary("Shape"))))),
    // On integers, ND4J's `floordiv` and `mod` round toward zero.
    ("floordiv", One(|step| by_type(step, |a, b| (a / b).unary("Floor"), |a, b| a / b))),
    ("mod", One(|step| by_type(step, floored_remainder, integer_remainder))),
    ("floormod", One(|step| by_type(step, floored_remainder, |a, b| a.binary("Mod", b)))),
    ("fmod_scalar", One(|step| by_type(step, remainder, integer_remainder))),
    ("mergeadd", One(|step| merge(step, "Add"))),
    ("mergemax", One(|step| merge(step, "Max"))),
    ("mergeavg", One(average)),
];

type Formula = for<'g> fn(Value<'g>, Value<'g>) -> Value<'g>;

/// ND4J casts both operands to the type of the result.
fn binary<'g>(step: &Step<'g>, formula: Formula) -> Result<Tensor<'g>> {
    let left = step.x()?;
    let right = step.second_operand()?;
    let element = step.element.numeric();
    let shape = step.broadcast(&left.shape, &right.shape)?;
    Ok(Tensor::new(formula(left.to(element), right.to(element)), element, shape))
}

fn by_type<'g>(step: &Step<'g>, of_floats: Formula, of_ints: Formula) -> Result<Tensor<'g>> {
    binary(step, if step.element == Element::Float { of_floats } else { of_ints })
}

/// It has the sign of the dividend.
fn remainder<'g>(dividend: Value<'g>, divisor: Value<'g>) -> Value<'g> {
    dividend.graph.call("Mod", &[dividend, divisor]).with("fmod", 1_i64).value()
}

fn integer_remainder<'g>(dividend: Value<'g>, divisor: Value<'g>) -> Value<'g> {
    dividend - dividend / divisor * divisor
}

/// It has the sign of the divisor.
fn floored_remainder<'g>(dividend: Value<'g>, divisor: Value<'g>) -> Value<'g> {
    let rest = remainder(dividend, divisor);
    let has_wrong_sign = (rest * divisor.unary("Sign")).binary("Less", rest.graph.scalar(0.0));
    has_wrong_sign.select(rest + divisor, rest)
}

fn merge<'g>(step: &Step<'g>, operator: &str) -> Result<Tensor<'g>> {
    let element = step.element.numeric();
    let mut merged = step.x()?.converted(element);
    for input in &step.inputs[1..] {
        let shape = step.agree_all(&merged.shape, &input.shape)?;
        merged = merged.with(merged.value.binary(operator, input.to(element)), shape);
    }
    Ok(merged)
}

fn average<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let sum = merge(step, "Add")?;
    Ok(Tensor::of_floats(sum.floats() / step.inputs.len() as f64, sum.shape))
}
