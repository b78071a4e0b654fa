//! Comparisons, logic, casts, and choosing between values.

use nd_core::Result;

use super::Family;
use super::Lowering::One;
use crate::graph::Value;
use crate::samediff::step::{Step, unsupported};
use crate::samediff::tensor::{Element, Tensor};

pub(super) const OPS: Family = &[
    ("equals", One(|step| compare(step, "Equal"))),
    ("equals_scalar", One(|step| compare(step, "Equal"))),
    ("not_equals", One(|step| Ok(not(&compare(step, "Equal")?)))),
    ("notequals_scalar", One(|step| Ok(not(&compare(step, "Equal")?)))),
    ("less", One(|step| compare(step, "Less"))),
    ("lessthan_scalar", One(|step| compare(step, "Less"))),
    ("less_equal", One(|step| compare(step, "LessOrEqual"))),
    ("lessthanorequal_scalar", One(|step| compare(step, "LessOrEqual"))),
    ("greater", One(|step| compare(step, "Greater"))),
    ("greaterthan_scalar", One(|step| compare(step, "Greater"))),
    ("greater_equal", One(|step| compare(step, "GreaterOrEqual"))),
    ("greaterthanorequal_scalar", One(|step| compare(step, "GreaterOrEqual"))),
    ("and", One(|step| connect(step, "And"))),
    ("boolean_and", One(|step| connect(step, "And"))),
    ("or", One(|step| connect(step, "Or"))),
    ("boolean_or", One(|step| connect(step, "Or"))),
    ("xor", One(|step| connect(step, "Xor"))),
    ("boolean_xor", One(|step| connect(step, "Xor"))),
    ("bool_not", One(|step| Ok(not(step.x()?)))),
    ("isnan", One(|step| test(step, |x| x.unary("IsNaN")))),
    ("isinf", One(|step| test(step, |x| x.unary("IsInf")))),
    (
        "isfinite",
        One(|step| test(step, |x| x.unary("IsNaN").binary("Or", x.unary("IsInf")).unary("Not"))),
    ),
    // Every result is cast to the type that the file gives it.
    ("cast", One(|step| Ok(Tensor { stored: None, ..step.x()?.clone() }))),
    ("ClipByValue", One(clip)),
    ("select", One(select)),
    ("Where", One(select)),
];

fn compare<'g>(step: &Step<'g>, operator: &str) -> Result<Tensor<'g>> {
    let left = step.x()?;
    let right = step.second_operand()?;
    let element = left.element.max(right.element).numeric();
    let shape = step.broadcast(&left.shape, &right.shape)?;
    Ok(Tensor::new(left.to(element).binary(operator, right.to(element)), Element::Bool, shape))
}

fn connect<'g>(step: &Step<'g>, operator: &str) -> Result<Tensor<'g>> {
    let (left, right) = (step.input(0)?, step.input(1)?);
    let shape = step.broadcast(&left.shape, &right.shape)?;
    Ok(Tensor::new(left.flags().binary(operator, right.flags()), Element::Bool, shape))
}

fn not<'g>(x: &Tensor<'g>) -> Tensor<'g> {
    Tensor::new(x.flags().unary("Not"), Element::Bool, x.shape.clone())
}

fn test<'g>(step: &Step<'g>, holds: fn(Value<'g>) -> Value<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    Ok(Tensor::new(holds(x.floats()), Element::Bool, x.shape.clone()))
}

fn clip<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let bound = |index: usize| match step.inputs.len() {
        1 => Ok(step.graph().scalar(step.float(index)?)),
        _ => step.single(index + 1, Element::Float),
    };
    let clipped = step.graph().call("Clip", &[x.floats(), bound(0)?, bound(1)?]).value();
    Ok(Tensor::of_floats(clipped, x.shape.clone()))
}

fn select<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let [condition, chosen, otherwise] = &step.inputs[..] else {
        return Err(unsupported("nd runs it only with a condition and two values"));
    };
    let shape = step.broadcast(&chosen.shape, &otherwise.shape)?;

    // A vector chooses whole rows.
    let mut condition = condition.converted(Element::Bool);
    if condition.rank() == 1 {
        for axis in 1..shape.len() {
            condition = condition.with_new_axis(axis);
        }
    }
    let element = step.element.numeric();
    let value = condition.value.select(chosen.to(element), otherwise.to(element));
    Ok(Tensor::new(value, element, step.broadcast(&condition.shape, &shape)?))
}
