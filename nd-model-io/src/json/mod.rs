//! The JSON of a configuration: its text, its two dialects, and access to its objects.

pub(crate) mod dialect;
mod editing;
mod fields;
pub(crate) mod schedule;
pub(crate) mod text;

pub(crate) use self::editing::{drop_keys, fill, items};
pub(crate) use self::fields::{Fields, invalid};

/// The keys under which a layer holds another.
pub(crate) const INNER_LAYERS: [&str; 4] = ["layer", "underlying", "fwd", "bwd"];

/// The package of DL4J's layers.
pub(crate) const LAYERS: &str = "org.deeplearning4j.nn.conf.layers.";
/// The package of DL4J's preprocessors.
pub(crate) const PREPROCESSORS: &str = "org.deeplearning4j.nn.conf.preprocessor.";
