//! Tests through the crate's interface. `cargo xtask onnx` has other engines judge the graphs.

#![allow(clippy::unwrap_used)]

#[cfg(feature = "predict")]
mod between_layers;
mod exporting;
#[cfg(feature = "predict")]
mod extreme_values;
#[cfg(feature = "predict")]
mod importing;
#[cfg(feature = "predict")]
mod masks;
#[cfg(feature = "predict")]
mod predicting;
#[cfg(feature = "predict")]
mod running_onnx;
#[cfg(feature = "predict")]
mod samediff;
#[cfg(feature = "predict")]
mod valid_means_runnable;

use nd_core::Release;
use nd_onnx::Model;
use nd_testkit::fixture;

fn model(path: &str) -> Model {
    Model::load(fixture(Release::LATEST, path).path).unwrap()
}

/// A network of one layer that has no weights, from that layer's JSON.
#[cfg(feature = "predict")]
fn network_of(layer: &str) -> Model {
    let json = format!(r#"{{"dataType":"FLOAT","confs":[{{"layer":{layer}}}]}}"#);
    Model::new(json.parse().unwrap(), nd_onnx::ndarray::Array1::<f32>::zeros(0)).unwrap()
}
