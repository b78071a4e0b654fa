//! The tensors of a model that is in memory already.

use nd_core::{Array, ArrayView, Result};
use nd_model_io::Model;

use crate::kinds::lent::Lender;

/// The parameters, and then any parts of the updater's state.
#[derive(Debug)]
pub(super) struct LoadedTensors {
    model: Model,
    state: Vec<(String, Array)>,
}

impl LoadedTensors {
    pub fn of_parameters(model: &Model) -> Self {
        Self { model: model.clone(), state: Vec::new() }
    }

    pub fn with_updater(model: &Model) -> Result<Self> {
        Ok(Self { model: model.clone(), state: model.updater_params()? })
    }
}

impl Lender for LoadedTensors {
    fn array(&self, index: usize) -> Option<(&str, ArrayView<'_>)> {
        let parameters = self.model.configuration().parameters();
        if let Some(parameter) = parameters.get(index) {
            return Some((parameter.name(), self.model.param(parameter.name()).ok()?));
        }
        let (name, part) = self.state.get(index - parameters.len())?;
        Some((name, part.view()))
    }
}
