use std::num::NonZero;
use std::sync::Arc;

use nd_core::Release;
use nd_model_io::Normalizer;
use nd_model_io::internal::network::Dims;

/// Options for exporting a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportOptions {
    pub(crate) normalizer: NormalizerChoice,
    pub(crate) input_shapes: Vec<Dims>,
    pub(crate) has_external_data: bool,
    pub(crate) layers: Vec<String>,
    pub(crate) has_masks: bool,
    pub(crate) has_state: bool,
}

/// Which normalizer becomes part of a graph.
#[derive(Clone, Debug, Default)]
pub(crate) enum NormalizerChoice {
    #[default]
    OfModel,
    Omitted,
    Given(Arc<Normalizer>),
}

/// Normalizers cannot be compared, so a given one equals only its own copies.
impl PartialEq for NormalizerChoice {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::OfModel, Self::OfModel) | (Self::Omitted, Self::Omitted) => true,
            (Self::Given(left), Self::Given(right)) => Arc::ptr_eq(left, right),
            _ => false,
        }
    }
}

impl ExportOptions {
    /// The defaults: the normalizer is part of the graph, and the inputs' shapes are derived.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves the model's normalizer out, so that the graph takes normalized inputs.
    #[must_use]
    pub fn without_normalizer(self) -> Self {
        Self { normalizer: NormalizerChoice::Omitted, ..self }
    }

    /// Makes this normalizer part of the graph, in place of any that the model holds.
    #[must_use]
    pub fn with_normalizer(self, normalizer: Normalizer) -> Self {
        Self { normalizer: NormalizerChoice::Given(Arc::new(normalizer)), ..self }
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

    /// Makes the activations of these layers the outputs, under these names, and leaves out what
    /// follows them. A layer goes by its name, and one of a chain also by its index.
    #[must_use]
    pub fn with_layers(self, layers: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { layers: layers.into_iter().map(Into::into).collect(), ..self }
    }

    /// Has the graph take `INPUT_mask` for each input of sequences, or for every input if there is
    /// none. The labels mask `OUTPUT_mask` is a further input, which callers may leave out.
    #[must_use]
    pub fn with_masks(self) -> Self {
        Self { has_masks: true, ..self }
    }

    /// Has the graph go step by step, as `rnnTimeStep` does. It then takes `LAYER_h` for each
    /// recurrent layer and `LAYER_c` for each LSTM, and gives them with `_next` after their names.
    #[must_use]
    pub fn with_state(self) -> Self {
        Self { has_state: true, ..self }
    }
}

/// Options for making a model of an ONNX graph.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    pub(crate) input_shapes: Vec<Dims>,
    #[cfg_attr(not(feature = "predict"), expect(dead_code, reason = "only an import reads it"))]
    pub(crate) release: Option<Release>,
}

impl ImportOptions {
    /// The defaults: symbolic sides stay open, and the model is for the newest release.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fixes symbolic sides of the next input. A side of `None` stays as the graph has it.
    #[must_use]
    pub fn with_input_shape(mut self, shape: impl IntoIterator<Item: Into<Option<usize>>>) -> Self {
        self.input_shapes.push(shape.into_iter().map(Into::into).collect());
        self
    }

    /// Names the release that the model will be saved for. Before 1.0.0-M2, some networks then
    /// become a ComputationGraph, since a chain would need a class of `deeplearning4j-modelimport`.
    #[must_use]
    pub fn with_release(self, release: impl Into<Option<Release>>) -> Self {
        Self { release: release.into(), ..self }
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

    /// Applies this normalizer, in place of any that the model holds.
    #[must_use]
    pub fn with_normalizer(self, normalizer: Normalizer) -> Self {
        Self { export: self.export.with_normalizer(normalizer), ..self }
    }

    /// Gives the activations of these layers in place of the outputs, as DL4J's `feedForward` does,
    /// and computes nothing after them. A layer goes by its name, and one of a chain also by its index.
    #[must_use]
    pub fn with_layers(self, layers: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { export: self.export.with_layers(layers), ..self }
    }

    /// Lets a model of rows or images take masks, for which its predictor keeps the model beside
    /// the prepared weights. A model of sequences takes them in any case.
    #[must_use]
    pub fn with_masks(self) -> Self {
        Self { export: self.export.with_masks(), ..self }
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
