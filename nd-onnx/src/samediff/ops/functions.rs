//! The functions of mathematics, cell by cell.

use nd_core::Result;

use super::Family;
use super::Lowering::One;
use crate::graph::Value;
use crate::proto;
use crate::samediff::step::Step;
use crate::samediff::tensor::Tensor;

pub(super) const OPS: Family = &[
    ("abs", One(|step| of_numbers(step, |x| x.unary("Abs")))),
    ("neg", One(|step| of_numbers(step, |x| x.unary("Neg")))),
    ("sign", One(|step| of_numbers(step, |x| x.unary("Sign")))),
    ("square", One(|step| of_numbers(step, Value::squared))),
    ("cube", One(|step| of_numbers(step, |x| x.squared() * x))),
    ("floor", One(|step| operator(step, "Floor"))),
    ("ceil", One(|step| operator(step, "Ceil"))),
    ("rint", One(|step| operator(step, "Round"))),
    ("round", One(|step| of_floats(step, round_away_from_zero))),
    ("Reciprocal", One(|step| operator(step, "Reciprocal"))),
    ("sqrt", One(|step| operator(step, "Sqrt"))),
    ("rsqrt", One(|step| of_floats(step, |x| x.unary("Sqrt").unary("Reciprocal")))),
    ("exp", One(|step| operator(step, "Exp"))),
    ("expm1", One(|step| of_floats(step, |x| x.unary("Exp") - 1.0))),
    ("log", One(|step| operator(step, "Log"))),
    ("log1p", One(|step| of_floats(step, |x| (x + 1.0).unary("Log")))),
    ("log_x", One(|step| with_scalar(step, |x, base| x.unary("Log") / base.ln()))),
    ("erf", One(|step| operator(step, "Erf"))),
    ("erfc", One(|step| of_floats(step, |x| x.graph.scalar(1.0) - x.unary("Erf")))),
    ("sin", One(|step| operator(step, "Sin"))),
    ("cos", One(|step| operator(step, "Cos"))),
    ("tan", One(|step| operator(step, "Tan"))),
    ("asin", One(|step| operator(step, "Asin"))),
    ("acos", One(|step| operator(step, "Acos"))),
    ("atan", One(|step| operator(step, "Atan"))),
    ("sinh", One(|step| operator(step, "Sinh"))),
    ("cosh", One(|step| operator(step, "Cosh"))),
    ("asinh", One(|step| operator(step, "Asinh"))),
    ("acosh", One(|step| operator(step, "Acosh"))),
    ("atanh", One(|step| operator(step, "Atanh"))),
    ("step", One(|step| with_scalar(step, exceeds))),
];

pub(super) fn of_floats<'g>(
    step: &Step<'g>,
    formula: impl FnOnce(Value<'g>) -> Value<'g>,
) -> Result<Tensor<'g>> {
    let x = step.x()?;
    Ok(Tensor::of_floats(formula(x.floats()), x.shape.clone()))
}

pub(super) fn with_scalar<'g>(
    step: &Step<'g>,
    formula: fn(Value<'g>, f64) -> Value<'g>,
) -> Result<Tensor<'g>> {
    let scalar = step.scalar()?;
    of_floats(step, |x| formula(x, scalar))
}

fn operator<'g>(step: &Step<'g>, name: &str) -> Result<Tensor<'g>> {
    of_floats(step, |x| x.unary(name))
}

/// Integers stay integers.
fn of_numbers<'g>(step: &Step<'g>, formula: fn(Value<'g>) -> Value<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let element = x.element.numeric();
    Ok(Tensor::new(formula(x.to(element)), element, x.shape.clone()))
}

fn round_away_from_zero(x: Value<'_>) -> Value<'_> {
    let size = x.unary("Abs");
    let whole = size.unary("Floor");
    let rounds_up = (size - whole).binary("GreaterOrEqual", x.graph.scalar(0.5));
    (whole + rounds_up.cast(proto::FLOAT)) * x.unary("Sign")
}

fn exceeds(x: Value<'_>, threshold: f64) -> Value<'_> {
    x.binary("Greater", x.graph.scalar(threshold)).cast(proto::FLOAT)
}
