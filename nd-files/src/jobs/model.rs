//! Changing a model, and making one from its parts.

use nd_core::internal::counted;
use nd_core::{Array, Code, DType, Error, Result, Saved, Warning, WriteOptions};
use nd_io::{Findings, NonFinite};
use nd_model_io::internal::{ModelArchiveExt, ModelExt};
use nd_model_io::{Configuration, Model, ModelArchive};

use crate::{Document, Kind, Output};

/// Changes to a model, or the parts of a new one beside its configuration.
#[derive(Clone, Debug, Default)]
pub struct ModelEdit<'a> {
    write: WriteOptions,
    weights: Option<&'a Document>,
    updater: Option<&'a Document>,
    normalizer: Option<&'a Document>,
    dtype: Option<DType>,
    strips_updater: bool,
    strips_normalizer: bool,
    removed: Vec<String>,
}

impl<'a> ModelEdit<'a> {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the release to write for, and the progress callback.
    #[must_use]
    pub fn with_write_options(self, write: WriteOptions) -> Self {
        Self { write, ..self }
    }

    /// Takes weights by name, or as one flat vector. Tensors such as `0_W/m` become the updater's state.
    #[must_use]
    pub fn with_weights(self, weights: impl Into<Option<&'a Document>>) -> Self {
        Self { weights: weights.into(), ..self }
    }

    /// Takes the updater's state by name, or as one flat vector.
    #[must_use]
    pub fn with_updater(self, state: impl Into<Option<&'a Document>>) -> Self {
        Self { updater: state.into(), ..self }
    }

    /// Adds or replaces the normalizer.
    #[must_use]
    pub fn with_normalizer(self, normalizer: impl Into<Option<&'a Document>>) -> Self {
        Self { normalizer: normalizer.into(), ..self }
    }

    /// Changes the element type.
    #[must_use]
    pub fn with_dtype(self, dtype: impl Into<Option<DType>>) -> Self {
        Self { dtype: dtype.into(), ..self }
    }

    /// Leaves out the updater's state.
    #[must_use]
    pub fn without_updater(self) -> Self {
        Self { strips_updater: true, ..self }
    }

    /// Leaves out the normalizer.
    #[must_use]
    pub fn without_normalizer(self) -> Self {
        Self { strips_normalizer: true, ..self }
    }

    /// Leaves out another entry of the zip, such as `objects/labels`.
    #[must_use]
    pub fn without_entry(mut self, name: impl Into<String>) -> Self {
        self.removed.push(name.into());
        self
    }

    /// Sets the updater's state from the file for it, or else from what came with the weights.
    fn set_updater(
        &self,
        model: &mut Model,
        with_weights: &Named,
        findings: &Findings,
    ) -> Result<()> {
        let Some(document) = self.updater else {
            return match self.weights {
                Some(document) if !with_weights.is_empty() && !self.strips_updater => {
                    let outcome = model.set_updater_params(views(with_weights));
                    outcome.map_err(|error| error.at(&document.place))
                }
                _ => Ok(()),
            };
        };

        let outcome = match Values::of(document, model.configuration(), findings)? {
            Values::Flat(state) => model.set_updater_state(state),
            Values::Named { state, .. } => model.set_updater_params(views(&state)),
        };
        outcome.map_err(|error| error.at(&document.place))
    }
}

type Named = Vec<(String, Array)>;

fn views(named: &Named) -> impl Iterator<Item = (&String, &Array)> {
    named.iter().map(|(name, array)| (name, array))
}

/// What a file of weights or of updater state holds.
enum Values {
    Flat(Array),
    Named { weights: Named, state: Named },
}

impl Values {
    fn of(document: &Document, configuration: &Configuration, findings: &Findings) -> Result<Self> {
        if document.content.lack_of_values().is_some() {
            let message = "expected weights, but this is only the configuration of a network";
            return Err(Error::new(Code::Unsupported, message).at(&document.place));
        }
        let mut named = document.named()?;

        let mut non_finite = NonFinite::default();
        for (name, array) in &named {
            if let Some(values) = array.view().storage_slice() {
                non_finite.add(name, values);
            }
        }
        non_finite.warn(&document.place, findings);

        let is_parameter = |name: &str| configuration.parameter(name).is_some();
        let is_state = |name: &str| {
            !is_parameter(name)
                && name.rsplit_once('/').is_some_and(|(parameter, _)| is_parameter(parameter))
        };
        // NumPy calls an array that was given no name `arr_0`.
        let is_flat = document.kind() == Kind::Array
            || matches!(&named[..], [(name, _)] if ["array", "arr_0"].contains(&name.as_str()));
        if is_flat && let Some((_, vector)) = named.pop() {
            return Ok(Self::Flat(vector));
        }
        let (state, weights) = named.into_iter().partition(|(name, _)| is_state(name));
        Ok(Self::Named { weights, state })
    }
}

