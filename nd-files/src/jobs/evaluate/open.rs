//! Opening the data that a model is scored on.

use std::path::Path;

use nd_core::Result;
use nd_serde::csv::Labels;
use nd_serde::internal::TableOptionsExt;

use crate::{Document, EvaluateOptions, OpenOptions, Task};

impl Document {
    /// Opens the data for [`evaluate`](crate::evaluate).
    ///
    /// Pictures, and tables for a model of sequences, become one document, as by
    /// [`open_labelled`](Self::open_labelled). Their labels are in the tables'
    /// [label columns](nd_serde::csv::TableOptions::with_label_columns), or else in the names of their
    /// folders. Any other path is opened as by [`open_with`](Self::open_with).
    ///
    /// # Errors
    ///
    /// As for those two.
    pub fn open_for_evaluation(
        model: &Self,
        paths: &[impl AsRef<Path>],
        open: &OpenOptions,
        options: &EvaluateOptions,
    ) -> Result<Vec<Self>> {
        let labels = match open.table.label_columns() {
            [] => Labels::subfolders(),
            [column] if classifies(model, options)? => Labels::one_hot(column),
            columns => Labels::targets(columns),
        };
        match Self::open_labelled(Some(model), paths, &labels, open)? {
            Some(examples) => Ok(vec![examples]),
            None => paths.iter().map(|path| Self::open_with(path, open)).collect(),
        }
    }
}

fn classifies(model: &Document, options: &EvaluateOptions) -> Result<bool> {
    let evaluation = model.start_evaluation(options)?;
    let first_task = evaluation.outputs().next().map(|(_, scores)| scores.task());
    Ok(first_task == Some(Task::Classification))
}
