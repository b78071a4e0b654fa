//! Operations that make new values from shapes, or from their arguments alone.

use nd_core::Result;

use super::Family;
use super::Lowering::One;
use super::reshaping::shape_from;
use crate::samediff::side::{Shape, Side};
use crate::samediff::step::{self, Step, invalid};
use crate::samediff::tensor::{Element, Tensor};

pub(super) const OPS: Family = &[
    ("shape_of", One(shape_of)),
    (
        "size",
        One(|step| Ok(Tensor::new(step.x()?.value.unary("Size"), Element::Int, Shape::new()))),
    ),
    ("size_at", One(size_at)),
    ("rank", One(|step| Ok(step.number(step.x()?.rank() as f64, Element::Int)))),
    ("zeroslike", One(|step| filled_like(step, 0.0))),
    ("ones_as", One(|step| filled_like(step, 1.0))),
    ("fill", One(fill)),
    ("range", One(range)),
];

fn shape_of<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    Ok(Tensor::new(x.value.unary("Shape"), Element::Int, vec![Side::Fixed(x.rank())]))
}

fn size_at<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let axis = step::axis(step.integer(0)?, x.rank())?;
    Ok(Tensor::new(x.value.side(axis).squeeze(&[0]), Element::Int, Shape::new()))
}

fn filled_like<'g>(step: &Step<'g>, number: f64) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let cell = step.number(number, step.element.numeric());
    Ok(cell.with(cell.value.binary("Expand", x.value.unary("Shape")), x.shape.clone()))
}

fn fill<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let lengths = step.x()?;
    let element = step.element.numeric();
    let cell = match step.inputs.len() {
        1 => step.number(step.float(0)?, element).value,
        _ => step.single(1, element)?,
    };

    let side = |length| step::size(length, 0, "a length").map(Side::Fixed);
    let shape = match step.stored_ints(0) {
        Some(lengths) => lengths.into_iter().map(side).collect::<Result<_>>()?,
        None => shape_from(step, lengths)?,
    };
    Ok(Tensor::new(cell.binary("Expand", lengths.ints().reshape(&[-1])), element, shape))
}

/// The start, the end and the stride are three inputs, or three arguments of either kind.
fn range<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let element = step.element.numeric();
    let known = |index: usize| match step.inputs.len() {
        0 => step.float(index).or(step.integer(index).map(|int| int as f64)).ok(),
        _ => step.stored_floats(index)?.first().copied(),
    };
    let operand = |index: usize| match known(index) {
        Some(number) => Ok(step.number(number, element).value),
        None => step.single(index, element),
    };
    let operands = [operand(0)?, operand(1)?, operand(2)?];

    let length = match [0, 1, 2].map(known) {
        [_, _, Some(0.0)] => return Err(invalid("its stride is 0")),
        [Some(start), Some(end), Some(stride)] => {
            Side::Fixed(((end - start) / stride).ceil() as usize)
        }
        _ => Side::Open,
    };
    Ok(Tensor::new(step.graph().call("Range", &operands).value(), element, vec![length]))
}
