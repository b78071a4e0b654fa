//! Statistics from a file, and the normalizer that they were to the release that wrote them.

use nd_core::{Code, Hint, Place, ReleaseRange, Result, Setting, Warning};
use nd_io::Context;
use nd_serde::internal::Role;

use crate::normalizer::Indexed;
use crate::scaling::ConstantRule;
use crate::{Normalizer, Scheme, Statistics};

/// What a file holds of a fitted normalizer.
pub(super) struct Stored {
    pub scheme: Scheme,
    pub indexed: Indexed,
    pub written_by: ReleaseRange,
}

impl Stored {
    pub fn new(scheme: Scheme, written_by: ReleaseRange) -> Self {
        Self { scheme, indexed: Indexed::default(), written_by }
    }

    /// Adds the statistics of the next input or output.
    pub fn push(&mut self, role: Role, statistics: Statistics) {
        let side = &mut self.indexed[role as usize];
        side.push((side.len(), statistics));
    }

    /// Takes in what one more part of the file says of its release.
    pub fn narrow(&mut self, written_by: Option<ReleaseRange>) {
        if let Some(range) = written_by {
            self.written_by = self.written_by.narrow(range);
        }
    }

    /// Builds the normalizer with the rule for constant features of the release that wrote it.
    pub fn into_normalizer(self, cx: &Context, origin: &Place) -> Result<Normalizer> {
        let writer = cx.written_by().map_or(self.written_by, ReleaseRange::from);
        let rule = ConstantRule::of(writer.latest());

        if rule != ConstantRule::of(writer.earliest())
            && let Some(feature) = self.describe_constant_feature()
        {
            let message = format!(
                "{feature} was constant: DL4J 1.0.0-M2.1 divides it by 1, as is done here, and 1.0.0-M1.1 and earlier by 1e-5"
            );
            let warning = Warning::new(Code::Ambiguous, origin.clone(), message)
                .with_hint(Hint::new(Setting::WrittenBy, "settles which"));
            cx.findings().warn(warning);
        }

        let normalizer = Normalizer::fitted(self.scheme, self.indexed, rule)?;
        Ok(Normalizer { written_by: Some(self.written_by), ..normalizer })
    }

    /// The first constant feature, as `feature 2 of labels`.
    fn describe_constant_feature(&self) -> Option<String> {
        for role in Role::BOTH {
            for (index, statistics) in &self.indexed[role as usize] {
                if let Some(feature) = statistics.constant_features().first() {
                    return Some(format!(
                        "feature {feature} of {}",
                        self.scheme.name(role, *index)
                    ));
                }
            }
        }
        None
    }
}
