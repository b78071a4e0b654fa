use std::num::NonZero;

use nd_model_io::internal::network::Dims;

/// Options for exporting a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportOptions {
    pub(crate) omits_normalizer: bool,
    pub(crate) input_shapes: Vec<Dims>,
    pub(crate) has_external_data: bool,
}

impl ExportOptions {
    /// The defaults: the normalizer is part of the graph, and the inputs' shapes are derived.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves the model's normalizer out, so that the graph takes normalized inputs.
    #[must_use]
    pub fn without_normalizer(self) -> Self {
        Self { omits_normalizer: true, ..self }
    }

    /// Sets the shape of the next input, with the batch first. A side of `None` stays symbolic.
    #[must_use]
    pub fn with_input_shape(mut self, shape: impl IntoIterator<Item: Into<Option<usize>>>) -> Self {
        self.input_shapes.push(shape.into_iter().map(Into::into).collect());
        self
    }

    /// Saves the weights in a second file, as a model of more than 2 GiB always does.
    #[must_use]
    pub fn with_external_data(self) -> Self {
        Self { has_external_data: true, ..self }
    }
}

/// Options for running a model.
#[derive(Clone, Debug, Default)]
pub struct PredictOptions {
    pub(crate) export: ExportOptions,
    #[cfg_attr(not(feature = "predict"), expect(dead_code, reason = "only a predictor reads it"))]
    pub(crate) threads: Option<NonZero<usize>>,
    #[cfg_attr(not(feature = "predict"), expect(dead_code, reason = "only a predictor reads it"))]
    pub(crate) batch_size: Option<NonZero<usize>>,
}

impl PredictOptions {
    /// The defaults: the model's normalizer, if it has one, is applied.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves the model's normalizer out, for inputs that are normalized already.
    #[must_use]
    pub fn without_normalizer(self) -> Self {
        Self { export: self.export.without_normalizer(), ..self }
    }

    /// Gives the predictor threads of its own, at most this many. With 0, which is the default, all
    /// predictors share one thread for each core.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: NonZero::new(threads), ..self }
    }

    /// Sets how many examples of a file are read, run and written at once. With 0, which is the
    /// default, the number suits the model.
    #[must_use]
    pub fn with_batch_size(self, examples: usize) -> Self {
        Self { batch_size: NonZero::new(examples), ..self }
    }
}
