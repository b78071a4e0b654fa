//! What a unit can do to mean the same in another release.

use nd_core::Release;
use serde_json::{Map, Value};

use crate::json::fill;

/// One unit on its way from the release that wrote it to another.
pub(crate) struct Conversion<'a> {
    /// The newest release that may have written it.
    pub source: Release,
    pub target: Release,
    /// The unit's own JSON.
    pub json: &'a mut Map<String, Value>,
    pub edits: &'a mut Edits,
}

/// What converting the units of one node takes beyond their own JSON.
#[derive(Debug, Default)]
pub(crate) struct Edits {
    /// By the name of the parameter within the layer.
    pub rewrites: Vec<(&'static str, Rewrite)>,
    /// Names that the layer's list of `variables` has to have.
    pub variables: Vec<&'static str>,
    /// What the user is told.
    pub changes: Vec<&'static str>,
    /// Why the target cannot compute the same, each as the rest of a sentence about the layer.
    pub obstacles: Vec<&'static str>,
}

/// A change to the numbers of a parameter, and of its updater's state.
#[derive(Clone, Debug)]
pub(crate) enum Rewrite {
    /// Takes the numbers as this shape, and permutes its axes.
    Permute {
        shape: Vec<usize>,
        axes: Vec<usize>,
    },
    Subtract(f64),
}

impl Conversion<'_> {
    /// Whether the source and the target lie on different sides of a release.
    pub fn crosses(&self, release: Release) -> bool {
        (self.source >= release) != (self.target >= release)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.json.insert(key.into(), value.into());
    }

    /// Adds one of the formats that came with 1.0.0-beta7, whose absence makes DL4J throw or guess.
    pub fn state_format(&mut self, key: &str, format: impl Into<Value>) {
        if self.source < Release::Beta7 {
            fill(self.json, key, format.into());
        }
    }

    /// Older releases run a 1-D window as a 2-D one, so that its settings for the second axis count.
    pub fn reset_second_axis(&mut self) {
        for (key, neutral) in [("stride", 1), ("padding", 0), ("dilation", 1)] {
            if let Some(second) = self.json.get_mut(key).and_then(|sizes| sizes.get_mut(1)) {
                *second = neutral.into();
            }
        }
    }

    pub fn rewrite(&mut self, key: &'static str, rewrite: Rewrite, why: &'static str) {
        self.edits.rewrites.push((key, rewrite));
        self.tell(why);
    }

    pub fn tell(&mut self, change: &'static str) {
        self.edits.changes.push(change);
    }

    pub fn refuse(&mut self, why: &'static str) {
        self.edits.obstacles.push(why);
    }

    /// Refuses a volume with its channels first for the releases that take them for last.
    pub fn refuse_if_volume_is_misread(&mut self) {
        if (Release::M1..=Release::M1_1).contains(&self.target) {
            self.refuse("has its channels first, which is misread there");
        }
    }
}
