//! Taking one part out of a model, in the form in which a new model takes it in.

use nd_core::{Code, Error, Order, Result};

use crate::Document;
use crate::kinds::arrays::InMemory;

/// A part of a model that is a document in its own right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelPart {
    /// All parameters as one flat vector, as DL4J's `params()` has them.
    Weights,
    /// The updater's state as one flat vector.
    Updater,
    /// The normalizer.
    Normalizer,
}

impl Document {
    /// Loads one part of a model, which can then be converted like any file.
    ///
    /// # Errors
    ///
    /// If this is no model, or the part is absent or damaged.
    pub fn model_part(&self, part: ModelPart) -> Result<Self> {
        let vector = match part {
            ModelPart::Weights => self.model_for_inference()?.coefficients().pack(Order::C)?,
            ModelPart::Updater => {
                let model = self.reopen_model()?.load()?;
                let state = model.updater_state()?.ok_or_else(|| {
                    Error::new(Code::Unsupported, "this model holds no updater state")
                        .at(&self.place)
                })?;
                state.pack(Order::C)?
            }
            ModelPart::Normalizer => return self.derived(self.normalizer()?),
        };
        self.derived(InMemory::array(vector))
    }
}
