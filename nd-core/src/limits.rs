//! Bounds on what a file may demand of memory and time.

use std::fmt;

use crate::{Code, Error, Hint, Result, Setting};

/// A quantity that a file could inflate far beyond its own size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// `rank`: the axes of one array. 32 by default, as in ND4J.
    Rank,
    /// `entries`: the entries of one zip. A million by default.
    Entries,
    /// `text`: the bytes of a text that is held whole, such as a configuration. 256 MiB by default.
    Text,
    /// `expanded`: the bytes that one piece of compressed data may expand to. 64 GiB by default.
    Expanded,
    /// `ratio`: how many times its file's size compressed data may expand to, beyond its first
    /// 16 MiB. 4,096 by default, which only data that is compressed twice can reach.
    Ratio,
    /// `sparse`: the bytes that a file's `THRESHOLD` buffers, which store no zeros, may stand for. 1 GiB by default.
    Sparse,
    /// `depth`: how deeply a Java stream or the JSON of a configuration may nest. 200 by default.
    Depth,
    /// `wrappers`: how deeply layers may lie within other layers. 16 by default.
    Wrappers,
    /// `activations`: the bytes that one layer may compute at once when a model runs. 4 GiB by default.
    Activations,
    /// `pixels`: the pixels of one picture. 250 million by default.
    Pixels,
}

impl Limit {
    /// Every limit.
    pub const ALL: &[Self] = &[
        Self::Rank,
        Self::Entries,
        Self::Text,
        Self::Expanded,
        Self::Ratio,
        Self::Sparse,
        Self::Depth,
        Self::Wrappers,
        Self::Activations,
        Self::Pixels,
    ];

    /// The name that [`FromStr`](std::str::FromStr) takes.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Rank => "rank",
            Self::Entries => "entries",
            Self::Text => "text",
            Self::Expanded => "expanded",
            Self::Ratio => "ratio",
            Self::Sparse => "sparse",
            Self::Depth => "depth",
            Self::Wrappers => "wrappers",
            Self::Activations => "activations",
            Self::Pixels => "pixels",
        }
    }

    const fn default_value(self) -> u64 {
        match self {
            Self::Rank => 32,
            Self::Entries => 1_000_000,
            Self::Text => 256 << 20,
            Self::Expanded => 64 << 30,
            Self::Ratio => 4096,
            Self::Sparse => 1 << 30,
            Self::Depth => 200,
            Self::Wrappers => 16,
            Self::Activations => 4 << 30,
            Self::Pixels => 250_000_000,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A value for each [`Limit`]. The defaults lie above anything that real files need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Self(std::array::from_fn(|index| Limit::ALL[index].default_value()))
    }
}

impl Limits {
    /// Raises or lowers one limit.
    #[must_use]
    pub fn with(mut self, limit: Limit, value: u64) -> Self {
        self.0[limit as usize] = value;
        self
    }

    /// The value of one limit.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }
}

/// For the nd crates, whose parsers enforce the limits.
#[doc(hidden)]
impl Limits {
    /// Refuses `amount` if it is over the limit; `what` names the quantity.
    pub fn check(&self, limit: Limit, amount: u64, what: &str) -> Result<()> {
        let allowed = self.get(limit);
        if amount <= allowed {
            return Ok(());
        }

        let message = format!("{what} reaches {amount}, over the limit of {allowed}");
        let hint = Hint::new(Setting::Limit, "raises it, if you trust the file")
            .with_value(format!("{limit}=N"));
        Err(Error::new(Code::Limit, message).with_hint(hint))
    }
}
