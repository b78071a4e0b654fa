//! What a validation can be told to expect.

use std::fmt;
use std::str::FromStr;

use nd_core::internal::parse_name;
use nd_core::{Error, Result};
use nd_model_io::NetworkKind;

use crate::Format;

/// What a file has to be in order to be valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expected {
    /// A file of this format.
    Format(Format),
    /// `multi-layer-network` or `computation-graph`: a model of this class.
    Network(NetworkKind),
    /// `zip`: any zip whose entries are whole.
    Zip,
    /// `json-value`: one complete JSON value of any shape.
    JsonValue,
    /// `json-object`: the same, and it is an object.
    JsonObject,
}

impl Expected {
    /// Every value.
    pub fn all() -> impl Iterator<Item = Self> {
        let formats = Format::ALL.iter().copied().map(Self::Format);
        let networks = [NetworkKind::MultiLayerNetwork, NetworkKind::ComputationGraph];
        formats.chain(networks.map(Self::Network)).chain([
            Self::Zip,
            Self::JsonValue,
            Self::JsonObject,
        ])
    }

    /// The name that the command takes.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Format(format) => format.name(),
            Self::Network(NetworkKind::MultiLayerNetwork) => "multi-layer-network",
            Self::Network(_) => "computation-graph",
            Self::Zip => "zip",
            Self::JsonValue => "json-value",
            Self::JsonObject => "json-object",
        }
    }

    pub(super) fn format(self) -> Option<Format> {
        match self {
            Self::Format(format) => Some(format),
            Self::Network(_) => Some(Format::Model),
            Self::Zip | Self::JsonValue | Self::JsonObject => None,
        }
    }
}

impl From<Format> for Expected {
    fn from(format: Format) -> Self {
        Self::Format(format)
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Expected {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("format", name, &Self::all().collect::<Vec<_>>())
    }
}
