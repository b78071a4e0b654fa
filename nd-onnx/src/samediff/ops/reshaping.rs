//! The same values under another shape, or in another order.

use nd_core::Result;

use super::Family;
use super::Lowering::{One, Several};
use crate::samediff::side::{self, Shape, Side};
use crate::samediff::step::{self, Step, invalid, unsupported};
use crate::samediff::tensor::Tensor;

pub(super) const OPS: Family = &[
    ("identity", One(|step| step.x().cloned())),
    ("stop_gradient", One(|step| step.x().cloned())),
    ("identity_n", Several(|step| Ok(step.inputs.clone()))),
    ("reshape", One(reshape)),
    ("permute", One(permute)),
    ("transpose", One(permute)),
    ("expand_dims", One(expand)),
    ("squeeze", One(squeeze)),
    ("reverse", One(reverse)),
];

/// A reshape's first argument may be the letter of its order, negated.
const C_ORDER: i64 = -(b'c' as i64);
const F_ORDER: i64 = -(b'f' as i64);

/// In a new shape, it takes what the other sides leave.
const REST: i64 = -1;

fn reshape<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let order_arguments = match step.integers().first() {
        Some(&F_ORDER) => return Err(unsupported("nd reshapes only in c order")),
        Some(&C_ORDER) => 1,
        _ => 0,
    };

    if let Some(lengths) = step.inputs.get(1).filter(|lengths| lengths.stored.is_none()) {
        let shape = shape_from(step, lengths)?;
        return Ok(x.with(x.value.binary("Reshape", lengths.ints().reshape(&[REST])), shape));
    }
    let lengths = step.list(1, order_arguments)?;
    Ok(x.with(x.value.reshape(&lengths), reshaped(step, &x.shape, &lengths)?))
}

/// Of a tensor whose lengths are computed, and so known only in number.
pub(super) fn shape_from(step: &Step<'_>, lengths: &Tensor<'_>) -> Result<Shape> {
    let rank = step.fixed(side::cells(&lengths.shape))?;
    step::check_rank(rank)?;
    Ok(vec![Side::Open; rank])
}

fn reshaped(step: &Step<'_>, old_shape: &[Side], lengths: &[i64]) -> Result<Shape> {
    let rest_axis = lengths.iter().position(|&length| length == REST);
    let side = |(axis, &length): (usize, &i64)| match rest_axis {
        Some(rest_axis) if axis == rest_axis => Ok(Side::ONE),
        _ => step::size(length, 1, "a new length").map(Side::Fixed),
    };
    let mut shape = lengths.iter().enumerate().map(side).collect::<Result<Shape>>()?;
    let stated_cells = step.fixed(side::cells(&shape))?;

    let misfit = || step.misfit(format!("its values do not fill {lengths:?}"));
    match (side::cells(old_shape), rest_axis) {
        (Side::Fixed(cells), None) if cells != stated_cells => return Err(misfit()),
        (Side::Fixed(cells), Some(_)) if cells % stated_cells != 0 => return Err(misfit()),
        (Side::Fixed(cells), Some(axis)) => shape[axis] = Side::Fixed(cells / stated_cells),
        (_, Some(axis)) if keeps_batch(old_shape, &shape, axis) => shape[axis] = Side::Batch,
        (_, Some(axis)) => shape[axis] = Side::Open,
        (_, None) => {}
    }
    Ok(shape)
}

/// Whether as many cells lie before and after `axis` as before and after the old batch axis.
fn keeps_batch(old_shape: &[Side], new_shape: &[Side], axis: usize) -> bool {
    let around = |shape: &[Side], axis: usize| {
        [side::cells(&shape[..axis]), side::cells(&shape[axis + 1..])]
    };
    let old_axis = old_shape.iter().position(|&side| side == Side::Batch);
    old_axis.is_some_and(|old_axis| around(old_shape, old_axis) == around(new_shape, axis))
}

/// Without an order, the axes are reversed.
fn permute<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let rank = step.x()?.rank();
    let listed = step.list(1, 0)?;
    if listed.is_empty() {
        return step.transposed(0, &(0..rank).rev().collect::<Vec<_>>());
    }
    if step::axes(&listed, rank)?.len() != listed.len() {
        return Err(invalid(format!("{listed:?} is no order of axes")));
    }
    let order = listed.iter().map(|&axis| step::axis(axis, rank)).collect::<Result<Vec<_>>>()?;
    step.transposed(0, &order)
}

fn expand<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let axis = step.integer(0).or_else(|_| step.required_int(1))?;
    Ok(x.with_new_axis(step::axis(axis, x.rank() + 1)?))
}

/// Without a list, it drops every axis of length 1.
fn squeeze<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let mut axes = step::axes(&step.list(1, 0)?, x.rank())?;
    if axes.is_empty() {
        for (axis, &side) in x.shape.iter().enumerate() {
            if step.fixed(side)? == 1 {
                axes.push(axis);
            }
        }
    }
    for &axis in &axes {
        step.agree(x.shape[axis], Side::ONE)?;
    }
    Ok(x.without_axes(&axes))
}

fn reverse<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let mut reversed = x.value;
    for axis in step::axes(&step.list(1, 0)?, x.rank())? {
        step.works_along(x.shape[axis]);
        reversed = reversed.reverse(axis);
    }
    Ok(x.with(reversed, x.shape.clone()))
}
