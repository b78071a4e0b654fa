//! From drafts to a model: fusing them into layers, laying those out, and filling in the weights.

mod fusing;
mod layout;

use nd_core::internal::zeroed_vec;
use nd_core::ndarray::Array1;
use nd_core::{Code, Error, Result};
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::{Configuration, Model};

use super::constant::Weights;
use super::drafts::Drafts;

/// Any network may have this many parameters beyond what its file justifies.
const FREE_PARAMETERS: usize = 16 << 20;
/// Grouped convolutions get zeros between their groups, and shared weights are copied.
const PARAMETERS_PER_WEIGHT: usize = 1024;

/// A network, and the way to each of its parameters.
pub(super) struct Design {
    pub configuration: Configuration,
    parameters: Vec<(String, Weights)>,
}

impl Design {
    /// `weights` is the number of values that the file holds.
    pub fn new(mut drafts: Drafts, weights: usize) -> Result<Self> {
        let readers = fusing::fuse(&mut drafts);
        let (network, parameters) = layout::lay_out(drafts, &readers);
        let configuration = Configuration::of_network(&network)?;

        let count = configuration.parameter_count().unwrap_or(0);
        if count > weights.saturating_mul(PARAMETERS_PER_WEIGHT).saturating_add(FREE_PARAMETERS) {
            let message = format!(
                "the network would have {count} parameters, far more than the file's size justifies"
            );
            return Err(Error::new(Code::Limit, message));
        }
        Ok(Self { configuration, parameters })
    }

    pub fn build(self) -> Result<Model> {
        let zeros: Vec<f32> = zeroed_vec(self.configuration.parameter_count().unwrap_or(0))?;
        let mut model = Model::new(self.configuration, Array1::from(zeros))?;
        for (name, weights) in self.parameters {
            let values = weights.load()?;
            let mut place = model.param_mut(&name)?.into_typed::<f32>()?;
            if values.shape() == place.shape() {
                place.assign(&values);
            } else {
                let shape = place.raw_dim();
                place.assign(&values.to_shape(shape)?);
            }
        }
        Ok(model)
    }
}
