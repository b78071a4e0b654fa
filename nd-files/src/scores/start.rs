//! An evaluation that is set up for a model: its tasks, its axes and the names of its classes.

use nd_core::internal::{counted, list, list_first};
use nd_core::{Code, Error, Hint, Result, Setting, Warning};
use nd_model_io::Model;

use super::cases::classes_of;
use super::task::Purpose;
use super::{Evaluation, Output, SHOWN_NAMES, Task};
use crate::{ClassNames, EvaluateOptions};

impl Evaluation {
    /// Starts with no data, for the outputs of a model. Each is scored as its loss suggests, along
    /// the axis of its channels, under the names of the options or else of the model's zip.
    ///
    /// # Errors
    ///
    /// If neither the options nor an output's loss tell its task, or the options do not fit the model.
    pub fn for_model(model: &Model, options: &EvaluateOptions) -> Result<Self> {
        let purposes = Purpose::of_outputs(model.configuration());
        Self::start(purposes, ClassNames::in_model(model).as_ref(), options)
    }

    pub(crate) fn start(
        mut purposes: Vec<Purpose>,
        stored_names: Option<&ClassNames>,
        options: &EvaluateOptions,
    ) -> Result<Self> {
        override_tasks(&mut purposes, &options.tasks)?;

        let mut warnings = Vec::new();
        let names = names_for(&purposes, options.names.as_ref(), stored_names, &mut warnings)?;
        let mut outputs = Vec::new();
        for (purpose, names) in purposes.into_iter().zip(names) {
            let task = purpose.task.ok_or_else(|| unknown_task(&purpose.layer))?;
            let mut output = Output::new(purpose.layer, task, purpose.channels);
            output.set_names(names);
            outputs.push(output);
        }
        Ok(Self { outputs, warnings })
    }
}

fn override_tasks(purposes: &mut [Purpose], tasks: &[Task]) -> Result<()> {
    if tasks.len() > 1 && tasks.len() != purposes.len() {
        let outputs = counted(purposes.len(), "output");
        let message = format!("the model has {outputs}, but {} tasks are given", tasks.len());
        return Err(Error::new(Code::Argument, message));
    }
    for (purpose, &task) in purposes.iter_mut().zip(tasks.iter().cycle()) {
        purpose.task = Some(task);
    }
    Ok(())
}

fn unknown_task(layer: &str) -> Error {
    let message =
        format!("the output {layer} has no loss that tells a classifier from a regression");
    Error::new(Code::Ambiguous, message).with_hint(Hint::new(Setting::Task, "says which it is"))
}

/// For each output, the names if it has as many classes or columns, and otherwise none.
///
/// `given` names that fit no output are an error. Those `stored` with the model are only warned of.
pub(crate) fn names_for<'n>(
    purposes: &[Purpose],
    given: Option<&'n ClassNames>,
    stored: Option<&'n ClassNames>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<&'n [String]>> {
    let Some(names) = given.or(stored) else { return Ok(vec![&[]; purposes.len()]) };
    let count = names.names().len();
    let fits = |purpose| wanted_names(purpose).is_none_or(|wanted| wanted == count);

    if !purposes.iter().any(fits) {
        let message = format!(
            "the model needs {} names, but the list has {count}: {}",
            list(purposes.iter().filter_map(wanted_names)).replace(", ", " or "),
            list_first(SHOWN_NAMES, names.names().iter().map(|name| format!("{name:?}")))
        );
        if given.is_some() {
            return Err(Error::new(Code::Mismatch, message).at(names.place()));
        }
        let warning = Warning::new(Code::Mismatch, names.place().clone(), message);
        warnings.push(warning.with_hint(Hint::new(Setting::Labels, "gives others")));
    }
    Ok(purposes.iter().map(|purpose| if fits(purpose) { names.names() } else { &[] }).collect())
}

fn wanted_names(purpose: &Purpose) -> Option<usize> {
    match purpose.task {
        Some(Task::Regression) => purpose.width,
        _ => purpose.width.map(classes_of),
    }
}
