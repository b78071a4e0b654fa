//! Convolution in one to three dimensions, and the window that it shares with pooling.

use nd_core::Result;
use serde_json::{Value, json};

use super::class::{base_layer, format, widths, with};
use crate::network::layers::convolution::{Convolution, ConvolutionKind};
use crate::network::{PaddingMode, Window};

pub(super) fn convolution(convolution: &Convolution) -> Result<Value> {
    let Convolution { kind, window: sliding, .. } = convolution;
    let volume_format = format(sliding.channels, 3);
    let (class, own_settings) = match (*kind, sliding.rank()) {
        (ConvolutionKind::Plain, 1) => {
            // 1.0.0-M2 repeats the kernel's length, which shows how the weights are to be read.
            let kernel = [sliding.kernel[0]; 2];
            let settings =
                json!({ "kernelSize": kernel, "rnnDataFormat": format(sliding.channels, 1) });
            ("Convolution1DLayer", settings)
        }
        (ConvolutionKind::Plain, 2) => ("ConvolutionLayer", json!({})),
        (ConvolutionKind::Plain, _) => {
            ("Convolution3D", json!({ "dataFormat": volume_format, "mode": "Same" }))
        }
        (ConvolutionKind::Transposed, 2) => ("Deconvolution2D", json!({})),
        (ConvolutionKind::Transposed, _) => {
            ("Deconvolution3D", json!({ "dataFormat": volume_format }))
        }
        (ConvolutionKind::Depthwise { multiplier }, _) => {
            ("DepthwiseConvolution2D", json!({ "depthMultiplier": multiplier }))
        }
        (ConvolutionKind::Separable { multiplier }, _) => {
            ("SeparableConvolution2D", json!({ "depthMultiplier": multiplier }))
        }
    };

    let settings = json!({
        "cnn2dDataFormat": if sliding.rank() == 3 { "NCHW".into() } else { format(sliding.channels, 2) },
        "cudnnAlgoMode": "PREFER_FASTEST",
        "cudnnBwdDataAlgo": null,
        "cudnnBwdFilterAlgo": null,
        "cudnnFwdAlgo": null,
        "hasBias": convolution.has_bias,
    });
    let sizes = widths(convolution.inputs, convolution.outputs);
    let layer = base_layer(class, &convolution.activation, sizes)?;
    Ok([window(sliding), settings, own_settings].into_iter().fold(layer, with))
}

/// A window of one axis has a second, along which it does nothing.
pub(super) fn window(window: &Window) -> Value {
    let per_axis = |sizes: &[usize], neutral| match *sizes {
        [only] => json!([only, neutral]),
        _ => json!(sizes),
    };
    let mode = match window.mode {
        PaddingMode::Explicit => "Truncate",
        PaddingMode::Same => "Same",
        PaddingMode::Causal => "Causal",
    };
    json!({
        "convolutionMode": mode,
        "cudnnAllowFallback": true,
        "dilation": per_axis(&window.dilation, 1),
        "kernelSize": per_axis(&window.kernel, 1),
        "padding": per_axis(&window.padding, 0),
        "stride": per_axis(&window.stride, 1),
    })
}
