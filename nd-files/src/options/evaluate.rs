//! Options for scoring a model.

use nd_onnx::PredictOptions;

use crate::{ClassNames, Task};

/// Options for scoring a model.
#[derive(Clone, Debug, Default)]
pub struct EvaluateOptions {
    pub(crate) tasks: Vec<Task>,
    pub(crate) names: Option<ClassNames>,
    #[cfg_attr(
        not(feature = "predict"),
        expect(dead_code, reason = "only running a model reads it")
    )]
    pub(crate) predict: PredictOptions,
}

impl EvaluateOptions {
    /// The defaults: each output's loss chooses its task, and its classes have the names in the zip.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the task of the next output, whatever its loss. One task alone holds for all outputs.
    #[must_use]
    pub fn with_task(mut self, task: Task) -> Self {
        self.tasks.push(task);
        self
    }

    /// Names the classes, or the columns of a regression, of each output that has as many.
    /// Labels that are names are looked up among them.
    #[must_use]
    pub fn with_class_names(self, names: impl Into<Option<ClassNames>>) -> Self {
        Self { names: names.into(), ..self }
    }

    /// Says how the model is run.
    #[must_use]
    pub fn with_predict_options(self, predict: PredictOptions) -> Self {
        Self { predict, ..self }
    }
}
