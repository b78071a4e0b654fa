//! Printing a prediction example by example: its best classes, or JSON.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use nd_files::internal::{Ranking, for_each_example};
use nd_files::ndarray::ArrayD;
use nd_files::{ClassNames, Document, OpenOptions, Result};

use super::AnswerFlags;
use crate::render::{AnswerLayout, Example, answer_json, printable, values_json};
use crate::session::Session;

/// Prints the results of one run, which may come in parts.
pub(super) struct Answers {
    /// `None` for the values themselves.
    ranking: Option<Ranking>,
    is_json: bool,
    printed_examples: usize,
}

impl Answers {
    /// `None` if the flags ask for no answers.
    pub fn new(
        flags: &AnswerFlags,
        model: &Document,
        open_options: &OpenOptions,
        session: &Session,
    ) -> Result<Option<Self>> {
        if !flags.are_given() {
            return Ok(None);
        }

        let mut ranking = None;
        if flags.top.is_some() || flags.labels.is_some() {
            let names = flags.labels.as_ref().map(|path| ClassNames::load_with(path, open_options));
            let k = flags.top.map_or(1, usize::from);
            let ranking = ranking.insert(Ranking::new(model, k, names.transpose()?.as_ref())?);
            session.warn(ranking.warnings());
        }
        Ok(Some(Self { ranking, is_json: flags.json, printed_examples: 0 }))
    }

    /// `files` has that of each example, if each has its own.
    pub fn print(&mut self, results: &Document, files: &[PathBuf]) -> Result<()> {
        let added = results.tensors().first().and_then(|result| result.shape().first());
        let examples = self.printed_examples + added.copied().unwrap_or(0);
        let layout = AnswerLayout::new(examples, files, self.ranking.as_ref());

        let mut out = BufWriter::new(io::stdout().lock());
        for_each_example(results, |values| {
            let index = self.printed_examples;
            let example = Example { index, file: files.get(index).map(PathBuf::as_path) };
            for line in self.lines(example, values, &layout)? {
                writeln!(out, "{line}")?;
            }
            self.printed_examples += 1;
            Ok(())
        })?;
        Ok(out.flush()?)
    }

    fn lines(
        &self,
        example: Example<'_>,
        values: &[ArrayD<f32>],
        layout: &AnswerLayout,
    ) -> Result<Vec<String>> {
        let Some(ranking) = &self.ranking else {
            return Ok(vec![printable(values_json(example, values))]);
        };

        let answers = ranking.answers(values)?;
        let lines = answers.iter().map(|answer| {
            if self.is_json {
                printable(answer_json(example, answer))
            } else {
                layout.line(example, answer)
            }
        });
        Ok(lines.collect())
    }
}
