//! Taking a part of an axis: some features, a window, the last step, or all steps backwards.

use std::ops::Range;

use nd_core::Result;
use nd_model_io::internal::network::Op;
use nd_model_io::internal::network::layers::steps::{LastStep, ReverseTime};
use nd_model_io::internal::network::layers::vertices::{Subset, Unstack};

use super::sliding::Space;
use super::{dense, resizing};
use crate::import::call::{Call, Value, resolve};
use crate::import::drafts::Drafts;
use crate::import::fault::{misfit, mixes_examples, refusal};
use crate::import::inputs::LONGEST_SIDE;
use crate::import::signal::{Extent, Signal, has_batch, is_fixed, side};

/// Every `step`th index of a range, which counts from the end if the axis is reversed first.
#[derive(Clone)]
struct Selection {
    range: Range<usize>,
    step: usize,
    is_reversed: bool,
}

impl From<Range<usize>> for Selection {
    fn from(range: Range<usize>) -> Self {
        Self { range, step: 1, is_reversed: false }
    }
}

impl Selection {
    /// As `Slice` reads these numbers.
    fn of_slice(side: usize, start: i64, end: i64, step: i64) -> Self {
        let side = side as i64;
        let [start, end] = [start, end].map(|index| if index < 0 { index + side } else { index });
        let [start, end] = if step > 0 {
            [start.clamp(0, side), end.clamp(0, side)]
        } else {
            [side - 1 - start.clamp(0, side - 1), side - 1 - end.clamp(-1, side - 1)]
        };
        let is_reversed = step < 0;
        let step = (step.unsigned_abs() as usize).min(LONGEST_SIDE);
        Self { range: start as usize..end as usize, step, is_reversed }
    }
}

pub(super) fn slice(call: &mut Call<'_>) -> Result<Vec<Value>> {
    let mut value = call.value(0)?.clone();
    let shape = value.shape().unwrap_or_default();
    let starts = call.constant(1)?.ints()?;
    let ends = call.constant(2)?.ints()?;
    let axes =
        call.axes(3, shape.len())?.unwrap_or_else(|| (0..shape.len().min(starts.len())).collect());
    let steps = call.ints("steps", 4)?.unwrap_or_else(|| vec![1; starts.len()]);
    if [ends.len(), axes.len(), steps.len()] != [starts.len(); 3] || steps.contains(&0) {
        return Err(misfit("its starts, ends, axes and steps do not fit each other"));
    }

    for (index, &axis) in axes.iter().enumerate() {
        let selection = Selection::of_slice(shape[axis], starts[index], ends[index], steps[index]);
        value = select(call.drafts, value, axis, selection)?;
    }
    Ok(vec![value])
}

pub(super) fn split(call: &mut Call<'_>) -> Result<Vec<Value>> {
    let value = call.value(0)?.clone();
    let shape = value.shape().unwrap_or_default();
    let axis = resolve(call.node.int("axis").unwrap_or(0), shape.len())?;
    let count = call.node.output.len();
    let even = || vec![shape[axis].div_ceil(count) as i64; count];
    let lengths = call.ints("split", 1)?.unwrap_or_else(even);

    let mut parts = Vec::new();
    let mut start = 0_usize;
    for &length in lengths.iter().take(count) {
        let end = start.saturating_add(length.max(0) as usize).min(shape[axis]);
        parts.push(select(call.drafts, value.clone(), axis, (start..end).into())?);
        start = end;
    }
    Ok(parts)
}

pub(super) fn gather(call: &mut Call<'_>) -> Result<Vec<Value>> {
    if call.is_constant(0) {
        return Ok(vec![Value::Signal(dense::embedding(call)?)]);
    }
    let value = call.value(0)?.clone();
    let shape = value.shape().unwrap_or_default();
    let axis = resolve(call.node.int("axis").unwrap_or(0), shape.len())?;
    let listed = call.constant(1)?;
    let in_range = |index| {
        resolve(index, shape[axis])
            .map_err(|_| misfit(format!("{shape:?} has no index {index} along axis {axis}")))
    };
    let indices = listed.ints()?.into_iter().map(in_range).collect::<Result<Vec<_>>>()?;

    let is_run = indices.windows(2).all(|pair| pair[0] + 1 == pair[1]);
    let value = match (listed.shape(), indices.first()) {
        ([], Some(&index)) => {
            let mut signal = select(call.drafts, value, axis, (index..index + 1).into())?
                .into_signal(call.drafts)?;
            if !signal.axes.remove(axis).is_empty() {
                return Err(misfit("it picks from a symbolic side of 1"));
            }
            Value::Signal(signal)
        }
        (&[count], Some(&first)) if is_run => {
            select(call.drafts, value, axis, (first..first + count).into())?
        }
        (&[count], Some(_)) if shape[axis] == 1 => {
            let signal = value.into_signal(call.drafts)?;
            Value::Signal(resizing::repeat_along(call.drafts, signal, axis, count)?)
        }
        _ => return Err(refusal("picks indices that are no range")),
    };
    Ok(vec![value])
}

