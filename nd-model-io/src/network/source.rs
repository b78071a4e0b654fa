//! The JSON of one layer, vertex or preprocessor, with what else decides its meaning.

use std::ops::Deref;

use nd_core::{Release, Result};

use super::dims::HIGHEST_RANK;
use super::{Activation, Channels};
use crate::json::{Fields, invalid};

/// What holds for all units of a network.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    /// The newest release that may have written it.
    pub release: Release,
    /// False for a chain that was built with `miniBatch(false)`.
    pub has_minibatches: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Source<'j> {
    fields: Fields<'j>,
    /// The simple name of a class of DL4J's own; empty for anyone else's.
    pub name: &'j str,
    pub origin: Origin,
}

impl<'j> Source<'j> {
    pub fn new(fields: Fields<'j>, origin: Origin) -> Self {
        Self { fields, name: fields.builtin(), origin }
    }

    pub fn is_before(self, release: Release) -> bool {
        self.origin.release < release
    }

    /// Reads a format such as `NCHW` or `NWC`.
    pub fn channels(self, key: &str) -> Channels {
        if self.text(key).is_some_and(|format| format.ends_with('C')) {
            Channels::Last
        } else {
            Channels::First
        }
    }

    /// The format of an image or a volume, for which the classes have several keys.
    pub fn spatial_channels(self) -> Channels {
        let mut keys = ["dataFormat", "format", "cnn2dDataFormat"].into_iter();
        keys.find(|key| self.text(key).is_some()).map_or(Channels::First, |key| self.channels(key))
    }

    /// The number of spatial axes that the name of the class tells.
    pub fn spatial_rank(self) -> usize {
        if self.name.contains("1D") {
            1
        } else if self.name.contains("3D") {
            3
        } else {
            2
        }
    }

    /// Reads a list of axes, or of their lengths; empty if absent.
    pub fn axes(self, key: &str) -> Result<Vec<usize>> {
        at_most_one_per_axis(key, self.sizes(key)?)
    }

    /// Reads a shape in which a side may be negative; empty if absent.
    pub fn signed_shape(self, key: &str) -> Result<Vec<i64>> {
        at_most_one_per_axis(key, self.integers(key))
    }

    pub fn activation(self) -> Activation {
        self.activation_or("activationFn", Activation::Identity)
    }

    /// The layers on SameDiff name theirs by a constant.
    pub fn samediff_activation(self) -> Activation {
        self.text("activation").map_or(Activation::Identity, Activation::of_samediff)
    }

    pub fn activation_or(self, key: &str, default: Activation) -> Activation {
        self.object(key).map_or(default, |fields| Activation::parse(fields, self.origin.release))
    }
}

/// Each later layer copies a shape, so one of any length would take quadratic time and memory.
fn at_most_one_per_axis<T>(key: &str, items: Vec<T>) -> Result<Vec<T>> {
    if items.len() > HIGHEST_RANK {
        let count = items.len();
        return Err(invalid(format!(
            "{key} has {count} axes, and no array has more than {HIGHEST_RANK}"
        )));
    }
    Ok(items)
}

impl<'j> Deref for Source<'j> {
    type Target = Fields<'j>;

    fn deref(&self) -> &Fields<'j> {
        &self.fields
    }
}
