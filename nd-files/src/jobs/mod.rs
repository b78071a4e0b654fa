//! The work behind the commands that take more than one file.

#[cfg(feature = "predict")]
mod answers;
mod dataset;
#[cfg(feature = "predict")]
mod evaluate;
mod model;
mod model_part;
mod normalizer;
#[cfg(feature = "predict")]
mod predict;

#[cfg(feature = "predict")]
pub use self::answers::{Answer, Ranking, for_each_example};
pub use self::dataset::{PackOptions, pack_dataset, pack_document};
#[cfg(feature = "predict")]
pub use self::evaluate::evaluate;
pub use self::model::{ModelEdit, edit_model, pack_model};
pub use self::model_part::ModelPart;
pub use self::normalizer::{
    ApplyOptions, apply_normalizer, apply_to_array, apply_to_examples, apply_to_view,
    fit_and_report, fit_normalizer,
};
#[cfg(feature = "predict")]
pub use self::predict::{
    PaddedSteps, Steps, predict, predict_arriving, predict_masked, predict_steps,
};