fn select(drafts: &mut Drafts, value: Value, axis: usize, selection: Selection) -> Result<Value> {
    let Selection { range, step, is_reversed } = selection;
    if range.is_empty() {
        return Err(misfit("it takes nothing"));
    }
    if let Value::Pile { axis: piled, parts } = &value
        && *piled == axis
        && !is_reversed
    {
        return Ok(Value::Pile {
            axis,
            parts: parts[range].iter().step_by(step).cloned().collect(),
        });
    }

    let mut signal = value.into_signal(drafts)?;
    if is_reversed {
        signal = reverse(drafts, signal, axis)?;
    }
    let factors = signal.axes[axis].clone();
    let length = side(&factors);
    let is_time = !is_fixed(&factors) || (signal.stored.len() == 3 && signal.stored[2] == factors);
    let is_on_second_axis = signal.stored.len() <= 4
        && signal.stored.get(1).is_some_and(|stored| stored.starts_with(&factors));

    Ok(Value::Signal(if range.len() == length && step == 1 {
        signal
    } else if has_batch(&factors) {
        unstack(drafts, signal, axis, &range, step)?
    } else if is_time && range == (length - 1..length) {
        last_step(drafts, signal, axis)?
    } else if !is_fixed(&factors) && range == (0..1) {
        let reversed = reverse(drafts, signal, axis)?;
        last_step(drafts, reversed, axis)?
    } else if is_on_second_axis && step == 1 && is_fixed(&signal.stored[1]) {
        subset(drafts, signal, axis, &range)
    } else {
        let mut space = Space::along(drafts, signal, &[axis])?;
        space.pad(drafts, &[[-(range.start as i64), range.end as i64 - length as i64]])?;
        space.thin_out(drafts, &[step]);
        space.signal
    }))
}

pub(super) fn reverse(drafts: &mut Drafts, signal: Signal, axis: usize) -> Result<Signal> {
    let steps = signal.axes[axis].clone();
    if steps.is_empty() {
        return Ok(signal);
    }
    let signal = drafts.with_steps(signal, &steps)?;
    Ok(drafts.apply(signal, Op::ReverseTime(ReverseTime { masked_input: None })))
}

/// The axis stays, with a side of 1.
pub(super) fn last_step(drafts: &mut Drafts, signal: Signal, axis: usize) -> Result<Signal> {
    let steps = signal.axes[axis].clone();
    let signal = drafts.with_steps(signal, &steps)?;
    // DL4J needs an input's name here, even if no mask ever comes with it.
    let masked_input = Some(drafts.all[drafts.origin(&signal)].name.text.clone());
    let mut result = drafts.apply(signal, Op::LastStep(LastStep { masked_input }));
    result.collapse(2);
    Ok(result)
}

/// For an axis that is the slowest part of the second stored one.
fn subset(drafts: &mut Drafts, signal: Signal, axis: usize, range: &Range<usize>) -> Signal {
    let inner = signal.stored[1][signal.axes[axis].len()..].to_vec();
    let subset = Subset { first: range.start * side(&inner), last: range.end * side(&inner) - 1 };
    let mut result = drafts.apply(signal, Op::Subset(subset));
    result.replace(axis, 1, range.len(), Extent::Fixed);
    result.stored[1].extend(inner);
    result
}

/// One of the equal parts of some batches that were stacked.
fn unstack(
    drafts: &mut Drafts,
    mut signal: Signal,
    axis: usize,
    range: &Range<usize>,
    step: usize,
) -> Result<Signal> {
    let batch = signal.batch();
    let stacked = signal.axes[axis].clone();
    let len = range.len();
    let is_part =
        step == 1 && range.start.is_multiple_of(len) && side(&stacked).is_multiple_of(len);
    if !is_part || !len.is_multiple_of(side(&batch)) || signal.lead(&stacked) != stacked {
        return Err(mixes_examples());
    }
    if signal.stored[0] != stacked {
        let rows = vec![stacked.clone(), signal.others(&stacked)];
        signal = drafts.arrange(signal, rows)?;
    }

    let unstack = Unstack { part: range.start / len, parts: side(&stacked) / len };
    let mut result = drafts.apply(signal, Op::Unstack(unstack));
    result.axes[axis] = [result.new_axis(len / side(&batch), Extent::Fixed), batch].concat();
    result.stored[0].clone_from(&result.axes[axis]);
    Ok(result)
}
