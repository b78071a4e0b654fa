//! Putting tensors together, taking them apart, repeating and padding them.

use nd_core::Result;

use super::Family;
use super::Lowering::{One, Several};
use super::reshaping::shape_from;
use crate::graph::Value;
use crate::samediff::side::{self, Shape, Side};
use crate::samediff::step::{self, Step, invalid, out_of_range};
use crate::samediff::tensor::Tensor;

pub(super) const OPS: Family = &[
    ("concat", One(concat)),
    ("stack", One(stack)),
    ("unstack", Several(unstack)),
    ("split", Several(split)),
    ("split_v", Several(split_unevenly)),
    ("tile", One(tile)),
    ("pad", One(pad)),
    ("mirror_pad", One(|step| pad_as(step, step.integer(0)?.saturating_add(REFLECT)))),
];

const CONSTANT: i64 = 0;
/// The edge is not repeated.
const REFLECT: i64 = 1;
const SYMMETRIC: i64 = 2;

/// An import from TensorFlow has the axis for its last input.
fn concat<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let rank = step.x()?.rank();
    if step.boolean(0) == Some(true) {
        let last = step.inputs.len() - 1;
        return join(step, &step.inputs[..last], step::axis(step.required_int(last)?, rank)?);
    }
    join(step, &step.inputs, step::axis(step.integer(0)?, rank)?)
}

fn stack<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let first = step.x()?;
    let axis = step::axis(step.integer_or(0, 0), first.rank() + 1)?;
    let mut parts = Vec::new();
    for input in &step.inputs {
        step.agree_all(&first.shape, &input.shape)?;
        parts.push(input.with_new_axis(axis));
    }
    join(step, &parts, axis)
}

fn join<'g>(step: &Step<'g>, parts: &[Tensor<'g>], axis: usize) -> Result<Tensor<'g>> {
    let Some(first) = parts.first() else { return Err(invalid("it has nothing to join")) };
    let flattened = |part: &Tensor<'g>| {
        let mut shape = part.shape.clone();
        if let Some(side) = shape.get_mut(axis) {
            *side = Side::ONE;
        }
        shape
    };

    let mut shape = flattened(first);
    let mut length = Side::Fixed(0);
    for part in parts {
        shape = step.agree_all(&shape, &flattened(part))?;
        length = length.plus(part.shape[axis]);
    }
    shape[axis] = length;

    let values: Vec<_> = parts.iter().map(|part| part.to(step.element)).collect();
    Ok(Tensor::new(step.graph().concat(axis, &values), step.element, shape))
}

fn unstack<'g>(step: &Step<'g>) -> Result<Vec<Tensor<'g>>> {
    let x = step.x()?;
    let axis = step::axis(step.integer(0)?, x.rank())?;
    step.agree(x.shape[axis], Side::Fixed(step.operation.outputs().len()))?;
    Ok(equal_parts(step, x, axis)?.iter().map(|part| part.without_axes(&[axis])).collect())
}

/// An import from TensorFlow has the axis for its first input.
fn split<'g>(step: &Step<'g>) -> Result<Vec<Tensor<'g>>> {
    let (x, axis) = match &step.inputs[..] {
        [axis, x] if axis.rank() == 0 => (x, step.required_int(0)?),
        [x, _] if step.integers().len() < 2 => (x, step.required_int(1)?),
        _ => (step.x()?, step.integer_or(1, 0)),
    };
    equal_parts(step, x, step::axis(axis, x.rank())?)
}

/// One for each of the operation's results.
fn equal_parts<'g>(step: &Step<'g>, x: &Tensor<'g>, axis: usize) -> Result<Vec<Tensor<'g>>> {
    let count = step.operation.outputs().len();
    if x.shape[axis].fixed().is_some_and(|length| !length.is_multiple_of(count)) {
        return Err(step.misfit(format!("axis {axis} does not divide into {count} parts")));
    }
    let mut shape = x.shape.clone();
    shape[axis] = shape[axis].map(|length| length / count);
    Ok(x.value.split(axis, count).into_iter().map(|part| x.with(part, shape.clone())).collect())
}

