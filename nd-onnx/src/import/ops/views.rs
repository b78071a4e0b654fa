//! Operators that give the same values in another shape or type. No layer is needed for them yet.

use nd_core::Result;

use crate::file::element_type;
use crate::import::call::{Call, Value, resolve};
use crate::import::drafts::Drafts;
use crate::import::fault::{misfit, mixes_examples, refusal};
use crate::import::signal::{Extent, Signal, is_fixed, side};

pub(super) fn identity(call: &mut Call<'_>) -> Result<Vec<Value>> {
    Ok(vec![call.value(0)?.clone()])
}

/// DL4J has only floats. It cuts off their fraction where it takes them for indices.
pub(super) fn cast(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let target = call.node.int("to").map(element_type);
    let keeps_fraction =
        target.as_ref().is_none_or(|dtype| dtype.as_ref().is_ok_and(|dtype| dtype.is_float()));
    let is_index = target.is_some_and(|dtype| dtype.is_ok_and(|dtype| dtype.size() >= 4));
    let is_only_looked_up =
        !call.readers.is_empty() && call.readers.iter().all(|node| node.op_type == "Gather");
    let is_whole = call.drafts.sources.get(signal.source).is_some_and(|source| source.is_integer);

    if keeps_fraction || (is_index && (is_only_looked_up || is_whole)) {
        return Ok(signal);
    }
    Err(refusal("rounds values that are no indices"))
}

pub(super) fn transpose(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let rank = signal.rank();
    let order = call.node.sizes("perm").unwrap_or_else(|| (0..rank).rev().collect());
    if order.len() != rank || !(0..rank).all(|axis| order.contains(&axis)) {
        return Err(misfit(format!("{order:?} is no order of {rank} axes")));
    }
    Ok(Signal { axes: order.iter().map(|&axis| signal.axes[axis].clone()).collect(), ..signal })
}

pub(super) fn flatten(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let cut = match call.node.int("axis").unwrap_or(1) {
        axis if axis == signal.rank() as i64 => signal.rank(),
        axis => resolve(axis, signal.rank())?,
    };
    let (rows, columns) = signal.axes.split_at(cut);
    Ok(Signal { axes: vec![rows.concat(), columns.concat()], ..signal })
}

pub(super) fn squeeze(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let shape = signal.shape();
    let units = || (0..shape.len()).filter(|&axis| shape[axis] == 1).collect();
    let dropped: Vec<_> = call.axes(1, shape.len())?.unwrap_or_else(units);
    if dropped.iter().any(|&axis| shape[axis] != 1) {
        return Err(misfit(format!("it drops the axes {dropped:?} of {shape:?}")));
    }
    let kept = (0..shape.len()).filter(|axis| !dropped.contains(axis));
    regroup(call.drafts, signal, &kept.map(|axis| shape[axis]).collect::<Vec<_>>())
}

pub(super) fn unsqueeze(call: &mut Call<'_>) -> Result<Signal> {
    let mut signal = call.signal(0)?;
    let count = call.ints("axes", 1)?.map_or(0, |axes| axes.len());
    let mut added = call.axes(1, signal.rank() + count)?.unwrap_or_default();
    added.sort_unstable();
    for axis in added {
        signal.axes.insert(axis, Vec::new());
    }
    Ok(signal)
}

pub(super) fn reshape(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let old_shape = signal.shape();
    let stated = call.constant(1)?.ints()?;
    let no_fit = || misfit(format!("it gives {old_shape:?} the shape {stated:?}"));

    let stated_side = |(axis, &side): (usize, &i64)| match side {
        -1 => Some(1),
        0 if !call.node.flag("allowzero") => old_shape.get(axis).copied(),
        _ => usize::try_from(side).ok().filter(|&side| side > 0),
    };
    let shape: Option<Vec<_>> = stated.iter().enumerate().map(stated_side).collect();
    let mut shape = shape.ok_or_else(no_fit)?;

    let len = |shape: &[usize]| shape.iter().copied().fold(1, usize::saturating_mul);
    if let Some(rest) = stated.iter().position(|&side| side == -1) {
        shape[rest] = len(&old_shape) / len(&shape);
    }
    if len(&shape) != len(&old_shape) {
        return Err(no_fit());
    }
    regroup(call.drafts, signal, &shape)
}

fn regroup(drafts: &mut Drafts, signal: Signal, shape: &[usize]) -> Result<Signal> {
    if let Some(regrouped) = signal.regrouped(shape) {
        return Ok(regrouped);
    }

    // As one row, an example can be cut anywhere.
    let batch = signal.batch();
    let factors = signal.axes.concat();
    let example = match signal.batch_axis() {
        Some(_) => factors.strip_prefix(batch.as_slice()).ok_or_else(mixes_examples)?,
        None => &factors,
    };
    let lead = factors[..factors.len() - example.len()].to_vec();
    let mut rows = drafts.arrange(signal, vec![batch, example.to_vec()])?;
    rows.axes = vec![lead, Vec::new()];
    rows.replace(1, 1, side(example), if is_fixed(example) { Extent::Fixed } else { Extent::Open });
    rows.regrouped(shape).ok_or_else(mixes_examples)
}
