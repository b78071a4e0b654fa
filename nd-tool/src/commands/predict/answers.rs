//! Printing a prediction example by example: its best classes, or JSON.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use nd_files::internal::{PaddedSteps, Ranking, for_each_example};
use nd_files::ndarray::ArrayD;
use nd_files::{ClassNames, Document, OpenOptions, Result};

use super::AnswerFlags;
use crate::render::{AnswerLayout, Example, answer_json, printable, values_json};
use crate::session::Session;

/// What the results were predicted from.
#[derive(Clone, Copy, Default)]
pub(super) struct Sources<'a> {
    pub inputs: &'a [Document],
    pub masks: &'a [Document],
}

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

    pub fn print(&mut self, results: &Document, sources: Sources<'_>) -> Result<()> {
        let files = sources.inputs.first().map_or(&[][..], Document::example_files);
        let mut padding = PaddedSteps::of(results, sources.inputs, sources.masks);
        let added = results.tensors().first().and_then(|result| result.shape().first());
        let examples = self.printed_examples + added.copied().unwrap_or(0);
        let layout = AnswerLayout::new(examples, files, self.ranking.as_ref());

        let mut out = BufWriter::new(io::stdout().lock());
        for_each_example(results, |values| {
            let index = self.printed_examples;
            let example = Example { index, file: files.get(index).map(PathBuf::as_path) };
            let padded_steps = padding.as_mut().map(PaddedSteps::of_next_example).transpose()?;
            for line in self.lines(example, values, &padded_steps.unwrap_or_default(), &layout)? {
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
        padded_steps: &[bool],
        layout: &AnswerLayout,
    ) -> Result<Vec<String>> {
        let Some(ranking) = &self.ranking else {
            return Ok(vec![printable(values_json(example, values))]);
        };

        let mut answers = ranking.answers(values)?;
        answers
            .retain(|answer| answer.step.is_none_or(|step| padded_steps.get(step) != Some(&true)));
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
