//! Pooling in a sliding window, and over whole axes.

use nd_core::Result;
use nd_model_io::internal::network::Window;
use nd_model_io::internal::network::layers::pooling::{GlobalPooling, Method, Pooling};

use super::layer::{Layer, repeats};
use super::window::Padding;
use crate::graph::Value;

pub(super) fn sliding<'g>(layer: &Layer<'g, '_>, pooling: &Pooling) -> Result<Value<'g>> {
    let &Pooling { method, ref window, counts_padding, .. } = pooling;
    let padding = Padding::new(layer, window);
    layer.channels_first(window.channels, |x| pool(x, method, counts_padding, &padding))
}

/// For an input whose channels are first.
pub(crate) fn pool<'g>(
    x: Value<'g>,
    method: Method,
    counts_padding: bool,
    padding: &Padding<'_>,
) -> Result<Value<'g>> {
    let window = padding.window;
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

    Ok(match method {
        Method::Max if is_native && !counts_padding => padding.describe(x.call("MaxPool")).value(),
        Method::Max => {
            let padded = padding.apply(x, if counts_padding { 0.0 } else { f32::MIN.into() });
            padding.describe_kernel(padded.call("MaxPool")).value()
        }
        Method::Average if is_native => average(x, counts_padding),
        Method::Average if counts_padding => sum(x)? / cells,
        Method::Average => sum(x)? / sum(x.graph.filled(x.unary("Shape"), 1.0))?,
        Method::Sum => sum(x)?,
        Method::Norm(power) => sum(x.unary("Abs").power(power))?.power(power.recip()),
    })
}

/// `AveragePool` has no dilation in our opset, so this adds up one strided slice for each tap.
fn sum_of_taps<'g>(mut x: Value<'g>, window: &Window) -> Result<Value<'g>> {
    for (axis, &taps) in window.kernel.iter().enumerate() {
        let stride = window.stride[axis] as i64;
        let dilation = window.dilation[axis] as i64;
        let last = repeats(taps, "taps")? as i64 - 1;
        let slice = |tap| {
            let end = if tap == last { Value::END } else { (tap - last) * dilation };
            x.every(stride, axis + 2, tap * dilation, end)
        };
        x = (1..=last).fold(slice(0), |sum, tap| sum + slice(tap));
    }
    Ok(x)
}

pub(super) fn global<'g>(layer: &Layer<'g, '_>, pooling: &GlobalPooling) -> Value<'g> {
    let x = layer.x();
    let axes = pooling.axes(layer.rank());
    let mask = layer.mask_beside(layer.rank());
    let pooled = match (pooling.method, mask) {
        (Method::Max, None) => x.max(&axes),
        (Method::Max, Some(mask)) => {
            let never = x.graph.scalar(f64::NEG_INFINITY);
            (x + mask.hides().select(never, x.graph.scalar(0.0))).max(&axes)
        }
        (Method::Average, None) => x.mean(&axes),
        // DL4J counts the mask's own cells, also where one stands for a whole axis.
        (Method::Average, Some(mask)) => {
            (x * mask).sum(&axes) / mask.sum(&(1..layer.rank()).collect::<Vec<_>>())
        }
        (Method::Sum, _) => x.times(mask).sum(&axes),
        (Method::Norm(power), _) => {
            x.times(mask).unary("Abs").power(power).sum(&axes).power(power.recip())
        }
    };

    let collapsed = pooled.squeeze(&axes);
    if pooling.collapses {
        return collapsed;
    }
    let trailing_axes: Vec<_> = (layer.rank() - axes.len()..layer.rank()).collect();
    collapsed.unsqueeze(&trailing_axes)
}
