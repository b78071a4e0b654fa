//! Like convolution, but with other weights at every position.

use nd_core::Result;
use nd_model_io::internal::network::layers::locally_connected::{Axis, LocallyConnected};

use super::activation::activate;
use super::layer::Layer;
use crate::graph::Value;

/// A sequence is taken for an image of one column.
const ONE_COLUMN: Axis = Axis { taps: 1, stride: 1, padding: [0; 2], length: 1, positions: 1 };

pub(super) fn locally_connected<'g>(
    layer: &Layer<'g, '_>,
    settings: &LocallyConnected,
) -> Result<Value<'g>> {
    let weights = layer.weight("W")?;
    let cells = layer.graph().ints(&cells_of_patches(settings));
    let bias = layer.bias(settings.has_bias)?;

    let mut padding = vec![[0; 2]; 2];
    let mut output_shape = vec![0, 0];
    for axis in &settings.axes {
        padding.push(axis.padding.map(|cells| cells as i64));
        output_shape.push(axis.positions as i64);
    }

    let y = layer.channels_first(settings.channels, |x| {
        let patches = x.pad(&padding, 0.0).flatten(1).gather(1, cells);
        let by_position =
            patches.reshape(&[0, settings.positions() as i64, -1]).transpose(&[1, 0, 2]);
        Ok(by_position.matmul(weights).plus(bias).transpose(&[1, 2, 0]).reshape(&output_shape))
    })?;
    Ok(activate(&settings.activation, y))
}

/// For each patch in turn, where its cells lie in the padded input once that is flattened.
fn cells_of_patches(settings: &LocallyConnected) -> Vec<i64> {
    let rows = settings.axes[0];
    let columns = settings.axes.get(1).copied().unwrap_or(ONE_COLUMN);
    let mut cells = Vec::new();
    for position in 0..settings.positions() {
        let (row, column) = if settings.numbers_patches_by_column {
            (position % rows.positions, position / rows.positions)
        } else {
            (position / columns.positions, position % columns.positions)
        };
        for channel in 0..settings.inputs {
            let top = channel * rows.padded_length() + row * rows.stride;
            for line in top..top + rows.taps {
                let start = line * columns.padded_length() + column * columns.stride;
                cells.extend((start..start + columns.taps).map(|cell| cell as i64));
            }
        }
    }
    cells
}
