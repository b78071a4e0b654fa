//! Operations that take indices.

use nd_core::Result;

use super::Family;
use super::Lowering::One;
use crate::graph::Value;
use crate::samediff::side::{Shape, Side};
use crate::samediff::step::{self, MAX_LENGTH, Step, invalid};
use crate::samediff::tensor::{Element, Tensor};

pub(super) const OPS: Family =
    &[("gather", One(gather)), ("gather_nd", One(gather_nd)), ("onehot", One(one_hot))];

/// The axis is the third input or the first argument, and the indices the second input or the
/// other arguments.
fn gather<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let axis = if step.inputs.len() > 2 { step.required_int(2)? } else { step.integer_or(0, 0) };
    let axis = step::axis(axis, x.rank())?;
    step.works_along(x.shape[axis]);

    let known_indices = step.list(1, 1).unwrap_or_default();
    let length = x.shape[axis].fixed().unwrap_or(MAX_LENGTH) as i64;
    if let Some(index) = known_indices.iter().find(|index| !(0..length).contains(index)) {
        return Err(step.misfit(format!("axis {axis} has no entry {index}")));
    }

    let (indices, index_shape) = match (step.inputs.get(1), &known_indices[..]) {
        (Some(indices), _) => (not_from_the_end(indices), indices.shape.clone()),
        (None, []) => return Err(invalid("it has no indices")),
        (None, &[index]) => (step.graph().int(index), Shape::new()),
        (None, indices) => (step.graph().ints(indices), vec![Side::Fixed(indices.len())]),
    };
    let shape = [&x.shape[..axis], &index_shape, &x.shape[axis + 1..]].concat();
    Ok(x.with(x.value.gather(axis, indices), shape))
}

/// ND4J refuses a negative index, which ONNX would count from the end. This makes it one that
/// ONNX refuses too.
fn not_from_the_end<'g>(indices: &Tensor<'g>) -> Value<'g> {
    let values = indices.ints();
    let is_negative = values.binary("Less", values.graph.int(0));
    is_negative.select(values.graph.int(MAX_LENGTH as i64), values)
}

/// The last axis of the indices holds a position along the first axes of the input.
fn gather_nd<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let (x, indices) = (step.input(0)?, step.input(1)?);
    let Some((&depth, index_shape)) = indices.shape.split_last() else {
        return Err(step.misfit("its indices are a scalar"));
    };
    let Some((indexed, kept)) = x.shape.split_at_checked(step.fixed(depth)?) else {
        return Err(step.misfit("it indexes more axes than there are"));
    };
    for &side in indexed {
        step.works_along(side);
    }
    Ok(x.with(x.value.binary("GatherND", not_from_the_end(indices)), [index_shape, kept].concat()))
}

/// An import from TensorFlow has the depth and the two values among its inputs.
fn one_hot<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let graph = step.graph();
    let indices = step.x()?.converted(Element::Int);
    let axis = step::axis(step.integer_or(0, -1), indices.rank() + 1)?;
    let depth = step.integer(1).or_else(|_| step.required_int(1))?;
    let depth = step::size(depth, 1, "a depth")?;

    let element = step.element.numeric();
    let [on, off] = if step.inputs.len() > 3 {
        [step.single(2, element)?, step.single(3, element)?]
    } else {
        let numbers = [step.float(0).unwrap_or(1.0), step.float(1).unwrap_or(0.0)];
        numbers.map(|number| step.number(number, element).value)
    };

    // ONNX's `OneHot` would count a negative index from the end.
    let classes = graph.call("Range", &[0, depth as i64, 1].map(|int| graph.int(int))).value();
    let classes = classes.reshape(&[vec![-1], vec![1; indices.rank() - axis]].concat());
    let Tensor { value, mut shape, .. } = indices.with_new_axis(axis);
    shape[axis] = Side::Fixed(depth);
    Ok(Tensor::new(value.binary("Equal", classes).select(on, off), element, shape))
}
