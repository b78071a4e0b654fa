//! A model with everything loaded: making one, and changing its element type.

mod files;
mod parameters;
mod state;

use std::sync::Arc;

use nd_core::internal::Loss;
use nd_core::{Array, ArrayView, Code, DType, Result, Warning};
use nd_serde::internal::RecordExt;

use crate::contents::{Content, Contents, shared_methods};
use crate::entry_names::{COEFFICIENTS, UPDATER_STATE};
use crate::weights::Named;
use crate::{Configuration, flat};

/// A MultiLayerNetwork or a ComputationGraph, with everything that its zip holds.
///
/// Saving one that was loaded gives the same entries, in the same order, with the same contents.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) contents: Contents<'static>,
    pub(crate) warnings: Vec<Warning>,
}

impl Model {
    /// A model from a configuration and the flat vector of all its parameters.
    ///
    /// # Errors
    ///
    /// Unless that is a vector of floats of the length that the configuration needs.
    pub fn new(configuration: Configuration, coefficients: impl Into<Array>) -> Result<Self> {
        let coefficients = flat::row_of_array(coefficients.into())?;
        let mut contents = Contents::new(configuration.with_count(coefficients.len())?);
        contents.set_coefficients(coefficients);
        Ok(Self { contents, warnings: Vec::new() })
    }

    /// A model from a configuration and every parameter by name, in the widest of their float types.
    ///
    /// # Errors
    ///
    /// If a parameter is missing or has another shape, or a name is none of the model's. The error lists them.
    pub fn from_params<'a>(
        mut configuration: Configuration,
        params: impl IntoIterator<Item = (impl AsRef<str>, impl Into<ArrayView<'a>>)>,
    ) -> Result<Self> {
        let named = Named::new(params);

        // If the count is wrong, the check of the names says better what is missing.
        if configuration.parameter_count().is_none()
            && let Ok(sized) = configuration.clone().with_count(named.total_len())
        {
            configuration = sized;
        }

        let coefficients = named.to_coefficients(&configuration, named.dtype())?;
        Self::new(configuration, flat::row_of_buffer(coefficients)?)
    }

    shared_methods!();

    /// What was odd about the input, damaged entries included.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The element type of the parameters.
    pub fn dtype(&self) -> DType {
        self.contents.dtype()
    }

    /// Changes the element type of the parameters and of the updater's state. Saving warns if that
    /// rounded any value.
    ///
    /// # Errors
    ///
    /// If the type is no float.
    pub fn cast(&mut self, dtype: DType) -> Result<()> {
        let restated = self.configuration().with_dtype(dtype)?;

        self.cast_entry(COEFFICIENTS, dtype)?;
        self.cast_entry(UPDATER_STATE, dtype)?;

        if let Some(configuration) = restated {
            let count = self.contents.coefficients().len();
            self.contents.set_configuration(configuration.with_count(count)?);
        }
        Ok(())
    }

    fn cast_entry(&mut self, name: &str, dtype: DType) -> Result<()> {
        let Some(Content::Vector(record)) = self.contents.get(name) else { return Ok(()) };
        let old_dtype = record.view().dtype();
        if old_dtype == dtype {
            return Ok(());
        }

        let (cast, loss) = record.cast(dtype)?;
        self.contents.set(name, Content::Vector(Arc::new(cast)));
        self.note_loss(name, loss, old_dtype);
        Ok(())
    }

    /// Has saving tell what a cast to the model's type lost.
    fn note_loss(&mut self, what: &str, loss: Loss, from: DType) {
        if let Some(description) = loss.describe(from, self.dtype()) {
            self.contents.caution(Code::Lossy, format!("{what}: {description}"));
        }
    }
}
