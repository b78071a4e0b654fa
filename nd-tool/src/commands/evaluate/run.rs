//! Scoring a model, and showing its scores.

use std::io;

use nd_files::nd_core::{Hint, Setting};
use nd_files::{
    ClassNames, Code, Document, Error, EvaluateOptions, Evaluation, OpenOptions, Result, evaluate,
};

use super::Evaluate;
use crate::render::{printable, scores_text};
use crate::session::{Session, Status, is_standard_stream, open};

impl Evaluate {
    pub fn run(self, session: &Session) -> Result<Status> {
        let outcome = self.evaluate(session);
        if self.json {
            session.print_json_if_failed(&outcome)?;
        }
        let evaluation = outcome?;

        session.warn(&evaluation.warnings());
        if self.json {
            let json = serde_json::to_string(&evaluation).map_err(io::Error::from)?;
            session.print(printable(json))?;
        } else {
            session.print(scores_text(&evaluation))?;
        }
        Ok(Status::Done)
    }

    fn evaluate(&self, session: &Session) -> Result<Evaluation> {
        let table = session.table_options(&self.table)?.with_label_columns(&self.label_column);
        let open_options = session.open_options(&self.table, None)?.with_table(table);
        let open_options = self.examples.apply(open_options);
        let options = self.options(session, &open_options)?;

        let model = session.open_plain(&self.model)?;
        let data = if self.data.iter().any(|path| is_standard_stream(path)) {
            self.data.iter().map(|path| open(path, &open_options)).collect()
        } else {
            Document::open_for_evaluation(&model, &self.data, &open_options, &options)
        };
        let data = data.map_err(|error| self.advise(error))?;
        let evaluation = evaluate(&model, &data, &options);
        for document in [&model].into_iter().chain(&data) {
            session.warn(&document.warnings());
        }
        evaluation
    }

    /// A table's column of text is most likely its labels.
    fn advise(&self, error: Error) -> Error {
        let is_in_cell = error.code() == Code::Value && error.place().column().is_some();
        if !is_in_cell || !self.label_column.is_empty() {
            return error;
        }
        error.with_hint(Hint::new(Setting::LabelColumn, "names the column of labels"))
    }

    fn options(&self, session: &Session, open_options: &OpenOptions) -> Result<EvaluateOptions> {
        let mut options = EvaluateOptions::new()
            .with_predict_options(self.running.start(session)?.with_layers(&self.layers));
        if let Some(path) = &self.labels {
            options = options.with_class_names(ClassNames::load_with(path, open_options)?);
        }
        for &task in &self.task {
            options = options.with_task(task);
        }
        Ok(options)
    }
}
