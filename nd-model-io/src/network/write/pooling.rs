//! Pooling in a sliding window, and over whole axes.

use serde_json::{Value, json};

use super::class::{format, layer, with};
use super::convolution::window;
use crate::network::layers::pooling::{GlobalPooling, Method, Pooling};

pub(super) fn sliding(pooling: &Pooling) -> Value {
    let channels = pooling.window.channels;
    let common = with(window(&pooling.window), json!({ "poolingType": name(pooling.method) }));
    if pooling.window.rank() == 3 {
        return layer(
            "Subsampling3DLayer",
            with(common, json!({ "dataFormat": format(channels, 3) })),
        );
    }

    let settings = json!({
        "avgPoolIncludePadInDivisor": pooling.counts_padding,
        "cnn2dDataFormat": format(channels, 2),
        "eps": 1e-8,
        "pnorm": power(pooling.method).unwrap_or(0),
    });
    let class = if pooling.window.rank() == 1 { "Subsampling1DLayer" } else { "SubsamplingLayer" };
    layer(class, with(common, settings))
}

pub(super) fn global(pooling: &GlobalPooling) -> Value {
    let settings = json!({
        "collapseDimensions": pooling.collapses,
        "pnorm": power(pooling.method).unwrap_or(2),
        "poolingDimensions": (!pooling.stated_axes.is_empty()).then_some(&pooling.stated_axes),
        "poolingType": name(pooling.method),
    });
    layer("GlobalPoolingLayer", settings)
}

fn name(method: Method) -> &'static str {
    match method {
        Method::Max => "MAX",
        Method::Average => "AVG",
        Method::Sum => "SUM",
        Method::Norm(_) => "PNORM",
    }
}

fn power(method: Method) -> Option<u32> {
    if let Method::Norm(power) = method { Some(power as u32) } else { None }
}
