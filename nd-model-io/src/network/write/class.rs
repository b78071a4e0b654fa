//! What the JSON of DL4J's classes has in common.

use nd_core::{Code, Error, Result};
use serde_json::{Value, json};

use super::activation::activation;
use crate::network::layers::steps::Steps;
use crate::network::{Activation, Channels, Dropout, Op, Unit};

/// What a configuration has an operation for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Layer,
    /// It goes before a layer, or into a vertex of its own.
    Preprocessor,
    /// Only a graph can have it.
    Vertex,
}

/// Where a unit stands in its network.
#[derive(Clone, Copy)]
pub(super) struct Site<'n> {
    pub name: &'n str,
    pub is_output: bool,
}

impl Op {
    pub fn placement(&self) -> Placement {
        match self {
            Self::Reshape(reshape) if !reshape.keeps_batch => Placement::Vertex,
            Self::Repeat(repeat) if matches!(repeat.steps, Steps::OfInput(_)) => Placement::Vertex,
            Self::L2Normalize(_)
            | Self::Merge(_)
            | Self::Combine(_)
            | Self::Subset(_)
            | Self::Unstack(_)
            | Self::Affine(_)
            | Self::L2Distance(_)
            | Self::LastStep(_)
            | Self::ReverseTime(_) => Placement::Vertex,
            Self::FoldTime(_)
            | Self::UnfoldTime(_)
            | Self::Flatten(_)
            | Self::Unflatten(_)
            | Self::Reshape(_)
            | Self::Permute(_)
            | Self::Chain(_) => Placement::Preprocessor,
            _ => Placement::Layer,
        }
    }
}

pub(super) fn unwritable(what: &str) -> Error {
    Error::new(Code::Unsupported, format!("nd writes no configuration for {what}"))
}

/// An object of a class below `org.deeplearning4j.nn.conf`.
pub(super) fn object(class: &str, settings: Value) -> Value {
    with(json!({ "@class": format!("org.deeplearning4j.nn.conf.{class}") }), settings)
}

pub(super) fn layer(class: &str, settings: Value) -> Value {
    object(&format!("layers.{class}"), settings)
}

/// A layer of those that extend `BaseLayer`, and so can have weights.
pub(super) fn base_layer(class: &str, function: &Activation, settings: Value) -> Result<Value> {
    let inherited = json!({
        "activationFn": activation(function)?,
        "biasInit": 0.0,
        "biasUpdater": null,
        "gainInit": 1.0,
        "iupdater": { "@class": "org.nd4j.linalg.learning.config.Sgd", "learningRate": 0.001 },
        "regularization": [],
        "regularizationBias": [],
        "weightInitFn": { "@class": "org.deeplearning4j.nn.weights.WeightInitXavier" },
        "weightNoise": null,
    });
    Ok(with(layer(class, inherited), settings))
}

/// What a layer has that extends `FeedForwardLayer`.
pub(super) fn widths(inputs: usize, outputs: usize) -> Value {
    json!({ "nin": inputs, "nout": outputs, "timeDistributedFormat": null })
}

/// Adds what every layer has.
pub(super) fn complete_layer(json: &mut Value, unit: &Unit, site: Site<'_>) -> Result<()> {
    let dropout = match unit.dropout {
        None => Value::Null,
        Some(Dropout::Values(kept)) => {
            let settings = json!({ "p": kept, "helperAllowFallback": true, "pschedule": null });
            object("dropout.Dropout", settings)
        }
        Some(_) => return Err(unwritable("this kind of dropout")),
    };
    let is_trained = json.get("iupdater").is_some() || unit.wrapper().is_some();
    let common = json!({
        "constraints": null,
        "gradientNormalization": "None",
        "gradientNormalizationThreshold": if is_trained { 1.0 } else { 0.0 },
        "idropout": dropout,
        "layerName": site.name,
    });
    *json = with(json.take(), common);
    Ok(())
}

/// The keys of both objects, in the alphabet's order, as DL4J writes them.
pub(super) fn with(mut json: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut json, more) {
        fields.extend(more);
        fields.sort_keys();
    }
    json
}

/// `NCW`, `NHWC` and the like.
pub(super) fn format(channels: Channels, spatial_rank: usize) -> String {
    let space = &"DHW"[3 - spatial_rank..];
    match channels {
        Channels::First => format!("NC{space}"),
        Channels::Last => format!("N{space}C"),
    }
}
