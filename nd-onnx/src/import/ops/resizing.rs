//! Operators that add, repeat or move the cells of a sequence, an image or a volume.

use nd_core::Result;
use nd_model_io::internal::network::layers::resizing::{SpaceToDepth, Upsample};
use nd_model_io::internal::network::layers::steps::{Repeat, Steps};
use nd_model_io::internal::network::{Channels, Op};

use super::sliding::Space;
use crate::import::call::Call;
use crate::import::drafts::{Drafts, Order};
use crate::import::fault::{misfit, refusal};
use crate::import::inputs::LONGEST_SIDE;
use crate::import::signal::{Extent, Signal, is_fixed, side};

/// `Resize` has its axes only as an attribute, and nothing in this slot.
const NO_OPERAND: usize = 4;

pub(super) fn pad(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let listed = call.axes(3, signal.rank())?.unwrap_or_else(|| (0..signal.rank()).collect());
    let pads = call.ints("pads", 1)?.unwrap_or_default();
    if pads.len() != 2 * listed.len() {
        return Err(misfit(format!("{pads:?} cannot pad {:?}", signal.shape())));
    }

    let ends = (0..listed.len()).map(|index| [pads[index], pads[listed.len() + index]]);
    let (axes, amounts): (Vec<_>, Vec<_>) =
        listed.iter().copied().zip(ends).filter(|&(_, ends)| ends != [0; 2]).unzip();
    if axes.is_empty() {
        return Ok(signal);
    }
    let is_constant = call.node.text("mode").is_none_or(|mode| mode == "constant");
    let has_zeros = call.optional_constant(2)?.map_or(Ok(true), |fill| fill.is_zero())?;
    if !is_constant || !has_zeros {
        return Err(refusal("pads with something else than zeros"));
    }

    let mut space = Space::along(call.drafts, signal, &axes)?;
    space.pad(call.drafts, &amounts)?;
    Ok(space.signal)
}

pub(super) fn upsample(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let shape = signal.shape();
    let listed = call.axes(NO_OPERAND, shape.len())?.unwrap_or_else(|| (0..shape.len()).collect());
    let scales = match call.optional_constant(3)?.filter(|sizes| sizes.len() > 0) {
        Some(sizes) => sizes
            .numbers()?
            .iter()
            .zip(&listed)
            .map(|(size, &axis)| size / shape[axis] as f64)
            .collect(),
        None => call.constant(2)?.numbers()?,
    };
    if scales.len() != listed.len() {
        return Err(misfit(format!("{scales:?} cannot scale {shape:?}")));
    }

    let is_whole =
        |scale: &f64| (1.0..=LONGEST_SIDE as f64).contains(scale) && scale.fract() == 0.0;
    if !repeats_cells(call) || !scales.iter().all(is_whole) {
        return Err(refusal("does not repeat each cell a whole number of times"));
    }
    let factors = listed.into_iter().zip(scales).map(|(axis, scale)| (axis, scale as usize));
    let (axes, factors): (Vec<_>, Vec<_>) = factors.filter(|&(_, factor)| factor > 1).unzip();
    if axes.is_empty() {
        return Ok(signal);
    }

    let mut space = Space::along(call.drafts, signal, &axes)?;
    let sides: Vec<_> =
        space.sides().iter().zip(&factors).map(|(side, factor)| side * factor).collect();
    let upsample = Upsample { factors: space.spread(&factors, 1), channels: Channels::First };
    space.apply(call.drafts, Op::Upsample(upsample), &sides);
    Ok(space.signal)
}

/// Whether a `Resize` by a whole factor takes each new cell from the old one that covers it.
fn repeats_cells(call: &Call<'_>) -> bool {
    let text = |name, default| call.node.text(name).unwrap_or(default);
    let rounding = text("nearest_mode", "round_prefer_floor");
    let is_aligned = match text("coordinate_transformation_mode", "half_pixel") {
        "asymmetric" => rounding == "floor",
        "half_pixel" | "pytorch_half_pixel" => rounding.starts_with("round"),
        _ => false,
    };
    is_aligned
        && text("mode", "nearest") == "nearest"
        && text("keep_aspect_ratio_policy", "stretch") == "stretch"
}

pub(super) fn space_to_depth(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let block = call.node.size("blocksize").unwrap_or(0);
    let (channels, height, width) = match signal.shape()[..] {
        [_, channels, height, width]
            if height.is_multiple_of(block) && width.is_multiple_of(block) =>
        {
            (channels, height, width)
        }
        ref shape => {
            return Err(misfit(format!("{shape:?} is no images of whole blocks of {block}")));
        }
    };

    let mut space = Space::whole(call.drafts.in_order(signal, &Order::channels_first(4))?);
    let op = Op::SpaceToDepth(SpaceToDepth { block, channels: Channels::First });
    space.apply(call.drafts, op, &[height / block, width / block]);
    space.signal.resize(1, 1, channels * block * block);
    Ok(space.signal)
}

/// `Expand` and `Tile`, along axes of length 1.
pub(super) fn repeat(call: &mut Call<'_>) -> Result<Signal> {
    let mut signal = call.signal(0)?;
    let stated = call.constant(1)?.ints()?;
    let missing = stated.len().saturating_sub(signal.rank());
    signal.axes.splice(..0, vec![Vec::new(); missing]);

    let is_expansion = call.operator() == "Expand";
    let broadcasts = |operator: &str| matches!(operator, "Add" | "Mul" | "Sub");
    let is_left_to_readers =
        !call.readers.is_empty() && call.readers.iter().all(|node| broadcasts(&node.op_type));
    if is_expansion && is_left_to_readers {
        return Ok(signal);
    }

    let shape = signal.shape();
    for (axis, &number) in (shape.len() - stated.len()..).zip(&stated) {
        let count = usize::try_from(number).ok().filter(|count| (1..=LONGEST_SIDE).contains(count));
        let count = count.ok_or_else(|| misfit(format!("{stated:?} cannot repeat {shape:?}")))?;
        if count > 1 && !(is_expansion && count == shape[axis]) {
            signal = repeat_along(call.drafts, signal, axis, count)?;
        }
    }
    Ok(signal)
}

pub(super) fn repeat_along(
    drafts: &mut Drafts,
    signal: Signal,
    axis: usize,
    count: usize,
) -> Result<Signal> {
    if !signal.axes[axis].is_empty() {
        return Err(refusal("repeats an axis that is longer than 1"));
    }
    let has_such_steps = |input: &Signal| matches!(&input.stored[..], [_, _, steps] if !is_fixed(steps) && side(steps) == count);
    let (steps, extent) =
        match drafts.sources.iter().position(|source| has_such_steps(&source.signal)) {
            Some(input) => (Steps::OfInput(drafts.all[input].name.text.clone()), Extent::Open),
            None => (Steps::Fixed(count), Extent::Fixed),
        };

    let features = signal.others(&[]);
    let op = Op::Repeat(Repeat::new(steps, side(&features)));
    let rows = vec![signal.batch(), features];
    let rows = drafts.arrange(signal, rows)?;
    let mut result = drafts.apply(rows, op);
    result.stored.push(Vec::new());
    result.replace(axis, 2, count, extent);
    Ok(result)
}
