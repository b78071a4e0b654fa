//! What each kind of layer, vertex and preprocessor has to say of itself.

use nd_core::{Release, Result};

use super::source::Source;
use super::{Activation, Conversion, Dims, Inputs, Spec};

pub(super) trait Operation: Sized {
    /// Keys of its JSON that tell which release wrote a file.
    const SIGNS: &[Sign] = &[];

    /// Reads the settings; `None` if the class is not one of this operation's.
    fn parse(source: Source<'_>) -> Result<Option<Self>>;

    /// The parameters, in the order of the flat vector.
    fn parameters(&self) -> Vec<Spec>;

    /// The shape that it needs in one input slot, given what its consumers need of its output.
    /// `None` where not even the rank follows.
    fn expects(&self, slot: usize, after: Option<Dims>) -> Option<Dims>;

    /// Fails if the settings are such that no input fits. It is asked even where no shape is known.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Checks the inputs, and gives the shape of the output. The settings have been checked, and no
    /// known side of an input is 0.
    ///
    /// The error is a `Mismatch` or a fault of the `Configuration` only where DL4J fails too,
    /// because it makes the model invalid.
    fn output(&self, inputs: Inputs<'_>) -> Result<Dims>;

    /// The activations that it applies, the main one first.
    fn activations(&self) -> Vec<&Activation> {
        Vec::new()
    }

    /// How many values it holds on the way from inputs that fit, where that can exceed the output.
    fn working_cells(&self, _inputs: Inputs<'_>) -> usize {
        0
    }

    /// Whether a row of the output can depend on other examples, or on the size of the batch.
    fn mixes_examples(&self, _inputs: Inputs<'_>) -> bool {
        false
    }

    /// The release, if any, from which the same settings and weights give another output
    /// for an input of this rank.
    fn turning_point(&self, _rank: Option<usize>) -> Option<TurningPoint> {
        None
    }

    /// Makes the JSON and the weights mean the same in another release, or refuses.
    fn convert(&self, _conversion: &mut Conversion<'_>) {}
}

/// A release that computes something else than the one before it, from the same file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TurningPoint {
    pub release: Release,
    /// Whether conversion can carry the layer across.
    pub is_passable: bool,
}

impl TurningPoint {
    pub fn passable(release: Release) -> Self {
        Self { release, is_passable: true }
    }

    pub fn impassable(release: Release) -> Self {
        Self { release, is_passable: false }
    }

    pub fn separates(self, a: Release, b: Release) -> bool {
        (a >= self.release) != (b >= self.release)
    }
}

/// A key that a class always has from some release on, and never before.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sign {
    /// The end of the class's full name.
    pub class: &'static str,
    pub key: &'static str,
    pub since: Release,
}

impl Sign {
    pub const fn new(class: &'static str, key: &'static str, since: Release) -> Self {
        Self { class, key, since }
    }
}