/// One length may be -1, which takes the rest.
fn split_unevenly<'g>(step: &Step<'g>) -> Result<Vec<Tensor<'g>>> {
    let x = step.x()?;
    let axis = step.integer(0).or_else(|_| step.required_int(2))?;
    let axis = step::axis(axis, x.rank())?;
    let listed = step.required_ints(1)?;
    if listed.len() != step.operation.outputs().len() {
        return Err(invalid("it has more lengths or more results"));
    }

    let stated = listed.iter().filter(|&&length| length != -1);
    let stated = stated.map(|&length| step::size(length, 0, "a length")).sum::<Result<usize>>()?;
    let mut parts = Vec::new();
    let mut start = 0;
    for length in listed {
        let length = match usize::try_from(length) {
            Ok(length) => length,
            Err(_) => step.fixed(x.shape[axis])?.saturating_sub(stated),
        };
        let mut shape = x.shape.clone();
        shape[axis] = Side::Fixed(length);
        parts.push(x.with(x.value.slice(axis, start as i64..(start + length) as i64), shape));
        start += length;
    }
    step.agree(x.shape[axis], Side::Fixed(start))?;
    Ok(parts)
}

fn tile<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let (repeats, counts) = match step.inputs.get(1) {
        Some(repeats) if repeats.stored.is_none() => (repeats.ints(), shape_from(step, repeats)?),
        _ => {
            let repeats = step.list(1, 0)?;
            let count = |&count: &i64| step::size(count, 0, "a number of copies").map(Side::Fixed);
            (step.graph().ints(&repeats), repeats.iter().map(count).collect::<Result<_>>()?)
        }
    };
    if counts.len() != x.rank() {
        return Err(step.misfit("it needs a number of copies for each axis"));
    }
    let shape = x.shape.iter().zip(counts).map(|(side, count)| side.times(count)).collect();
    Ok(x.with(x.value.binary("Tile", repeats), shape))
}

fn pad<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    pad_as(step, step.integer(0)?)
}

/// The second input has a row for each axis, with the cells before and after it.
fn pad_as<'g>(step: &Step<'g>, mode: i64) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let amounts = step.input(1)?;
    step.agree(side::cells(&amounts.shape), Side::Fixed(2 * x.rank()))?;
    if mode == CONSTANT && amounts.stored.is_none() {
        let starts_then_ends = amounts.ints().reshape(&[-1, 2]).transpose(&[1, 0]).reshape(&[-1]);
        return with_constant(step, starts_then_ends, vec![Side::Open; x.rank()]);
    }

    let amounts = step.required_ints(1)?.into_iter().map(|cells| step::size(cells, 0, "padding"));
    let amounts = amounts.collect::<Result<Vec<_>>>()?;
    let (amounts, _) = amounts.as_chunks::<2>();
    let padded_side = |(&side, &[before, after]): (&Side, &[usize; 2])| match before + after {
        0 => side,
        added => side.plus(Side::Fixed(added)),
    };
    let shape = x.shape.iter().zip(amounts).map(padded_side).collect();

    match mode {
        CONSTANT => {
            let at_end = |end: usize| amounts.iter().map(move |ends| ends[end] as i64);
            let starts_then_ends: Vec<_> = at_end(0).chain(at_end(1)).collect();
            with_constant(step, step.graph().ints(&starts_then_ends), shape)
        }
        REFLECT | SYMMETRIC => {
            Ok(x.with(mirrored(step, amounts, usize::from(mode == REFLECT))?, shape))
        }
        _ => Err(out_of_range(mode, "a mode of padding")),
    }
}

fn with_constant<'g>(step: &Step<'g>, amounts: Value<'g>, shape: Shape) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let element = x.element.numeric();
    let constant = match step.inputs.len() {
        ..=2 => step.number(step.float(0).unwrap_or(0.0), element).value,
        _ => step.single(2, element)?,
    };
    let padded = step.graph().call("Pad", &[x.to(element), amounts, constant]).value();
    Ok(Tensor::new(padded, element, shape))
}

/// `skipped` cells at each edge are not mirrored. ONNX's `Pad` has only one of the two modes.
fn mirrored<'g>(step: &Step<'g>, amounts: &[[usize; 2]], skipped: usize) -> Result<Value<'g>> {
    let x = step.x()?;
    let mut padded = x.value;
    for (axis, &[before, after]) in amounts.iter().enumerate().filter(|(_, ends)| **ends != [0, 0])
    {
        if x.shape[axis].fixed().is_some_and(|length| length < before.max(after) + skipped) {
            return Err(step.misfit(format!("axis {axis} is shorter than its mirror image")));
        }
        let [before, after, skipped] = [before, after, skipped].map(|cells| cells as i64);
        let start = padded.slice(axis, skipped..skipped + before).reverse(axis);
        let end = padded.reverse(axis).slice(axis, skipped..skipped + after);
        let parts = [(start, before), (padded, 1), (end, after)];
        let parts: Vec<_> =
            parts.into_iter().filter(|&(_, cells)| cells > 0).map(|(part, _)| part).collect();
        padded = step.graph().concat(axis, &parts);
    }
    Ok(padded)
}
