//! Means, sums and maxima over whole axes, and the distance of two signals.

use nd_core::Result;
use nd_model_io::internal::network::Op;
use nd_model_io::internal::network::layers::pooling::{GlobalPooling, Method};
use nd_model_io::internal::network::layers::vertices::L2Distance;

use crate::import::call::Call;
use crate::import::drafts::Drafts;
use crate::import::fault::{misfit, mixes_examples, refusal};
use crate::import::signal::{Axis, Signal, has_batch};

pub(super) fn global_pooling(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let method = if call.operator() == "GlobalMaxPool" { Method::Max } else { Method::Average };
    let axes: Vec<_> = (2..signal.rank()).collect();
    reduce(call.drafts, signal, method, &axes)
}

pub(super) fn along_axes(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let method = match call.operator() {
        "ReduceMax" => Method::Max,
        "ReduceSum" => Method::Sum,
        _ => Method::Average,
    };
    let axes = reduced_axes(call, signal.rank())?;
    let mut result = reduce(call.drafts, signal, method, &axes)?;
    if !keeps_axes(call) {
        let kept = result.axes.into_iter().enumerate().filter(|(axis, _)| !axes.contains(axis));
        result.axes = kept.map(|(_, factors)| factors).collect();
    }
    Ok(result)
}

pub(super) fn reduced_axes(call: &Call<'_>, rank: usize) -> Result<Vec<usize>> {
    let axes = call.axes(1, rank)?.unwrap_or_default();
    let means_all = axes.is_empty() && !call.node.flag("noop_with_empty_axes");
    Ok(if means_all { (0..rank).collect() } else { axes })
}

pub(super) fn keeps_axes(call: &Call<'_>) -> bool {
    call.node.int("keepdims") != Some(0)
}

/// The axes stay, with a side of 1.
fn reduce(
    drafts: &mut Drafts,
    mut signal: Signal,
    method: Method,
    axes: &[usize],
) -> Result<Signal> {
    let reduced: Axis = axes.iter().flat_map(|&axis| signal.axes[axis].clone()).collect();
    if has_batch(&reduced) {
        return Err(mixes_examples());
    }
    if reduced.is_empty() {
        return Ok(signal);
    }

    let rank = signal.stored.len();
    let is_pooled = |&position: &usize| {
        let stored = &signal.stored[position];
        (position > 1 || !stored.is_empty()) && stored.iter().all(|factor| reduced.contains(factor))
    };
    let mut positions: Vec<_> = (1..rank).filter(is_pooled).collect();
    let pooled_factors: usize =
        positions.iter().map(|&position| signal.stored[position].len()).sum();
    if pooled_factors < reduced.len() || positions.len() == rank - 1 || rank > 5 {
        let sequences =
            vec![signal.batch(), signal.others(&reduced), signal.others(&signal.others(&reduced))];
        signal = drafts.arrange(signal, sequences)?;
        positions = vec![2];
    }

    let is_usual = positions.iter().copied().eq(2..signal.stored.len());
    let stated_axes = if is_usual { Vec::new() } else { positions.clone() };
    let mut result = drafts
        .apply(signal, Op::GlobalPooling(GlobalPooling { method, stated_axes, collapses: true }));
    for &position in positions.iter().rev() {
        result.collapse(position);
    }
    Ok(result)
}

/// The operands are the first signal, the axes of the sum, and the second signal.
pub(super) fn distance(call: &mut Call<'_>) -> Result<Signal> {
    if reduced_axes(call, 2)? != [1] || !keeps_axes(call) {
        return Err(refusal("is no distance of whole examples"));
    }
    let signals = [call.signal(0)?, call.signal(2)?];
    if signals[0].shape() != signals[1].shape() || signals[0].rank() == 0 {
        return Err(misfit("its operands differ in shape"));
    }

    let mut rows = Vec::new();
    for signal in signals {
        if signal.batch_axis().is_some_and(|axis| axis > 0) {
            return Err(mixes_examples());
        }
        let wanted = vec![signal.lead(&signal.axes[0]), signal.axes[1..].concat()];
        rows.push(call.drafts.arrange(signal, wanted)?);
    }
    let source = call.drafts.add(vec![rows[0].source, rows[1].source], Op::L2Distance(L2Distance));
    let Signal { stored, axes, .. } = &rows[0];
    Ok(Signal {
        source,
        stored: vec![stored[0].clone(), Axis::new()],
        axes: vec![axes[0].clone(), Axis::new()],
    })
}
