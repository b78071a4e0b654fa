//! Layers that add, drop, repeat or move the cells of a sequence, an image or a volume.

use nd_core::Result;
use serde_json::{Value, json};

use super::class::{format, layer, unwritable};
use crate::network::layers::resizing::{Pad, SpaceToDepth, Upsample};

pub(super) fn pad(pad: &Pad) -> Result<Value> {
    let rank = pad.amounts.len();
    let amounts = pad.amounts.as_flattened();
    let crops = amounts.iter().any(|&cells| cells < 0);
    if crops && amounts.iter().any(|&cells| cells > 0) {
        return Err(unwritable("padding and cropping at once"));
    }

    let (class, key) = match rank {
        _ if crops => (format!("convolutional.Cropping{rank}D"), "cropping"),
        2 => ("ZeroPaddingLayer".to_owned(), "padding"),
        _ => (format!("ZeroPadding{rank}DLayer"), "padding"),
    };
    let cells: Vec<_> = amounts.iter().map(|cells| cells.abs()).collect();
    let mut settings = json!({ key: cells });
    if rank == 2 {
        settings["dataFormat"] = format(pad.channels, 2).into();
    }
    Ok(layer(&class, settings))
}

pub(super) fn upsample(upsample: &Upsample) -> Value {
    let Upsample { factors, channels } = upsample;
    let settings = match factors[..] {
        [factor] => json!({ "size": [factor, factor] }),
        [_, _] => json!({ "size": factors, "format": format(*channels, 2) }),
        _ => json!({ "size": factors, "dataFormat": format(*channels, 3) }),
    };
    layer(&format!("Upsampling{}D", factors.len()), settings)
}

pub(super) fn space_to_depth(moving: &SpaceToDepth) -> Value {
    let settings = json!({ "blockSize": moving.block, "dataFormat": format(moving.channels, 2) });
    layer("SpaceToDepthLayer", settings)
}
