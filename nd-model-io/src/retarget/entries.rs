//! Carrying out a plan on the entries of a model.

use nd_core::{Code, Error, Hint, Release, Result, Setting, WriteOptions};
use nd_io::Findings;
use nd_normalize::Normalizer;
use nd_normalize::internal::encode_with_header;

use super::Plan;
use crate::contents::{Content, Contents, Slot};
use crate::entry_names::{NORMALIZER, OLD_UPDATER, UPDATER_STATE, is_vector};
use crate::flat;
use crate::options::UpdaterState;

impl Plan<'_> {
    pub(super) fn apply(
        &self,
        model: &Contents<'static>,
        state: UpdaterState,
        findings: &Findings,
    ) -> Result<Contents<'static>> {
        let target = self.target(model.coefficients().len())?;
        let coefficients = self.convert_coefficients(model, &target)?;

        let mut converted = model.with_slots(model.slots.iter().map(blank_copy).collect());
        converted.set_configuration(target);
        converted.set_coefficients(flat::row_of_buffer(coefficients)?);

        if state == UpdaterState::Included {
            self.convert_updater(model, &mut converted, findings)?;
        }
        match model.normalizer() {
            Ok(Some(normalizer)) => {
                self.convert_normalizer(&normalizer, &mut converted, findings)?
            }
            Ok(None) => {}
            Err(error) => findings.warn(error.about("kept as it is").into()),
        }
        Ok(converted)
    }

    fn convert_updater(
        &self,
        model: &Contents<'static>,
        converted: &mut Contents<'static>,
        findings: &Findings,
    ) -> Result<()> {
        let release = self.release;
        if model.get(OLD_UPDATER).is_some() {
            let message = format!(
                "DL4J {release} ignores {OLD_UPDATER}, so training starts with a fresh updater"
            );
            findings.caution(Code::Compatibility, message);
        }
        if model.get(UPDATER_STATE).is_none() {
            return Ok(());
        }

        let mut nodes = self.source.network().nodes.iter();
        if release >= Release::M2 && nodes.any(|node| node.unit.is_trained_by("AdaBelief")) {
            converted.remove(|name| name == UPDATER_STATE);
            let message = format!(
                "the updater's state is left out, as DL4J {release} can neither load AdaBelief's nor train with it"
            );
            findings.caution(Code::Lossy, message);
            return Ok(());
        }

        let mut parts = model.state_parts().map_err(explain_unreadable_state)?;
        self.training.rescale(&mut parts);
        let state = self.convert_state(&parts, &converted.configuration, model.dtype())?;

        let old_state = model.state()?;
        if old_state.is_none_or(|old_state| old_state.as_bytes() != state.as_slice().as_bytes()) {
            findings.changed(format!("the updater's state is converted to what {release} expects"));
        }
        converted.set_state(flat::row_of_buffer(state)?);
        Ok(())
    }

    fn convert_normalizer(
        &self,
        normalizer: &Normalizer,
        converted: &mut Contents<'static>,
        findings: &Findings,
    ) -> Result<()> {
        for warning in normalizer.warnings() {
            findings.warn(warning.clone());
        }

        let mut bytes = Vec::new();
        let options = WriteOptions::new().with_release(self.release);
        let saved = nd_io::write(&mut bytes, &options, |out| encode_with_header(normalizer, out))?;
        for change in saved.changes() {
            findings.changed(change);
        }

        let old_bytes = converted.bytes(NORMALIZER)?.unwrap_or_default();
        let was_serialized = old_bytes.starts_with(nd_io::java::MAGIC);
        if was_serialized {
            findings.changed("the Java-serialized normalizer is rewritten in today's format");
        }

        // Arrays of an older era load as they are.
        if was_serialized || !saved.changes().is_empty() {
            converted.set(NORMALIZER, Content::Bytes(bytes));
        }
        Ok(())
    }
}

/// The entry without a vector's values, and without its date, which would point to an old release.
fn blank_copy(slot: &Slot<'static>) -> Slot<'static> {
    let content = if is_vector(&slot.name) { Content::EMPTY } else { slot.content.clone() };
    Slot::undated(&slot.name, content)
}

fn explain_unreadable_state(error: Error) -> Error {
    let hint = Hint::new(Setting::StripUpdater, "removes it");
    error.about("the updater's state cannot be converted").with_hint(hint)
}
