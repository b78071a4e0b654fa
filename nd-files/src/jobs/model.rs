//! Changing a model, and making one from its parts.

use nd_core::internal::counted;
use nd_core::{Array, Code, DType, Error, Result, Saved, Warning, WriteOptions};
use nd_io::{Findings, NonFinite};
use nd_model_io::{Configuration, Model};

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
        if document.configuration().is_some() && document.model().is_none() {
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

        let owns = |name: &str| configuration.parameter(name).is_some();
        let is_state = |name: &str| {
            !owns(name) && name.rsplit_once('/').is_some_and(|(parameter, _)| owns(parameter))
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
        let mut archive = model.reopen_model()?;
        for name in &edit.removed {
            if !archive.remove_entry(name)? {
                return Err(Error::new(Code::Argument, format!("the model has no entry {name:?}"))
                    .at(&model.place));
            }
        }
        if edit.strips_updater || edit.updater.is_some() {
            archive.remove_updater();
        }
        if edit.strips_normalizer {
            archive.remove_normalizer();
        }
        edit.normalizer
            .map_or(Ok(()), |document| archive.set_normalizer(&document.normalizer()?))?;
        if edit.weights.is_none() && edit.updater.is_none() && edit.dtype.is_none() {
            return archive.encode(out, false);
        }
        let mut model = archive.load()?;
        edit.dtype.map_or(Ok(()), |dtype| model.cast(dtype))?;
        let state = edit
            .weights
            .map(|weights| {
                set_weights(&mut model, weights, out.findings())
                    .map_err(|error| error.at(&weights.place))
            })
            .transpose()?;
        edit.set_updater(&mut model, &state.unwrap_or_default(), out.findings())?;
        model.encode(out, false)
    })
}

/// Returns any updater state that came with the weights.
fn set_weights(model: &mut Model, document: &Document, findings: &Findings) -> Result<Named> {
    match Values::of(document, model.configuration(), findings)? {
        Values::Flat(vector) => model.set_coefficients(&vector).map(|()| Vec::new()),
        Values::Named { weights, state } => {
            let all = model.configuration().parameters().len();
            model.set_params(views(&weights))?;
            if weights.is_empty() && state.is_empty() && all > 0 {
                let message = "this file holds no arrays, so the model keeps all its weights";
                findings.warn(Warning::new(Code::Argument, document.place.clone(), message));
            } else if weights.len() < all {
                findings.changed(format!(
                    "replaced {} of {all}; the others keep their values",
                    counted(weights.len(), "parameter")
                ));
            }
            Ok(state)
        }
    }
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
    let weights =
        parts.weights.ok_or_else(|| Error::new(Code::Argument, "a new model needs weights"))?;
    let configuration = configuration.configuration().cloned().ok_or_else(|| {
        Error::new(
            Code::UnknownFormat,
            format!(
                "expected the configuration of a network, but this is {}",
                configuration.format()
            ),
        )
        .at(&configuration.place)
    })?;
    output.save(&parts.write, |out| {
        let (model, state) = match Values::of(weights, &configuration, out.findings())? {
            Values::Flat(vector) => (Model::new(configuration, vector), Vec::new()),
            Values::Named { weights, state } => {
                (Model::from_params(configuration, views(&weights)), state)
            }
        };
        let mut model = model.map_err(|error| error.at(&weights.place))?;
        parts.dtype.map_or(Ok(()), |dtype| model.cast(dtype))?;
        parts.set_updater(&mut model, &state, out.findings())?;
        parts
            .normalizer
            .map_or(Ok(()), |document| model.set_normalizer(&document.normalizer()?))?;
        model.encode(out, false)
    })
}
