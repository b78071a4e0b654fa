//! Pooling in a sliding window, and over whole axes.

use nd_core::Result;
use nd_model_io::network::{Pooling, Window};

use super::layer::{Layer, repeats};
use super::window::Padding;
use crate::graph::Value;

pub(super) fn sliding<'g>(
    layer: &Layer<'g, '_>,
    method: Pooling,
    window: &Window,
    counts_padding: bool,
) -> Result<Value<'g>> {
    layer.checked()?;
    let padding = Padding::new(layer, window)?;
    let is_native = padding.is_plain() && !padding.is_dilated();
    let cells: f64 = window.kernel.iter().map(|&taps| taps as f64).product();
    let average = |x: Value<'g>, counts_padding| {
        let call = x.call("AveragePool").with("count_include_pad", i64::from(counts_padding));
        padding.describe(call).value()
    };
    let sum = |x| {
        if is_native {
            Ok(average(x, true) * cells)
        } else {
            sum_of_taps(padding.apply(x, 0.0), window)
        }
    };
    layer.channels_first(window.channels, |x| {
        Ok(match method {
            Pooling::Max if is_native && !counts_padding => {
                padding.describe(x.call("MaxPool")).value()
            }
            Pooling::Max => {
                let padded = padding.apply(x, if counts_padding { 0.0 } else { f32::MIN.into() });
                padding.describe_kernel(padded.call("MaxPool")).value()
            }
            Pooling::Average if is_native => average(x, counts_padding),
            Pooling::Average if counts_padding => sum(x)? / cells,
            Pooling::Average => sum(x)? / sum(x.graph.filled(x.unary("Shape"), 1.0))?,
            Pooling::Sum => sum(x)?,
            Pooling::Norm(p) => sum(x.unary("Abs").power(p))?.power(p.recip()),
        })
    })
}

/// `AveragePool` has no dilation in our opset, so this adds up one strided slice for each tap.
fn sum_of_taps<'g>(mut x: Value<'g>, window: &Window) -> Result<Value<'g>> {
    for (axis, &taps) in window.kernel.iter().enumerate() {
        let (stride, dilation) = (window.stride[axis] as i64, window.dilation[axis] as i64);
        let last = repeats(taps, "taps")? as i64 - 1;
        let slice = |tap| {
            let end = if tap == last { Value::END } else { (tap - last) * dilation };
            x.every(stride, axis + 2, tap * dilation, end)
        };
        x = (1..=last).fold(slice(0), |sum, tap| sum + slice(tap));
    }
    Ok(x)
}

pub(super) fn global<'g>(
    layer: &Layer<'g, '_>,
    method: Pooling,
    axes: &[usize],
    collapses: bool,
) -> Result<Value<'g>> {
    let (x, rank) = (layer.x(), layer.rank());
    layer.require(
        rank > 2 && axes.iter().all(|axis| (1..rank).contains(axis)),
        "sequences or images",
    )?;
    let is_pooled = |axis: &usize| if axes.is_empty() { *axis > 1 } else { axes.contains(axis) };
    let axes: Vec<_> = (0..rank).filter(is_pooled).collect();
    let pooled = match method {
        Pooling::Max => x.max(&axes),
        Pooling::Average => x.mean(&axes),
        Pooling::Sum => x.sum(&axes),
        Pooling::Norm(p) => x.unary("Abs").power(p).sum(&axes).power(p.recip()),
    };
    let rows = pooled.squeeze(&axes);
    Ok(if collapses {
        rows
    } else {
        rows.unsqueeze(&(rank - axes.len()..rank).collect::<Vec<_>>())
    })
}
