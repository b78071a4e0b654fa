//! Scoring a model's predictions against labels, a batch at a time.

mod cases;
mod classifier;
#[cfg(feature = "predict")]
mod graph_task;
mod json;
mod names;
mod output;
mod ranks;
mod regression;
mod rows;
mod start;
mod state;
mod task;

use nd_core::internal::counted;
use nd_core::{ArrayView, Code, Error, Result, Warning};
use nd_model_io::internal::network::Channels;

#[cfg(feature = "predict")]
pub(crate) use self::cases::classes_of;
pub use self::classifier::{ClassScores, ClassifierScores};
pub(crate) use self::names::SHOWN_NAMES;
pub(crate) use self::output::Output;
pub use self::output::Scores;
pub use self::regression::{ColumnScores, RegressionScores};
pub(crate) use self::rows::Observed;
#[cfg(feature = "predict")]
pub(crate) use self::start::names_for;
#[cfg(feature = "predict")]
pub(crate) use self::task::Purpose;
pub use self::task::Task;

/// The scores of each output of a model, over all the data that has been added.
///
/// Its size does not grow with the data. Evaluations of parts [merge](Self::merge) into that of the
/// whole, and their [state](Self::state) can travel between processes. It serializes as the object
/// that `nd evaluate --json` prints.
///
/// ```
/// use nd_files::{Evaluation, Scores, Task, ndarray::array};
///
/// let mut here = Evaluation::new([Task::Classification]);
/// let mut there = here.clone();
/// here.add(0, &array![0, 2], &array![[0.7, 0.2, 0.1], [0.1, 0.1, 0.8]], None)?;
/// there.add(0, &array![1, 1], &array![[0.3, 0.6, 0.1], [0.5, 0.4, 0.1]], None)?;
/// here.merge(&Evaluation::from_state(there.state())?)?;
///
/// let Some(Scores::Classifier(scores)) = here.output(0) else { unreachable!() };
/// assert_eq!(scores.accuracy(), 0.75);
/// # Ok::<(), nd_files::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    pub(crate) outputs: Vec<Output>,
    /// Those of the model and the data. What the scores themselves suggest is worked out on demand.
    pub(crate) warnings: Vec<Warning>,
}

impl Evaluation {
    /// Starts with no data, for outputs that have their classes or columns along axis 1.
    pub fn new(tasks: impl IntoIterator<Item = Task>) -> Self {
        let output = |(index, task)| Output::new(format!("output_{index}"), task, Channels::First);
        Self { outputs: tasks.into_iter().enumerate().map(output).collect(), warnings: Vec::new() }
    }

    /// Adds a batch of one output. The arrays may have any element type.
    ///
    /// A regression's labels have the shape of the predictions. A classifier's have that too, or
    /// hold the numbers of the classes. The mask has a 1 or a 0 for each example, for each step or
    /// pixel, or for each prediction.
    ///
    /// # Errors
    ///
    /// If the shapes do not fit, or for a classifier, if a label names no class or a value is NaN.
    /// The evaluation is unchanged then.
    pub fn add<'a>(
        &mut self,
        output: usize,
        labels: impl Into<ArrayView<'a>>,
        predictions: impl Into<ArrayView<'a>>,
        mask: Option<ArrayView<'a>>,
    ) -> Result<()> {
        let observed = Observed { labels: labels.into(), predictions: predictions.into(), mask };
        self.add_in_order(output, &observed, None)
    }

    /// Adds all that another evaluation has seen. Counts stay exact, and sums lose only rounding.
    ///
    /// # Errors
    ///
    /// If the outputs, their tasks or their classes differ. The evaluation is unchanged then.
    pub fn merge(&mut self, shard: &Self) -> Result<()> {
        if self.outputs.len() != shard.outputs.len() {
            let outputs = counted(self.outputs.len(), "output");
            let message =
                format!("scores of {outputs} cannot take those of {}", shard.outputs.len());
            return Err(Error::new(Code::Mismatch, message));
        }
        for (index, addition) in shard.outputs.iter().enumerate() {
            self.outputs[index].check_joins(addition).map_err(|error| self.about(index, error))?;
        }

        for (output, addition) in self.outputs.iter_mut().zip(&shard.outputs) {
            output.merge(addition);
        }
        for warning in &shard.warnings {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
        Ok(())
    }

    /// The scores of the output at this position.
    pub fn output(&self, index: usize) -> Option<&Scores> {
        self.outputs.get(index).map(|output| &output.scores)
    }

    /// The name of each output's layer, with its scores.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = (&str, &Scores)> {
        self.outputs.iter().map(|output| (output.name.as_str(), &output.scores))
    }

    /// How many examples have been added, masked or not.
    pub fn examples(&self) -> u64 {
        self.outputs.iter().map(|output| output.examples).max().unwrap_or(0)
    }

    /// What the reader of the scores should know, such as that some labels marked no class.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.warnings.clone();
        for (index, output) in self.outputs.iter().enumerate() {
            warnings.extend(output.doubt().map(|doubt| self.about(index, doubt.into()).into()));
        }
        warnings
    }

    /// `order` has the model's class for each of the data's.
    pub(crate) fn add_in_order(
        &mut self,
        index: usize,
        observed: &Observed<'_>,
        order: Option<&[usize]>,
    ) -> Result<()> {
        let Some(output) = self.outputs.get_mut(index) else {
            let outputs = counted(self.outputs.len(), "output");
            let message = format!("there is no output {index} in scores of {outputs}");
            return Err(Error::new(Code::Argument, message));
        };
        output.add(observed, order).map_err(|error| self.about(index, error))
    }

    /// Names the output, if there are several.
    fn about(&self, index: usize, error: Error) -> Error {
        if self.outputs.len() == 1 {
            return error;
        }
        error.about(format!("the output {}", self.outputs[index].name))
    }
}
