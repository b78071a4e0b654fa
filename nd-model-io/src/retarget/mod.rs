//! Rewriting a model so that another release loads it and computes what its writer did.
//!
//! A [`Plan`] converts the configuration, and notes what that takes of the other entries.

mod entries;
mod layers;
mod pooling;
mod tensors;
mod training;

use std::borrow::Cow;
use std::collections::HashMap;

use nd_core::{Code, Error, Release, Result};
use nd_io::{Findings, WriteContext};
use serde_json::Value;

use self::training::{Resumption, TrainingPlan};
use crate::Configuration;
use crate::contents::Contents;
use crate::entry_names::UPDATER_STATE;
use crate::json::dialect::drop_superseded_keys;
use crate::json::text;
use crate::network::{Rewrite, Role};
use crate::options::UpdaterState;

/// What converting a configuration comes to.
struct Plan<'m> {
    source: &'m Configuration,
    release: Release,
    json: Value,
    /// The old name of each node whose name changes.
    old_names: HashMap<String, String>,
    /// How to change parameters, by their old names.
    rewrites: HashMap<String, Rewrite>,
    changes: Vec<String>,
    obstacles: Vec<String>,
    training: TrainingPlan,
}

/// Converts a model that has been loaded.
pub(crate) fn retarget<'m>(
    model: &'m Contents<'static>,
    release: Release,
    state: UpdaterState,
    cx: &WriteContext,
) -> Result<Cow<'m, Contents<'static>>> {
    let source = &model.configuration;
    if release < Release::Beta7 {
        if source.written_by().contains(release) {
            return Ok(Cow::Borrowed(model));
        }
        let message = format!(
            "a model from DL4J {} can be converted for 1.0.0-beta7 and later, but not for {release}",
            source.written_by()
        );
        return Err(Error::new(Code::Unsupported, message).at(&model.place));
    }

    let resumption = Resumption {
        batch_size: cx.batch_size(),
        has_state: state == UpdaterState::Included && model.get(UPDATER_STATE).is_some(),
    };
    let plan = Plan::new(source, release, resumption).map_err(|error| error.at(&model.place))?;
    plan.announce(cx.findings());
    plan.apply(model, state, cx.findings()).map(Cow::Owned)
}

impl<'m> Plan<'m> {
    fn new(source: &'m Configuration, release: Release, resumption: Resumption) -> Result<Self> {
        source.shapes().require_known_writer(source.network())?;

        let mut json = source.document().clone();
        let training = TrainingPlan::new(source, &mut json, resumption);
        let mut changes = Vec::new();
        if source.written_by().latest() < Release::Beta4 {
            drop_superseded_keys(&mut json);
            changes.push(format!("the configuration is rewritten in the dialect of {release}"));
        }

        let mut plan = Self {
            source,
            release,
            json,
            old_names: HashMap::new(),
            rewrites: HashMap::new(),
            changes,
            obstacles: Vec::new(),
            training,
        };
        plan.convert_layers();
        plan.pad_max_pooling();

        if !plan.obstacles.is_empty() {
            let reasons = plan.obstacles.join("; ");
            let message = format!("DL4J {release} cannot compute what this model does: {reasons}");
            return Err(Error::new(Code::Unsupported, message));
        }
        Ok(plan)
    }

    /// Says what changes in the configuration, and what bears on loading and training the result.
    fn announce(&self, findings: &Findings) {
        for change in &self.changes {
            findings.changed(change);
        }
        self.training.announce(self.source, self.release, findings);

        for class in self.source.user_classes() {
            let message = format!("DL4J loads this model only with {class} on its class path");
            findings.caution(Code::Compatibility, message);
        }
    }

    /// The new configuration, which keeps the old one's bytes if nothing in it changed.
    fn target(&self, old_count: usize) -> Result<Configuration> {
        let bytes = if self.source.document_as_written()? == self.json {
            self.source.bytes().to_vec()
        } else {
            text::print(&self.json)?
        };
        let target = Configuration::written_as(bytes, self.release.into())?;

        // A user's layer leaves the count open, and keeps what the known layers do not take.
        let count = target.parameter_count().unwrap_or_else(|| old_count.max(known_count(&target)));
        target.with_count(count)
    }
}

/// How many values the layers of known layout have.
fn known_count(configuration: &Configuration) -> usize {
    let parameters = configuration.parameters().iter();
    let known = parameters.filter(|parameter| parameter.role != Role::Opaque);
    known.map(|parameter| parameter.layout.len()).sum()
}
