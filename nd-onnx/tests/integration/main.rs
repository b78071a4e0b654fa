//! Tests through the crate's interface. `cargo xtask onnx` has other engines judge the graphs.

#![allow(clippy::unwrap_used)]

#[cfg(feature = "predict")]
mod between_layers;
mod exporting;
#[cfg(feature = "predict")]
mod extreme_values;
#[cfg(feature = "predict")]
mod predicting;

use nd_core::Release;
use nd_onnx::Model;
use nd_testkit::fixture;

fn model(path: &str) -> Model {
    Model::load(fixture(Release::LATEST, path).path).unwrap()
}
