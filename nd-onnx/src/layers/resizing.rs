//! Layers that add, drop, repeat or move the cells of a sequence, an image or a volume.

use nd_core::Result;
use nd_model_io::internal::network::Channels;
use nd_model_io::internal::network::layers::resizing::{Pad, SpaceToBatch, SpaceToDepth, Upsample};

use super::layer::{Layer, repeats};
use crate::graph::Value;

/// A setting for every axis, from one for each spatial axis.
fn per_axis<T: Copy>(spatial: &[T], neutral: T, channels: Channels) -> Vec<T> {
    let mut all = [&[neutral], spatial].concat();
    all.insert(channels.axis(all.len() + 1), neutral);
    all
}

pub(super) fn pad<'g>(layer: &Layer<'g, '_>, pad: &Pad) -> Value<'g> {
    layer.x().pad(&per_axis(&pad.amounts, [0; 2], pad.channels), 0.0)
}

pub(super) fn upsample<'g>(layer: &Layer<'g, '_>, upsample: &Upsample) -> Result<Value<'g>> {
    let mut factors = Vec::new();
    for &factor in &upsample.factors {
        factors.push(repeats(factor, "copies of each cell")? as f32);
    }
    let scales = per_axis(&factors, 1.0, Channels::First);
    layer.channels_first(upsample.channels, |x| {
        let call = x.graph.call("Resize", &[x, x.graph.absent(), x.graph.floats(&scales)]);
        let call = call.with("mode", "nearest").with("nearest_mode", "floor");
        Ok(call.with("coordinate_transformation_mode", "asymmetric").value())
    })
}

pub(super) fn space_to_depth<'g>(
    layer: &Layer<'g, '_>,
    settings: &SpaceToDepth,
) -> Result<Value<'g>> {
    layer.channels_first(settings.channels, |x| {
        Ok(x.call("SpaceToDepth").with("blocksize", settings.block).value())
    })
}

pub(super) fn space_to_batch<'g>(
    layer: &Layer<'g, '_>,
    settings: &SpaceToBatch,
) -> Result<Value<'g>> {
    let places = repeats(settings.blocks[0] * settings.blocks[1], "cells in a block")? as i64;
    let [height, width] = settings.blocks.map(|side| side as i64);
    let amounts = settings.padding.map(|ends| ends.map(|cells| cells as i64));
    layer.channels_first(settings.channels, |x| {
        let padded = x.pad(&per_axis(&amounts, [0; 2], Channels::First), 0.0);
        let cells_at = |place: i64| {
            let rows = padded.every(height, 2, place / width, Value::END);
            rows.every(width, 3, place % width, Value::END)
        };
        Ok(x.graph.concat(0, &(0..places).map(cells_at).collect::<Vec<_>>()))
    })
}
