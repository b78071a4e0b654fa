//! Like convolution, but with other weights at every position.

use nd_core::{Release, Result};
use nd_model_io::network::SameDiff;

use super::layer::{Layer, unsupported};
use crate::graph::Value;

/// One spatial axis. A sequence is taken for an image of one column.
#[derive(Clone, Copy)]
struct Side {
    taps: usize,
    stride: usize,
    padding: [usize; 2],
    padded: usize,
    outputs: usize,
}

const COLUMN: Side = Side { taps: 1, stride: 1, padding: [0; 2], padded: 1, outputs: 1 };

fn sides(own: &SameDiff, rank: usize) -> Result<Vec<Side>> {
    let setting = |key| own.fields().per_axis(key, rank, None);
    let [taps, stride, before, inputs, outputs] =
        ["kernel", "stride", "padding", "inputSize", "outputSize"].map(setting);
    let (taps, stride, before, inputs, outputs) = (taps?, stride?, before?, inputs?, outputs?);
    let after = match (own.fields().text("cm"), rank) {
        (Some("Same"), 1) => setting("paddingR")?,
        (Some("Same"), _) => setting("paddingBr")?,
        _ => before.clone(),
    };
    let side = |axis: usize| Side {
        taps: taps[axis],
        stride: stride[axis],
        padding: [before[axis], after[axis]],
        padded: before[axis] + inputs[axis] + after[axis],
        outputs: outputs[axis],
    };
    Ok((0..rank).map(side).collect())
}

pub(super) fn locally_connected<'g>(layer: &Layer<'g, '_>, own: &SameDiff) -> Result<Value<'g>> {
    layer.checked()?;
    let (fields, rank) = (own.fields(), if own.builtin.ends_with("1D") { 1 } else { 2 });
    let (sides, channels, outputs) = (sides(own, rank)?, fields.size("nin")?, fields.size("nout")?);
    let (rows, columns) = (sides[0], sides.get(1).copied().unwrap_or(COLUMN));
    let positions = rows.outputs * columns.outputs;
    let patch = channels.saturating_mul(rows.taps * columns.taps);
    let weights = layer.weight_as("W", &[positions, patch, outputs])?;
    let is_inside =
        |side: &Side| side.outputs.saturating_sub(1) * side.stride + side.taps <= side.padded;
    let cells =
        channels.checked_mul(rows.padded).and_then(|cells| cells.checked_mul(columns.padded));
    layer.require(
        outputs > 0 && cells.is_some() && sides.iter().all(is_inside),
        "room for its kernel",
    )?;

    // From 1.0.0-M1 the patches are numbered by column, but the results are still laid out by row.
    let is_by_column = rank == 2 && layer.is_written_since(Release::M1)?;
    if rank == 2 && !is_by_column && rows.outputs != columns.outputs {
        return Err(unsupported("before 1.0.0-M1, DL4J computes it only for square outputs"));
    }
    let cell = |index: usize| {
        let (position, tap) = (index / patch, index % patch);
        let (row, column) = if is_by_column {
            (position % rows.outputs, position / rows.outputs)
        } else {
            (position / columns.outputs, position % columns.outputs)
        };
        let (channel, tap_row) = (tap / columns.taps / rows.taps, tap / columns.taps % rows.taps);
        let row = channel * rows.padded + row * rows.stride + tap_row;
        (row * columns.padded + column * columns.stride + tap % columns.taps) as i64
    };
    let cells = layer.graph().ints(&(0..positions * patch).map(cell).collect::<Vec<_>>());
    let bias = layer.bias(fields.flag("hasBias", true))?;

    let padding = sides.iter().map(|side| side.padding.map(|cells| cells as i64));
    let padding: Vec<_> = [[0; 2]; 2].into_iter().chain(padding).collect();
    let shape: Vec<_> =
        [0, 0].into_iter().chain(sides.iter().map(|side| side.outputs as i64)).collect();
    let y = layer.channels_first(own.channels(), |x| {
        let patches =
            x.pad(&padding, 0.0).flatten(1).gather(1, cells).reshape(&[0, positions as i64, -1]);
        Ok(patches
            .transpose(&[1, 0, 2])
            .matmul(weights)
            .plus(bias)
            .transpose(&[1, 2, 0])
            .reshape(&shape))
    })?;
    layer.activate_as_it_lies(y)
}
