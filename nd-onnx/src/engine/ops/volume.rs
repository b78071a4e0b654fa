//! Convolution in three dimensions, spelt with rten's in two: the taps in depth become channels.

use nd_core::Result;
use rten::{BufferPool, Value, ops};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, NdTensorView, Tensor};

use super::window::{self, Slide};
use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands, sides};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Volume {
    depth: Slide,
    rows: Slide,
    columns: Slide,
    groups: usize,
}

struct Convolution(Volume);

struct Transposed(Volume);

/// The node's kernel must have three sides.
pub(super) fn bind(node: &Node) -> Result<Binding> {
    let slides = window::slides(node)?;
    let groups = node.size("group").unwrap_or(1);
    let volume = Volume { depth: slides[0], rows: slides[1], columns: slides[2], groups };

    if node.op_type == "Conv" {
        return Ok(Binding::new(Convolution(volume), &node.input));
    }
    if !node.has_only(&["kernel_shape", "strides", "dilations", "pads", "group"]) {
        return Err(failure("in three dimensions, its padding must be explicit"));
    }
    Ok(Binding::new(Transposed(volume), &node.input))
}

impl Volume {
    fn plane_padding(&self, height: usize, width: usize) -> ops::Padding {
        let [top, bottom] = self.rows.padding(height);
        let [left, right] = self.columns.padding(width);
        [top, left, bottom, right].into()
    }

    fn plane_strides(&self) -> [usize; 2] {
        [self.rows.stride, self.columns.stride]
    }

    fn plane_dilations(&self) -> [usize; 2] {
        [self.rows.dilation, self.columns.dilation]
    }
}

impl Kernel for Convolution {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let Self(volume) = self;
        let input = operands.floats(0)?;
        let weights = operands.floats(1)?;
        let [batch, channels, depth, height, width] = sides(input.shape())?;
        let [outputs, group_channels, taps, tap_rows, tap_columns] = sides(weights.shape())?;

        // Each place in depth is an image, with a channel for each channel and tap.
        let places = volume.depth.places(depth)?;
        let mut images = Tensor::zeros(&[batch, places, channels, taps, height, width]);
        for contact in volume.depth.contacts(depth)? {
            for (place, cell) in contact.cells(volume.depth.stride) {
                let planes = input.slice((.., .., cell));
                images.slice_mut((.., place, .., contact.tap)).copy_from(&planes);
            }
        }

        let convolved: Tensor = ops::conv::<f32, f32, f32>(
            &BufferPool::new(),
            images.reshaped([batch * places, channels * taps, height, width]).as_dyn(),
            weights.reshaped([outputs, group_channels * taps, tap_rows, tap_columns]).as_dyn(),
            bias(&operands)?,
            volume.plane_padding(height, width),
            volume.groups,
            &volume.plane_strides(),
            &volume.plane_dilations(),
        )
        .map_err(failure)?;

        let [_, _, rows, columns] = sides(convolved.shape())?;
        let convolved = convolved.reshaped([batch, places, outputs, rows, columns]);
        Ok(vec![convolved.permuted([0, 2, 1, 3, 4]).to_tensor().into()])
    }
}

impl Kernel for Transposed {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let Self(volume) = self;
        let input = operands.floats(0)?;
        let weights = operands.floats(1)?;
        let [batch, channels, depth, height, width] = sides(input.shape())?;
        let [inputs, group_outputs, taps, tap_rows, tap_columns] = sides(weights.shape())?;
        let outputs = group_outputs * volume.groups;

        // Each plane is an image, which gives a channel for each output and tap.
        let images = input.permuted(&[0, 2, 1, 3, 4]);
        let spread = ops::conv_transpose(
            &BufferPool::new(),
            images.reshaped([batch * depth, channels, height, width]).as_dyn(),
            weights.reshaped([inputs, group_outputs * taps, tap_rows, tap_columns]).as_dyn(),
            None,
            volume.plane_padding(height, width),
            volume.groups,
            &volume.plane_strides(),
            &volume.plane_dilations(),
            None,
        )
        .map_err(failure)?;
        let [_, _, rows, columns] = sides(spread.shape())?;
        let spread = spread.reshaped([batch, depth, outputs, taps, rows, columns]);
        let spread = spread.as_dyn();

        let [before, after] = volume.depth.padding(depth);
        let uncut = depth.saturating_sub(1) * volume.depth.stride + volume.depth.extent();
        let planes = uncut.checked_sub(before + after);
        let planes = planes.ok_or_else(|| failure("its padding exceeds its result"))?;
        let shape = [batch, outputs, planes, rows, columns];
        let mut result = match bias(&operands)? {
            Some(bias) => bias.reshaped([outputs, 1, 1, 1]).broadcast(shape).to_tensor(),
            None => NdTensor::zeros(shape),
        };

        // A convolution's contacts on the result are the same pairs of planes.
        for contact in volume.depth.contacts(planes)? {
            for (plane, cell) in contact.cells(volume.depth.stride) {
                let shares = spread.slice((.., plane, .., contact.tap));
                for (sum, share) in result.slice_mut((.., .., cell)).iter_mut().zip(shares.iter()) {
                    *sum += share;
                }
            }
        }
        Ok(vec![result.into()])
    }
}

fn bias<'a>(operands: &'a Operands<'_>) -> Result<Option<NdTensorView<'a, f32, 1>>> {
    let bias = operands.optional_floats(2)?;
    bias.map(NdTensorView::try_from).transpose().map_err(failure)
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, tensor};

    fn in_depth(operator: &str, cells: &[f32]) -> rten_tensor::Tensor {
        let input = tensor(&[1, 1, cells.len(), 1, 1], cells);
        run([input, tensor(&[1, 1, 2, 1, 1], &[1.0, 10.0])], |[x, weights]| {
            let call = x.graph.call(operator, &[x, weights]).with("kernel_shape", &[2, 1, 1][..]);
            let call = call.with("strides", &[2, 1, 1][..]).with("dilations", &[3, 1, 1][..]);
            call.with("pads", &[1, 0, 0, 0, 0, 0][..]).value()
        })
    }

    #[test]
    fn depth_has_its_own_stride_dilation_and_padding() {
        let result = in_depth("Conv", &[1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(result, tensor(&[1, 1, 2, 1, 1], &[30.0, 52.0]));
    }

    #[test]
    fn a_transposed_convolution_spreads_each_plane_over_its_taps() {
        let result = in_depth("ConvTranspose", &[1.0, 2.0]);
        assert_eq!(result, tensor(&[1, 1, 5, 1, 1], &[0.0, 2.0, 10.0, 0.0, 20.0]));
    }
}
