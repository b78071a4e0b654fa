//! Scoring a model on documents, a batch at a time.

mod open;
mod pairing;
mod table;

use nd_core::internal::counted;
use nd_core::{Array, Code, Error, Hint, Result, Setting};
use nd_io::Findings;
use nd_serde::internal::{Part, Role};

use self::pairing::{DataClasses, Origin};
use self::table::TableLabels;
use super::predict::{Job, Labels, Outcome};
use crate::scores::{Observed, Output, classes_of};
use crate::{Document, EvaluateOptions, Evaluation, Task};

/// A tiny model would take a million rows at once, and scoring one needs more memory than running it.
const MOST_EXAMPLES: usize = 16_384;

/// Runs a model on labelled data, and scores its predictions.
///
/// Each document is a data set or a multi-data set, a folder of them, or a table with
/// [label columns](nd_serde::csv::TableOptions::with_label_columns).
/// [`Document::open_for_evaluation`] opens those, and pictures and sequences too. They are read a batch at a
/// time, one after the other. Masks count, and the labels are in their own units: the model's
/// normalizer applies to the features, and is reverted on the predictions.
///
/// Where the data names its classes and so does the model, they are paired by name.
///
/// # Errors
///
/// As for [`predict`](crate::predict) and [`Evaluation::add`], or if a document has no labels, or
/// classes that the model has not.
pub fn evaluate(
    model: &Document,
    data: &[Document],
    options: &EvaluateOptions,
) -> Result<Evaluation> {
    let mut job = Job::new(model, &options.predict)?;
    job.most_examples = MOST_EXAMPLES;
    let mut total = model.start_evaluation(options)?;
    job.findings.warn_all(std::mem::take(&mut total.warnings));
    table::warn_of_other_columns(data, &job.findings);

    // Each document is scored by itself, so that messages count its examples from 0.
    let mut blank = total.clone();
    for document in data {
        let part =
            score(&mut job, document, &mut blank).map_err(|error| error.at(&document.place))?;
        total.merge(&part).map_err(|error| error.at(&document.place))?;
    }
    total.warnings = job.findings.warnings();
    Ok(total)
}

impl Document {
    /// An evaluation without data, for this model.
    pub(crate) fn start_evaluation(&self, options: &EvaluateOptions) -> Result<Evaluation> {
        let purposes = self.purposes(nd_onnx::internal::layers(&options.predict))?;
        Evaluation::start(purposes, self.class_names().as_ref(), options)
            .map_err(|error| error.at(&self.place))
    }
}

/// `blank` has no data. It takes on the document's names, if it has none yet.
fn score(job: &mut Job<'_>, document: &Document, blank: &mut Evaluation) -> Result<Evaluation> {
    let tasks: Vec<_> = blank.outputs().map(|(_, scores)| scores.task()).collect();
    let mut table = TableLabels::of(document, &tasks)?;
    if table.is_none() {
        require_labels(document, tasks.len())?;
    }
    let labels = if table.is_some() { Labels::Skipped } else { Labels::Read };
    let data_names = match &table {
        Some(table) => table.names(),
        None => vec![DataClasses::of_data_set(document)],
    };

    let findings = job.findings.clone();
    let mut scoring = None;
    job.for_each_batch(std::slice::from_ref(document), labels, |mut outcome: Outcome| {
        if let Some(table) = &mut table {
            outcome.labels = table.take(&outcome.outputs)?;
        }
        let scoring = match &mut scoring {
            Some(scoring) => scoring,
            none => none.insert(Scoring::start(blank, &data_names, &outcome, &findings)?),
        };
        scoring.add(&outcome)
    })?;

    if let Some(table) = table {
        table.finish()?;
    }
    Ok(scoring.map_or_else(|| blank.clone(), |scoring| scoring.evaluation))
}

fn require_labels(document: &Document, outputs: usize) -> Result<()> {
    let parts = document.tensors().iter().filter_map(|tensor| Part::parse(tensor.name()));
    let labels = parts.filter(|(part, _)| part.role == Role::Labels && !part.is_mask).count();
    if labels == outputs && document.arity().is_some() {
        return Ok(());
    }

    if document.table().is_some() {
        let hint = Hint::new(Setting::LabelColumn, "names it");
        let error = Error::new(Code::Argument, "scores need the table's column of labels");
        return Err(error.with_hint(hint));
    }
    let message = match labels {
        _ if document.arity().is_none() => {
            "scores need labelled data: a data set, a folder, a table, or an npz file whose arrays are named features and labels".to_owned()
        }
        0 => "the data set has no labels".to_owned(),
        _ => format!(
            "the model has {}, but the data has labels for {labels}",
            counted(outputs, "output")
        ),
    };
    Err(Error::new(Code::Mismatch, message))
}

/// The evaluation of one document, once its first batch has shown the widths of the outputs.
struct Scoring {
    evaluation: Evaluation,
    /// For each output, the model's class for each of the data's.
    orders: Vec<Option<Vec<usize>>>,
}

impl Scoring {
    fn start(
        blank: &mut Evaluation,
        data_names: &[DataClasses<'_>],
        first: &Outcome,
        findings: &Findings,
    ) -> Result<Self> {
        let mut orders = vec![None; blank.outputs.len()];
        for (index, data) in data_names.iter().enumerate() {
            let output = &mut blank.outputs[index];
            let width = width_of(&first.outputs[index], output);
            let label_width = width_of(&first.labels[index], output);
            let has_numbers =
                label_width == 1 || first.labels[index].rank() < first.outputs[index].rank();
            let are_names_stale = data.names.len() != label_width && !has_numbers;
            if data.names.is_empty() || are_names_stale {
                continue;
            }

            let is_classifier = output.scores.task() == Task::Classification;
            // A data set's only name is that of its column of 0s and 1s, and no class.
            if is_classifier
                && data.origin == Origin::DataSet
                && data.names.len() == 1
                && width == 1
            {
                continue;
            }

            if is_classifier && data.origin != Origin::Header {
                orders[index] = Some(data.pair_with(output, classes_of(width), findings)?);
            } else if output.given_names().is_empty() && data.names.len() == width {
                output.set_names(&data.names);
            }
        }
        Ok(Self { evaluation: blank.clone(), orders })
    }

    fn add(&mut self, outcome: &Outcome) -> Result<()> {
        for (index, order) in self.orders.iter().enumerate() {
            let mask = outcome.labels_masks.get(index).and_then(Option::as_ref);
            let observed = Observed {
                labels: outcome.labels[index].view(),
                predictions: outcome.outputs[index].view(),
                mask: mask.map(Array::view),
            };
            self.evaluation.add_in_order(index, &observed, order.as_deref())?;
        }
        Ok(())
    }
}

/// The side along the axis of the output's channels.
fn width_of(array: &Array, output: &Output) -> usize {
    if array.rank() < 2 { 1 } else { array.shape()[output.channels.axis(array.rank())] }
}
