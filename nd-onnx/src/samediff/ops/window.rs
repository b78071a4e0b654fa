//! The arguments that convolutions and poolings share, and the shapes that follow from them.

use nd_core::Result;
use nd_model_io::internal::network::{Channels, PaddingMode, Window};

use crate::layers::Padding;
use crate::samediff::side::{self, Shape, Side};
use crate::samediff::step::{self, Step, out_of_range};
use crate::samediff::tensor::{Element, Tensor};

/// The most for a stride, a padding or a dilation. Engines multiply them with sides in 32 bits.
const MOST_CELLS: i64 = 1 << 15;

/// The arguments start with the kernel, the strides, the padding and the dilations, each with an
/// entry for each spatial axis. The mode follows.
pub(super) fn parse(arguments: &[i64], kernel: Vec<usize>) -> Result<Window> {
    let rank = kernel.len();
    let Some(&mode) = arguments.get(4 * rank) else {
        return Err(step::invalid("it lacks some of its integer arguments"));
    };
    let sizes = |group: usize, least, what| -> Result<Vec<usize>> {
        let size = |&cells: &i64| match cells {
            ..=MOST_CELLS => step::size(cells, least, what),
            _ => Err(out_of_range(cells, what)),
        };
        arguments[group * rank..][..rank].iter().map(size).collect()
    };

    let mode = match mode {
        0 => PaddingMode::Explicit,
        1 => PaddingMode::Same,
        2 => PaddingMode::Causal,
        _ => return Err(out_of_range(mode, "a mode of padding")),
    };
    Ok(Window {
        stride: sizes(1, 1, "a stride")?,
        padding: if mode == PaddingMode::Same { vec![0; rank] } else { sizes(2, 0, "padding")? },
        dilation: sizes(3, 1, "a dilation")?,
        kernel,
        mode,
        channels: Channels::First,
    })
}

/// Runs an operation on the first input with its channels first, and turns the result back.
pub(super) fn with_channels_first<'g>(
    step: &Step<'g>,
    spatial_rank: usize,
    has_channels_last: bool,
    operation: impl FnOnce(&Tensor<'g>) -> Result<Tensor<'g>>,
) -> Result<Tensor<'g>> {
    let x = step.input_of_rank(0, spatial_rank + 2)?.converted(Element::Float);
    if !has_channels_last {
        return operation(&x);
    }
    let there: Vec<_> = [0, spatial_rank + 1].into_iter().chain(1..=spatial_rank).collect();
    let back: Vec<_> = [0].into_iter().chain(2..spatial_rank + 2).chain([1]).collect();
    Ok(operation(&x.transposed(&there))?.transposed(&back))
}

pub(super) fn padding<'w>(window: &'w Window, x: &Tensor<'_>) -> Padding<'w> {
    Padding::for_sides(window, &side::dims(&x.shape[2..]))
}

/// The shape after the window has slid over `x`.
pub(super) fn slid(
    step: &Step<'_>,
    window: &Window,
    x: &Tensor<'_>,
    channels: Side,
) -> Result<Shape> {
    resized(step, x, channels, |axis, length| {
        let room = (length + window.most_padding(axis)).checked_sub(window.extent(axis))?;
        Some(room / window.stride[axis] + 1)
    })
}

/// The shape after a transposed convolution.
pub(super) fn spread(
    step: &Step<'_>,
    window: &Window,
    x: &Tensor<'_>,
    channels: Side,
) -> Result<Shape> {
    resized(step, x, channels, |axis, length| match window.mode {
        PaddingMode::Explicit => {
            let uncut = length.checked_sub(1)? * window.stride[axis] + window.extent(axis);
            uncut.checked_sub(window.most_padding(axis)).filter(|&length| length > 0)
        }
        PaddingMode::Same | PaddingMode::Causal => Some(length * window.stride[axis]),
    })
}

fn resized(
    step: &Step<'_>,
    x: &Tensor<'_>,
    channels: Side,
    new_length: impl Fn(usize, usize) -> Option<usize>,
) -> Result<Shape> {
    let mut shape = vec![x.shape[0], channels];
    for (axis, side) in x.shape[2..].iter().enumerate() {
        let too_small = || step.misfit("the input is too small for the kernel");
        let length = side.fixed().map(|length| new_length(axis, length).ok_or_else(too_small));
        shape.push(length.transpose()?.into());
    }
    Ok(shape)
}
