//! Convolution in one to three dimensions: plain, depthwise, separable and transposed.

use nd_core::Result;
use nd_model_io::internal::network::layers::convolution::{Convolution, ConvolutionKind};
use nd_model_io::internal::network::{PaddingMode, Window};

use super::activation::activate;
use super::layer::Layer;
use super::window::{Padding, halves, starts_then_ends};
use crate::graph::Value;
use crate::loan::Arrangement;

pub(super) fn convolution<'g>(layer: &Layer<'g, '_>, settings: &Convolution) -> Result<Value<'g>> {
    let channels = settings.window.channels;
    if settings.activates_channels_first {
        return layer.channels_first(channels, |x| {
            Ok(activate(&settings.activation, linear_part(layer, settings, x)?))
        });
    }
    let y = layer.channels_first(channels, |x| linear_part(layer, settings, x))?;
    Ok(activate(&settings.activation, y))
}

fn linear_part<'g>(
    layer: &Layer<'g, '_>,
    settings: &Convolution,
    x: Value<'g>,
) -> Result<Value<'g>> {
    let weights = kernels(layer, settings)?;
    let padding = Padding::new(layer, &settings.window);
    let bias = || layer.bias(settings.has_bias);
    Ok(match settings.kind {
        ConvolutionKind::Plain => convolve(x, weights, bias()?, &padding, 1),
        ConvolutionKind::Depthwise { .. } => {
            convolve(x, weights, bias()?, &padding, settings.inputs)
        }
        ConvolutionKind::Separable { .. } => {
            let separate = convolve(x, weights, None, &padding, settings.inputs);
            let inputs: Vec<_> =
                [separate, layer.weight("pW")?].into_iter().chain(bias()?).collect();
            x.graph.call("Conv", &inputs).value()
        }
        ConvolutionKind::Transposed => transposed(layer, settings, x, weights)?,
    })
}

pub(crate) fn convolve<'g>(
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
fn kernels<'g>(layer: &Layer<'g, '_>, settings: &Convolution) -> Result<Value<'g>> {
    let layout = settings.kernel_layout();
    let arrangement = Arrangement { shape: layout.stored_shape, axes: layout.axes };
    layer.arranged_weight("W", Some(arrangement), &layout.shape)
}

fn transposed<'g>(
    layer: &Layer<'g, '_>,
    settings: &Convolution,
    x: Value<'g>,
    weights: Value<'g>,
) -> Result<Value<'g>> {
    let y = spread(x, weights, &settings.window);
    let bias_shape = [vec![settings.outputs], vec![1; settings.window.rank()]].concat();
    let bias = settings.has_bias.then(|| layer.weight_as("b", &bias_shape)).transpose()?;
    Ok(y.plus(bias))
}

/// A transposed convolution, without its bias.
pub(crate) fn spread<'g>(x: Value<'g>, weights: Value<'g>, window: &Window) -> Value<'g> {
    let cut = |axis: usize| match window.mode {
        PaddingMode::Explicit => [window.padding[axis] as i64; 2],
        PaddingMode::Same | PaddingMode::Causal => {
            halves(window.extent(axis) as i64 - window.stride[axis] as i64)
        }
    };
    let cuts: Vec<_> = (0..window.rank()).map(cut).collect();
    let y = (x.graph.call("ConvTranspose", &[x, weights]))
        .with("kernel_shape", window.kernel.as_slice())
        .with("strides", window.stride.as_slice())
        .with("dilations", window.dilation.as_slice())
        .with("pads", starts_then_ends(&cuts).as_slice())
        .value();

    // A negative cut adds cells that hold only the bias.
    let mut added = vec![[0; 2]; 2];
    added.extend(cuts.iter().map(|ends| ends.map(|cells| (-cells).max(0))));
    y.pad(&added, 0.0)
}
