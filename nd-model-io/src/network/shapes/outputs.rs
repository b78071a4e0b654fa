//! The shape that each unit makes of its inputs' shapes.

use super::{Dims, cells, product, rows};
use crate::network::{
    Channels, Convolution, ConvolutionKind, DenseKind, Op, Unit, Window, Wrapper,
};

impl Unit {
    pub fn output(&self, inputs: &[Option<Dims>]) -> Option<Dims> {
        let input = inputs.first().and_then(Option::as_ref);
        let steps = |channels: Channels| channels.split(input, 1).1;
        let row_width = input.and_then(|dims| *dims.get(1)?);
        let with_side = |axis: usize, side| {
            input
                .filter(|dims| axis < dims.len())
                .map(|dims| [&dims[..axis], &[side], &dims[axis + 1..]].concat())
        };
        match &self.op {
            Op::Dense(dense) => Some(if let DenseKind::OverTime(channels) = dense.kind {
                channels.dims(Some(dense.outputs), steps(channels))
            } else {
                rows(dense.outputs)
            }),
            Op::Embedding { size, sequence, .. } => {
                Some(sequence.map_or(rows(*size), |channels| {
                    channels.dims(Some(*size), [input.and_then(|dims| *dims.last()?)])
                }))
            }
            Op::Ocnn { .. } => Some(vec![None]),
            Op::Vae(vae) => Some(rows(vae.latent)),
            Op::Convolution(layer) => Some(layer.output(input)),
            Op::Pooling { window, .. } => {
                Some(window.channels.resize(input, window.kernel.len(), Some, |axis, side| {
                    window.output(axis, side)
                }))
            }
            Op::GlobalPooling { axes, collapses, .. } => {
                let mut kept = unpooled(input?, axes);
                kept.resize(if *collapses { kept.len() } else { input?.len() }, Some(1));
                Some(kept)
            }
            Op::Pad { amounts, channels } => {
                Some(channels.resize(input, amounts.len(), Some, |axis, side| {
                    side.checked_add_signed((amounts[axis][0] + amounts[axis][1]) as isize)
                }))
            }
            Op::Upsample { factors, channels } => {
                Some(channels.resize(input, factors.len(), Some, |axis, side| {
                    side.checked_mul(factors[axis])
                }))
            }
            Op::SpaceToDepth { block, channels } => Some(channels.resize(
                input,
                2,
                |own| own.checked_mul(block * block),
                |_, side| side.checked_div(*block),
            )),
            Op::SpaceToBatch { blocks, padding, channels } => {
                Some(channels.resize(input, 2, Some, |axis, side| {
                    side.checked_add(padding[2 * axis] + padding[2 * axis + 1])?
                        .checked_div(blocks[axis])
                }))
            }
            Op::Recurrent(layer) => {
                Some(layer.channels.dims(Some(layer.outputs), steps(layer.channels)))
            }
            Op::Repeat { times, channels, .. } => Some(channels.dims(row_width, [Some(*times)])),
            Op::Wrapper(wrapper, inner) => inner.wrapped_output(*wrapper, inputs),
            Op::SameDiff(layer) => layer.output(input),
            Op::Merge { axis } => with_side(*axis, total_side(inputs, *axis)),
            Op::Combine(_) => inputs.iter().flatten().cloned().reduce(broadcast),
            Op::Subset { first, last } => with_side(1, (last + 1).checked_sub(*first)),
            Op::L2Distance => Some(rows(1)),
            Op::Reshape { shape, .. } => {
                Some(shape.iter().map(|&side| usize::try_from(side).ok()).collect())
            }
            Op::LastStep => Some(rows(row_width)),
            Op::DuplicateOverTime { .. } => Some(vec![None, row_width, None]),
            Op::Flatten { sides, .. } => {
                Some(rows(cells(sides).or_else(|| product(input?.iter().skip(1).copied()))))
            }
            Op::Unflatten { sides, channels } => channels.image(sides),
            Op::FoldTime { sides, channels } => {
                let width = channels
                    .split(input, 1)
                    .0
                    .or(row_width.filter(|_| input.is_some_and(|dims| dims.len() == 2)));
                Channels::First.image(sides).or(Some(rows(width)))
            }
            Op::UnfoldTime { sides, channels } => {
                Some(channels.dims(cells(sides).or(row_width), [None]))
            }
            Op::Permute { axes } => axes.iter().map(|&axis| input?.get(axis).copied()).collect(),
            Op::Chain(units) => {
                units.iter().fold(input.cloned(), |dims, unit| unit.output(&[dims]))
            }
            Op::Unknown { .. } => None,
            Op::Multiply { .. }
            | Op::PRelu { .. }
            | Op::Elementwise { .. }
            | Op::BatchNorm(_)
            | Op::LocalResponse { .. }
            | Op::Yolo { .. }
            | Op::Stack
            | Op::Unstack { .. }
            | Op::Affine { .. }
            | Op::L2Normalize { .. }
            | Op::ReverseTime => input.cloned(),
        }
    }

    /// Where the channels of the sequences lie that this unit works on.
    pub fn sequence_channels(&self) -> Channels {
        if let Op::Recurrent(layer) = &self.core().op { layer.channels } else { Channels::First }
    }

    fn wrapped_output(&self, wrapper: Wrapper, inputs: &[Option<Dims>]) -> Option<Dims> {
        match wrapper {
            Wrapper::LastStep => {
                Some(rows(self.sequence_channels().split(self.output(inputs).as_ref(), 1).0))
            }
            Wrapper::TimeDistributed(channels) => {
                let (width, steps) = channels.split(inputs.first().and_then(Option::as_ref), 1);
                Some(channels.dims(*self.output(&[Some(rows(width))])?.get(1)?, steps))
            }
            Wrapper::Bidirectional(None) => {
                let mut dims = self.output(inputs).filter(|dims| dims.len() > 1)?;
                let axis = self.sequence_channels().axis(dims.len());
                dims[axis] = dims[axis].and_then(|side| side.checked_mul(2));
                Some(dims)
            }
            _ => self.output(inputs),
        }
    }
}

impl Convolution {
    fn output(&self, input: Option<&Dims>) -> Dims {
        let window = &self.window;
        let resize = if self.kind == ConvolutionKind::Transposed {
            Window::transposed_output
        } else {
            Window::output
        };
        let sides = window.channels.split(input, window.kernel.len()).1.into_iter().enumerate();
        window
            .channels
            .dims(Some(self.outputs), sides.map(|(axis, side)| resize(window, axis, side?)))
    }
}

/// The sides that global pooling leaves. Without `axes`, it pools all from the third on.
fn unpooled(input: &Dims, axes: &[usize]) -> Dims {
    let is_pooled = |axis: usize| if axes.is_empty() { axis > 1 } else { axes.contains(&axis) };
    input.iter().enumerate().filter(|(axis, _)| !is_pooled(*axis)).map(|(_, side)| *side).collect()
}

fn total_side(inputs: &[Option<Dims>], axis: usize) -> Option<usize> {
    inputs.iter().try_fold(0_usize, |sum, dims| sum.checked_add((*dims.as_ref()?.get(axis)?)?))
}

fn broadcast(a: Dims, b: Dims) -> Dims {
    a.into_iter().zip(b).map(|(a, b)| a.max(b).filter(|&side| side > 1 || a == b)).collect()
}
