//! Layers that add, drop, repeat or move the cells of a sequence, an image or a volume.

use nd_core::Result;
use nd_model_io::network::Channels;

use super::layer::{Layer, repeats};
use crate::graph::Value;

/// A setting for every axis, from one for each spatial axis.
fn per_axis<T: Copy>(spatial: &[T], neutral: T, channels: Channels) -> Vec<T> {
    let mut all = [&[neutral], spatial].concat();
    all.insert(channels.axis(all.len() + 1), neutral);
    all
}

pub(super) fn pad<'g>(
    layer: &Layer<'g, '_>,
    amounts: &[[i64; 2]],
    channels: Channels,
) -> Result<Value<'g>> {
    let x = layer.checked()?;
    for (side, [start, end]) in layer.space(channels).into_iter().zip(amounts) {
        let least = 1 - start - end;
        layer.require(
            side.is_none_or(|side| side as i64 >= least),
            format_args!("sides of at least {least}"),
        )?;
    }
    Ok(x.pad(&per_axis(amounts, [0; 2], channels), 0.0))
}

pub(super) fn upsample<'g>(
    layer: &Layer<'g, '_>,
    factors: &[usize],
    channels: Channels,
) -> Result<Value<'g>> {
    layer.checked()?;
    let factors = factors.iter().map(|&factor| Ok(repeats(factor, "copies of each cell")? as f32));
    let scales = per_axis(&factors.collect::<Result<Vec<_>>>()?, 1.0, Channels::First);
    layer.channels_first(channels, |x| {
        let call = x.graph.call("Resize", &[x, x.graph.absent(), x.graph.floats(&scales)]);
        let call = call.with("mode", "nearest").with("nearest_mode", "floor");
        Ok(call.with("coordinate_transformation_mode", "asymmetric").value())
    })
}

fn require_blocks(
    layer: &Layer<'_, '_>,
    channels: Channels,
    blocks: &[usize],
    added: [usize; 2],
) -> Result<()> {
    layer.checked()?;
    repeats(blocks[0].saturating_mul(blocks[1]), "cells in a block")?;
    let is_whole = |axis: usize, side: Option<usize>| {
        side.is_none_or(|side| side.saturating_add(added[axis]).is_multiple_of(blocks[axis]))
    };
    let are_whole =
        layer.space(channels).into_iter().enumerate().all(|(axis, side)| is_whole(axis, side));
    layer.require(are_whole, format_args!("whole blocks of {blocks:?}"))
}

pub(super) fn space_to_depth<'g>(
    layer: &Layer<'g, '_>,
    block: usize,
    channels: Channels,
) -> Result<Value<'g>> {
    require_blocks(layer, channels, &[block; 2], [0; 2])?;
    layer.channels_first(channels, |x| Ok(x.call("SpaceToDepth").with("blocksize", block).value()))
}

/// Each place within a block becomes a batch of its own.
pub(super) fn space_to_batch<'g>(
    layer: &Layer<'g, '_>,
    blocks: &[usize],
    padding: &[usize],
    channels: Channels,
) -> Result<Value<'g>> {
    let amounts = [0, 2].map(|start| [padding[start], padding[start + 1]]);
    require_blocks(layer, channels, blocks, amounts.map(|[start, end]| start + end))?;
    let amounts =
        per_axis(&amounts.map(|ends| ends.map(|cells| cells as i64)), [0; 2], Channels::First);
    let (rows, columns) = (blocks[0] as i64, blocks[1] as i64);
    layer.channels_first(channels, |x| {
        let x = x.pad(&amounts, 0.0);
        let part = |place: i64| {
            x.every(rows, 2, place / columns, Value::END).every(
                columns,
                3,
                place % columns,
                Value::END,
            )
        };
        Ok(x.graph.concat(0, &(0..rows * columns).map(part).collect::<Vec<_>>()))
    })
}
