//! What an output of a model is for, as its layer and its loss tell.

use std::fmt;
use std::str::FromStr;

use nd_core::internal::parse_name;
use nd_core::{Error, Result};
use nd_model_io::Configuration;
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::layers::dense::DenseKind;
use nd_model_io::internal::network::{Activation, Channels, Op, Unit};

/// What an output is scored as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Task {
    /// Its largest value names a class. A single value names the second of two if it is above 0.5.
    Classification,
    /// Each of its columns estimates a number.
    Regression,
}

impl Task {
    /// Every task.
    pub const ALL: &[Self] = &[Self::Classification, Self::Regression];

    /// `classification` or `regression`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Classification => "classification",
            Self::Regression => "regression",
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Task {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("task", name, Self::ALL)
    }
}

/// What a configuration says of one output.
#[derive(Clone, Debug)]
pub(crate) struct Purpose {
    /// The name of the layer.
    pub layer: String,
    /// `None` if neither the loss nor the activation tells.
    pub task: Option<Task>,
    /// Where the classes or columns lie.
    pub channels: Channels,
    /// How many there are along that axis.
    pub width: Option<usize>,
}

impl Purpose {
    /// One for each output, in their order.
    pub fn of_outputs(configuration: &Configuration) -> Vec<Self> {
        configuration.outputs().iter().map(|layer| Self::of(layer, configuration)).collect()
    }

    fn of(layer: &str, configuration: &Configuration) -> Self {
        let node = configuration.network().nodes.iter().find(|node| node.name == layer);
        let unit = node.map(|node| node.unit.core());
        let channels = unit.map_or(Channels::First, channels_of);
        let shape = configuration.shapes().get(layer).filter(|shape| shape.len() > 1);
        Self {
            layer: layer.to_owned(),
            task: unit.and_then(task_of),
            channels,
            width: shape.and_then(|shape| channels.count(shape)),
        }
    }
}

fn task_of(unit: &Unit) -> Option<Task> {
    let is_softmax = unit.activation().is_some_and(Activation::is_softmax);
    match unit.loss.as_deref().and_then(|class| class.strip_prefix("Loss")) {
        Some(
            "MCXENT"
            | "SparseMCXENT"
            | "NegativeLogLikelihood"
            | "BinaryXENT"
            | "Hinge"
            | "SquaredHinge"
            | "FMeasure"
            | "MultiLabel",
        ) => Some(Task::Classification),
        Some("MSE" | "L2" | "MAE" | "L1" | "MAPE" | "MSLE" | "Poisson" | "CosineProximity") => {
            Some(Task::Regression)
        }
        _ => is_softmax.then_some(Task::Classification),
    }
}

fn channels_of(unit: &Unit) -> Channels {
    match &unit.op {
        Op::Dense(dense) if let DenseKind::OverTime(channels) = dense.kind => channels,
        Op::Activate(layer) if let Some(layout) = layer.layout => layout.channels,
        _ => Channels::First,
    }
}
