//! The keyword arguments of everything that runs a model.

use nd_files::nd_onnx::PredictOptions;

use super::keywords::Keywords;
use crate::error::Result;

pub fn predict_options(keywords: &Keywords<'_>) -> Result<PredictOptions> {
    let options = PredictOptions::new()
        .with_layers(keywords.names("layers")?)
        .with_threads(keywords.take("threads")?.unwrap_or(0))
        .with_batch_size(keywords.take("batch_size")?.unwrap_or(0));
    let normalizes = keywords.take("normalize")?.unwrap_or(true);
    Ok(if normalizes { options } else { options.without_normalizer() })
}
