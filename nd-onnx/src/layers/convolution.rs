//! Convolution in one to three dimensions: plain, depthwise, separable and transposed.

use nd_core::ndarray::ArrayD;
use nd_core::{Release, Result};
use nd_model_io::network::{Convolution, ConvolutionKind, PaddingMode};

use super::layer::Layer;
use super::window::{Padding, halves, starts_then_ends};
use crate::graph::Value;

pub(super) fn convolution<'g>(layer: &Layer<'g, '_>, own: &Convolution) -> Result<Value<'g>> {
    layer.checked()?;
    let weights = layer.constant("W", &kernels(layer, own)?.view());
    let y = layer.channels_first(own.window.channels, |x| {
        if own.kind == ConvolutionKind::Transposed {
            return transposed(layer, own, x, weights);
        }
        let (padding, bias) = (Padding::new(layer, &own.window)?, layer.bias(own.has_bias)?);
        Ok(match own.kind {
            ConvolutionKind::Separable { .. } => {
                let spread = convolve(x, weights, None, &padding, own.inputs);
                let inputs: Vec<_> =
                    [spread, layer.weight("pW")?].into_iter().chain(bias).collect();
                x.graph.call("Conv", &inputs).value()
            }
            ConvolutionKind::Depthwise { .. } => convolve(x, weights, bias, &padding, own.inputs),
            _ => convolve(x, weights, bias, &padding, 1),
        })
    })?;
    layer.activate_as_it_lies(y)
}

pub(super) fn convolve<'g>(
    x: Value<'g>,
    weights: Value<'g>,
    bias: Option<Value<'g>>,
    padding: &Padding<'_>,
    groups: usize,
) -> Value<'g> {
    let call = |x: Value<'g>| {
        let inputs: Vec<_> = [x, weights].into_iter().chain(bias).collect();
        x.graph.call("Conv", &inputs).with("group", groups)
    };
    if padding.is_plain() {
        padding.describe(call(x)).value()
    } else {
        padding.describe_kernel(call(padding.apply(x, 0.0))).value()
    }
}

/// The weights in ONNX's order.
fn kernels(layer: &Layer<'_, '_>, own: &Convolution) -> Result<ArrayD<f32>> {
    let &Convolution { inputs, outputs, .. } = own;
    let (stored, kernel) = (layer.param("W")?, own.window.kernel.as_slice());
    let one_channel_each = |multiplier: usize, axes: &[usize]| -> Result<_> {
        let shape = [&[inputs * multiplier, 1], kernel].concat();
        Ok(stored.view().permuted_axes(axes).to_shape(shape)?.into_owned())
    };
    match (own.kind, kernel) {
        (ConvolutionKind::Plain, &[taps]) => {
            let has_an_order = [taps, inputs, outputs].iter().filter(|&&side| side > 1).count() > 1;
            if has_an_order && layer.is_written_since(Release::M1)? {
                Ok(layer.param_as("W", &[taps, inputs, outputs])?.reversed_axes())
            } else {
                layer.param_as("W", &[outputs, inputs, taps])
            }
        }
        (ConvolutionKind::Transposed, [_, _, _]) => {
            Ok(stored.into_owned().permuted_axes(&[4, 3, 0, 1, 2][..]))
        }
        (ConvolutionKind::Plain | ConvolutionKind::Transposed, _) => Ok(stored.into_owned()),
        (ConvolutionKind::Depthwise { multiplier, .. }, _)
            if layer.is_written_since(Release::Beta3)? =>
        {
            one_channel_each(multiplier, &[2, 3, 0, 1])
        }
        (
            ConvolutionKind::Depthwise { multiplier, .. }
            | ConvolutionKind::Separable { multiplier },
            _,
        ) => one_channel_each(multiplier, &[1, 0, 2, 3]),
    }
}

fn transposed<'g>(
    layer: &Layer<'g, '_>,
    own: &Convolution,
    x: Value<'g>,
    weights: Value<'g>,
) -> Result<Value<'g>> {
    let (window, rank) = (&own.window, own.window.kernel.len());
    let cut = |axis: usize| match window.mode {
        PaddingMode::Explicit => [window.padding[axis] as i64; 2],
        _ => halves(window.extent(axis) as i64 - window.stride[axis] as i64),
    };
    let cuts: Vec<_> = (0..rank).map(cut).collect();
    let call =
        x.graph.call("ConvTranspose", &[x, weights]).with("kernel_shape", window.kernel.as_slice());
    let call = call
        .with("strides", window.stride.as_slice())
        .with("dilations", window.dilation.as_slice());
    let y = call.with("pads", starts_then_ends(&cuts).as_slice()).value();

    // A negative cut adds cells that hold only the bias.
    let added =
        [[0; 2]; 2].into_iter().chain(cuts.iter().map(|ends| ends.map(|cells| (-cells).max(0))));
    let bias_shape = [vec![own.outputs], vec![1; rank]].concat();
    let bias = own.has_bias.then(|| layer.weight_as("b", &bias_shape)).transpose()?;
    Ok(y.pad(&added.collect::<Vec<_>>(), 0.0).plus(bias))
}
