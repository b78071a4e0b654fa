//! DL4J's model zips, from 0.4.0 to 1.0.0-M2.1: the configuration, the weights by name, the updater
//! state and the normalizer.
//!
//! ```
//! use nd_model_io::{Configuration, Model, ndarray::array};
//!
//! let configuration: Configuration = r#"{"confs": [{
//!     "optimizationAlgo": "STOCHASTIC_GRADIENT_DESCENT",
//!     "layer": {"@class": "org.deeplearning4j.nn.conf.layers.DenseLayer", "nin": 2, "nout": 2,
//!         "activationFn": {"@class": "org.nd4j.linalg.activations.impl.ActivationTanH"},
//!         "iupdater": {"@class": "org.nd4j.linalg.learning.config.Sgd"}}}]}"#.parse()?;
//! let mut model = Model::new(configuration, array![1.0_f32, 2.0, 3.0, 4.0, 0.5, 0.5])?;
//! model.param_mut("0_b")?.into_typed::<f32>()?.fill(0.0);
//!
//! let model = Model::from_bytes(&model.to_bytes()?)?;
//! assert_eq!(model.param("0_W")?, (&array![[1.0_f32, 3.0], [2.0, 4.0]]).into());
//! # Ok::<(), nd_model_io::Error>(())
//! ```
//!
//! A [`Model`] is a plain value with everything loaded. A [`ModelArchive`] keeps the zip open, reads
//! entries on demand, and copies the untouched ones without inflating them.
//! SameDiff, DL4J's other kind of network, has [a module of its own](samediff).

mod archive;
pub mod checkpoint;
mod config;
#[doc(hidden)]
pub mod container;
mod contents;
mod layer;
mod model;
#[doc(hidden)]
pub mod network;
mod options;
mod params;
mod retarget;
pub mod samediff;
mod source;
mod updater;
mod validate;
mod weights;

pub use nd_core::{
    Array, ArrayView, ArrayViewMut, DType, Error, ErrorKind, ReadOptions, Release, ReleaseRange,
    Report, Result, Saved, Warning, WriteOptions, ndarray,
};
pub use nd_normalize::Normalizer;

pub use crate::archive::ModelArchive;
pub use crate::config::{Configuration, NetworkKind};
pub use crate::layer::{Input, Layer};
pub use crate::model::Model;
pub use crate::options::SaveOptions;
pub use crate::params::Parameter;
