//! The results of a prediction, example by example: their values, or their best classes by name.

#![allow(clippy::missing_errors_doc)]

use nd_core::internal::{Buffer, Layout};
use nd_core::ndarray::{ArrayD, Axis};
use nd_core::{Code, DType, Error, Order, Result, Warning};

use crate::document::Cursor;
use crate::scores::{Purpose, classes_of, names_for};
use crate::top::best_of;
use crate::{ClassNames, Document, Guess, Task};

/// Ranks the classes in the results of one model.
#[derive(Debug)]
pub struct Ranking {
    k: usize,
    purposes: Vec<Purpose>,
    /// If so, the outputs that are regressions get no answers.
    has_classifier: bool,
    /// For each output. Empty where the classes have only their numbers.
    names: Vec<Vec<String>>,
    warnings: Vec<Warning>,
}

/// The best classes of one output, for one example or one step of it.
#[derive(Debug)]
pub struct Answer<'r> {
    /// The output's layer, if the model has several.
    pub output: Option<&'r str>,
    /// The step, if the output is a sequence.
    pub step: Option<usize>,
    /// The best first.
    pub guesses: Vec<Guess>,
    /// How many classes the output has.
    pub classes: usize,
    /// Of all the output's classes. Empty if they have only their numbers.
    pub names: &'r [String],
}

impl Ranking {
    /// Without `given` names, the classes have those in the model's zip.
    pub fn new(model: &Document, k: usize, given: Option<&ClassNames>) -> Result<Self> {
        let purposes = model.purposes(&[])?;
        let stored = model.class_names();
        let mut warnings = Vec::new();
        let names = names_for(&purposes, given, stored.as_ref(), &mut warnings)?;
        let names = names.into_iter().map(<[String]>::to_vec).collect();

        let has_classifier = !purposes.iter().all(is_regression);
        if !has_classifier {
            let message =
                "the model has the loss of a regression, so its results may be no probabilities";
            warnings.push(Warning::new(Code::Ambiguous, model.place.clone(), message));
        }
        Ok(Self { k, purposes, has_classifier, names, warnings })
    }

    /// What the reader of the answers should know.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The names of the classes of all outputs.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().flatten().map(String::as_str)
    }

    /// The answers for one example, as [`for_each_example`] gives it. Masked steps have none.
    pub fn answers(&self, example: &[ArrayD<f32>]) -> Result<Vec<Answer<'_>>> {
        let mut answers = Vec::new();
        for ((values, purpose), names) in example.iter().zip(&self.purposes).zip(&self.names) {
            if self.has_classifier && is_regression(purpose) {
                continue;
            }
            let output = (self.purposes.len() > 1).then_some(purpose.layer.as_str());
            let is_sequence = values.ndim() == 2;
            for (step, row) in rows_of(values, purpose)?.iter().enumerate() {
                let is_masked = is_sequence && row.iter().all(|&value| value == 0.0);
                if !is_masked {
                    let step = is_sequence.then_some(step);
                    let guesses = best_of(row, self.k);
                    let classes = classes_of(row.len());
                    answers.push(Answer { output, step, guesses, classes, names });
                }
            }
        }
        Ok(answers)
    }
}

fn is_regression(purpose: &Purpose) -> bool {
    purpose.task == Some(Task::Regression)
}

/// The values for the classes of one example: one row, or one for each step.
fn rows_of(values: &ArrayD<f32>, purpose: &Purpose) -> Result<Vec<Vec<f32>>> {
    if values.ndim() == 0 {
        return Ok(vec![values.iter().copied().collect()]);
    }
    let axis = Axis(purpose.channels.axis(values.ndim() + 1) - 1);
    if values.ndim() > 2 && values.len() != values.len_of(axis) {
        let message = format!(
            "layer {} gives each example the shape {:?}, and only rows and sequences have best classes",
            purpose.layer,
            values.shape()
        );
        return Err(Error::new(Code::Unsupported, message));
    }
    Ok(values.lanes(axis).into_iter().map(|row| row.to_vec()).collect())
}

/// Hands over each example's share of all the results, without the batch's axis.
pub fn for_each_example(
    results: &Document,
    mut visit: impl FnMut(&[ArrayD<f32>]) -> Result<()>,
) -> Result<()> {
    let examples = count_examples(results)?;
    let mut cursors = Vec::new();
    for index in 0..results.tensors().len() {
        let mut cursor = Cursor::new(results);
        cursor.seek(index)?;
        cursors.push(cursor);
    }

    for _ in 0..examples {
        let mut example = Vec::new();
        for (cursor, tensor) in cursors.iter_mut().zip(results.tensors()) {
            let layout = Layout::packed(&tensor.shape()[1..], Order::C)?;
            let mut values = Buffer::zeros(tensor.dtype(), layout.len())?;
            cursor.fill(values.as_slice_mut())?;
            example.push(layout.array(values)?.into_cast(DType::F32)?.into_typed()?);
        }
        visit(&example)?;
    }
    Ok(())
}

fn count_examples(results: &Document) -> Result<usize> {
    let mut counts: Vec<_> =
        results.tensors().iter().map(|tensor| tensor.shape().first()).collect();
    counts.dedup();
    let [Some(&examples)] = counts[..] else {
        let message = "the results do not all have one row for each example";
        return Err(Error::new(Code::Unsupported, message));
    };
    Ok(examples)
}