/// Writes a model with these changes. Entries that they do not touch keep their contents.
///
/// # Errors
///
/// If the document is no model, a part does not fit it, or the output cannot be written.
pub fn edit_model(model: &Document, output: Output<'_>, edit: &ModelEdit<'_>) -> Result<Saved> {
    output.save(&edit.write, |out| {
        let archive = edit_entries(model, edit)?;
        let changes_values =
            edit.weights.is_some() || edit.updater.is_some() || edit.dtype.is_some();
        if !changes_values {
            return archive.encode(out);
        }

        let mut model = archive.load()?;
        if let Some(dtype) = edit.dtype {
            model.cast(dtype)?;
        }
        let state = match edit.weights {
            Some(weights) => set_weights(&mut model, weights, out.findings())
                .map_err(|error| error.at(&weights.place))?,
            None => Vec::new(),
        };
        edit.set_updater(&mut model, &state, out.findings())?;
        model.encode(out)
    })
}

/// Makes the changes for which the weights need not be loaded.
fn edit_entries(model: &Document, edit: &ModelEdit<'_>) -> Result<ModelArchive<'static>> {
    let mut archive = model.reopen_model()?;
    for name in &edit.removed {
        if !archive.remove_entry(name)? {
            let message = format!("the model has no entry {name:?}");
            return Err(Error::new(Code::Argument, message).at(&model.place));
        }
    }

    if edit.strips_updater || edit.updater.is_some() {
        archive.remove_updater();
    }
    if edit.strips_normalizer {
        archive.remove_normalizer();
    }
    if let Some(document) = edit.normalizer {
        archive.set_normalizer(&document.normalizer()?)?;
    }
    Ok(archive)
}

/// Returns any updater state that came with the weights.
fn set_weights(model: &mut Model, document: &Document, findings: &Findings) -> Result<Named> {
    let (weights, state) = match Values::of(document, model.configuration(), findings)? {
        Values::Named { weights, state } => (weights, state),
        Values::Flat(vector) => {
            model.set_coefficients(&vector)?;
            return Ok(Vec::new());
        }
    };
    model.set_params(views(&weights))?;

    let total = model.configuration().parameters().len();
    if weights.is_empty() && state.is_empty() && total > 0 {
        let message = "this file holds no arrays, so the model keeps all its weights";
        findings.warn(Warning::new(Code::Argument, document.place.clone(), message));
    } else if weights.len() < total {
        let replaced = counted(weights.len(), "parameter");
        findings.changed(format!("replaced {replaced} of {total}; the others keep their values"));
    }
    Ok(state)
}

/// Writes a new model from a configuration, bare or in a model, and its other parts.
///
/// # Errors
///
/// If there are no weights, a part does not fit the configuration, or the output cannot be written.
pub fn pack_model(
    configuration: &Document,
    output: Output<'_>,
    parts: &ModelEdit<'_>,
) -> Result<Saved> {
    let Some(weights) = parts.weights else {
        return Err(Error::new(Code::Argument, "a new model needs weights"));
    };
    let Some(network) = configuration.configuration() else {
        let format = configuration.format();
        let message = format!("expected the configuration of a network, but this is {format}");
        return Err(Error::new(Code::UnknownFormat, message).at(&configuration.place));
    };

    output.save(&parts.write, |out| {
        let (mut model, state) = new_model(network, weights, out.findings())
            .map_err(|error| error.at(&weights.place))?;
        if let Some(dtype) = parts.dtype {
            model.cast(dtype)?;
        }
        parts.set_updater(&mut model, &state, out.findings())?;
        if let Some(document) = parts.normalizer {
            model.set_normalizer(&document.normalizer()?)?;
        }
        model.encode(out)
    })
}

/// Also returns any updater state that came with the weights.
fn new_model(
    configuration: &Configuration,
    weights: &Document,
    findings: &Findings,
) -> Result<(Model, Named)> {
    match Values::of(weights, configuration, findings)? {
        Values::Flat(vector) => Ok((Model::new(configuration.clone(), vector)?, Vec::new())),
        Values::Named { weights, state } => {
            Ok((Model::from_params(configuration.clone(), views(&weights))?, state))
        }
    }
}
