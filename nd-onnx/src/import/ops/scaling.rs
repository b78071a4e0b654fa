//! Multiplying by a constant, or adding one, that varies along some axes.

use nd_core::Result;
use nd_model_io::internal::network::layers::convolution::{Convolution, ConvolutionKind};
use nd_model_io::internal::network::layers::elementwise::Multiply;
use nd_model_io::internal::network::{Activation, Op, PaddingMode};

use super::kernels::Kernels;
use super::sliding::{Slide, window};
use crate::import::constant::{Constant, Weights};
use crate::import::drafts::{Addend, Drafts};
use crate::import::fault::{misfit, refusal};
use crate::import::signal::{Axis, Signal, side};

/// Gives the signal the axes that broadcasting adds, and lists those along which the constant varies.
pub(super) fn varying_axes(signal: &mut Signal, constant: &Constant) -> Result<Vec<usize>> {
    let sides = constant.shape();
    let missing = sides.len().saturating_sub(signal.rank());
    signal.axes.splice(..0, vec![Vec::new(); missing]);

    let shape = signal.shape();
    let mut axes = Vec::new();
    for (axis, &side) in (shape.len() - sides.len()..).zip(sides) {
        match shape[axis] {
            _ if side == 1 => {}
            length if length == side => axes.push(axis),
            1 => return Err(refusal("repeats its input along a constant")),
            _ => {
                return Err(misfit(format!(
                    "its operands have the shapes {shape:?} and {sides:?}"
                )));
            }
        }
    }
    for &axis in &axes {
        signal.pin(axis);
    }
    Ok(axes)
}

pub(super) fn multiply_along(
    drafts: &mut Drafts,
    signal: Signal,
    axes: &[usize],
    factors: Weights,
) -> Result<Signal> {
    let (scaled, _) = layer(drafts, signal, axes, factors, None)?;
    Ok(scaled)
}

pub(super) fn add_along(
    drafts: &mut Drafts,
    signal: Signal,
    axes: &[usize],
    terms: Constant,
) -> Result<Signal> {
    let len = terms.len();
    let ones = Weights::filled(len, 1.0);
    let (sum, position) = layer(drafts, signal, axes, ones, Some(terms.clone().into()))?;
    drafts.all[sum.source].addend =
        Some(Addend { values: terms.into(), len, position: Some(position) });
    Ok(sum)
}

/// Also gives the stored position of the axes.
fn layer(
    drafts: &mut Drafts,
    signal: Signal,
    axes: &[usize],
    factors: Weights,
    terms: Option<Weights>,
) -> Result<(Signal, usize)> {
    let channels: Axis = axes.iter().flat_map(|&axis| signal.axes[axis].clone()).collect();
    let size = side(&channels);
    let features = drafts.with_channels(signal, &channels)?;
    let spatial_rank = features.signal.stored.len() - 2;

    if spatial_rank < 2 {
        let op = features
            .for_each_row(Op::Multiply(Multiply { size, activation: Activation::Identity }));
        let mut parameters = vec![("W", factors)];
        parameters.extend(terms.map(|terms| ("b", terms)));
        return Ok((drafts.apply_layer(features.signal, op, parameters), features.position));
    }

    // For images and volumes, DL4J has only a convolution of one tap.
    let shape = [vec![size], vec![1; spatial_rank + 1]].concat();
    let kernels =
        Kernels { weights: factors.reshaped(shape.clone()), bias: terms, shape, groups: size };
    let (kind, kernels) = if spatial_rank == 2 && size > 1 {
        (ConvolutionKind::Depthwise { multiplier: 1 }, kernels)
    } else {
        (ConvolutionKind::Plain, kernels.ungrouped())
    };
    let window = window(&vec![Slide::STILL; spatial_rank], PaddingMode::Explicit);
    Ok((kernels.apply(drafts, features.signal, Convolution::new(kind, size, size, window)), 1))
}
