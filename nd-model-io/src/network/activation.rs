//! The activation functions, with their settings.

use nd_core::{Code, Error, Release, Result};
use serde_json::Value;

use crate::json::Fields;

#[derive(Clone, Debug, PartialEq)]
pub enum Activation {
    Identity,
    Sigmoid,
    Tanh,
    Relu {
        max: Option<f64>,
        threshold: f64,
        slope: f64,
    },
    Relu6,
    LeakyRelu(f64),
    RandomRelu {
        low: f64,
        high: f64,
    },
    ThresholdedRelu(f64),
    Elu(f64),
    Selu,
    HardSigmoid,
    HardTanh,
    SoftPlus,
    SoftSign,
    Cube,
    RectifiedTanh,
    RationalTanh,
    Swish,
    Mish,
    Gelu {
        is_precise: bool,
    },
    /// Over the last axis. Before 1.0.0-beta4 it is defined only for rows.
    Softmax {
        takes_only_rows: bool,
    },
    /// The class's simple name.
    Unknown(String),
}

impl Activation {
    pub const RELU: Self = Self::Relu { max: None, threshold: 0.0, slope: 0.0 };
    pub const SOFTMAX: Self = Self::Softmax { takes_only_rows: false };

    pub(super) fn parse(fields: Fields<'_>, written_by: Release) -> Self {
        match Self::named(fields.builtin().trim_start_matches("Activation"), fields) {
            Some(Self::Softmax { .. }) => {
                Self::Softmax { takes_only_rows: written_by < Release::Beta4 }
            }
            Some(activation) => activation,
            None => Self::Unknown(fields.simple_name().to_owned()),
        }
    }

    /// A constant of DL4J's enum, as the layers on SameDiff compute it.
    pub(super) fn of_samediff(name: &str) -> Self {
        match Self::named(name, Fields(&Value::Null)) {
            // These layers pass it no slope.
            Some(Self::LeakyRelu(_)) => Self::LeakyRelu(0.0),
            Some(activation) => activation,
            None => Self::Unknown(name.to_owned()),
        }
    }

    /// Takes a class's name without `Activation`, or a constant of DL4J's enum.
    fn named(name: &str, settings: Fields<'_>) -> Option<Self> {
        let number = |key, default| settings.number(key).unwrap_or(default);
        Some(match name.to_lowercase().as_str() {
            "identity" => Self::Identity,
            "sigmoid" => Self::Sigmoid,
            "tanh" => Self::Tanh,
            "relu" => Self::Relu {
                max: settings.number("max"),
                threshold: number("threshold", 0.0),
                slope: number("negativeSlope", 0.0),
            },
            "relu6" => Self::Relu6,
            "lrelu" | "leakyrelu" => Self::LeakyRelu(number("alpha", 0.01)),
            "rrelu" => {
                Self::RandomRelu { low: number("l", 1.0 / 8.0), high: number("u", 1.0 / 3.0) }
            }
            "thresholdedrelu" => Self::ThresholdedRelu(number("theta", 1.0)),
            "elu" => Self::Elu(number("alpha", 1.0)),
            "selu" => Self::Selu,
            "hardsigmoid" => Self::HardSigmoid,
            "hardtanh" => Self::HardTanh,
            "softplus" => Self::SoftPlus,
            "softsign" => Self::SoftSign,
            "cube" => Self::Cube,
            "rectifiedtanh" => Self::RectifiedTanh,
            "rationaltanh" => Self::RationalTanh,
            "swish" => Self::Swish,
            "mish" => Self::Mish,
            "gelu" => Self::Gelu { is_precise: settings.flag("precise", false) },
            "softmax" => Self::SOFTMAX,
            _ => return None,
        })
    }

    /// The name in DL4J's `Activation` enum, in lower case.
    pub fn name(&self) -> &str {
        match self {
            Self::Identity => "identity",
            Self::Sigmoid => "sigmoid",
            Self::Tanh => "tanh",
            Self::Relu { .. } => "relu",
            Self::Relu6 => "relu6",
            Self::LeakyRelu(_) => "leakyrelu",
            Self::RandomRelu { .. } => "rrelu",
            Self::ThresholdedRelu(_) => "thresholdedrelu",
            Self::Elu(_) => "elu",
            Self::Selu => "selu",
            Self::HardSigmoid => "hardsigmoid",
            Self::HardTanh => "hardtanh",
            Self::SoftPlus => "softplus",
            Self::SoftSign => "softsign",
            Self::Cube => "cube",
            Self::RectifiedTanh => "rectifiedtanh",
            Self::RationalTanh => "rationaltanh",
            Self::Swish => "swish",
            Self::Mish => "mish",
            Self::Gelu { .. } => "gelu",
            Self::Softmax { .. } => "softmax",
            Self::Unknown(class) => class,
        }
    }

    pub fn is_softmax(&self) -> bool {
        matches!(self, Self::Softmax { .. })
    }

    pub(super) fn takes_only_rows(&self) -> bool {
        *self == Self::Softmax { takes_only_rows: true }
    }

    /// Fails if it is not defined for a tensor of this rank.
    pub(super) fn check_rank(&self, rank: usize) -> Result<()> {
        if rank > 2 && self.takes_only_rows() {
            let message = "before 1.0.0-beta4, a softmax is defined only for rows";
            return Err(Error::new(Code::Unsupported, message));
        }
        Ok(())
    }

    /// Whether no result is ever below 0.
    pub fn is_non_negative(&self) -> bool {
        *self == Self::RELU
            || matches!(
                self,
                Self::Sigmoid
                    | Self::Relu6
                    | Self::HardSigmoid
                    | Self::SoftPlus
                    | Self::RectifiedTanh
                    | Self::Softmax { .. }
            )
    }
}
