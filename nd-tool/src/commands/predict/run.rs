//! Running a prediction, and showing its results.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use nd_files::internal::{check_output_as, predict_arriving, with_short_digits};
use nd_files::nd_core::Place;
use nd_files::nd_onnx::PredictOptions;
use nd_files::{Code, ConvertOptions, Document, Error, Format, OpenOptions, Output, Result};

use super::Predict;
use super::answers::{Answers, Sources};
use crate::render::abridged;
use crate::session::{Session, Status, is_standard_stream, open};

impl Predict {
    pub fn run(self, session: &Session) -> Result<Status> {
        let outcome = self.predict(session);
        if self.answers.json {
            session.print_json_if_failed(&outcome)?;
        }
        outcome
    }

    fn predict(&self, session: &Session) -> Result<Status> {
        let options = self.running.start(session)?.with_layers(&self.layers);
        self.check_output()?;

        let model = session.open_plain(&self.model)?;
        let open_options = session.open_options(&self.table, None)?.with_tensors(&self.tensors);
        let open_options = self.examples.apply(open_options);
        let mut answers = Answers::new(&self.answers, &model, &open_options, session)?;
        let mut present = |results: &Document, sources: Sources<'_>| {
            session.warn(&model.warnings());
            self.present(results, sources, answers.as_mut(), session)
        };

        if let Some(pipe) = self.pipe_to_answer() {
            let mut answer = |rows: &mut dyn Read| {
                predict_arriving(&model, rows, &open_options, &options, |part| {
                    present(&part, Sources::default())
                })
            };
            if is_standard_stream(pipe) {
                answer(&mut io::stdin().lock())?;
            } else {
                let answered =
                    File::open(pipe).map_err(Error::from).and_then(|mut rows| answer(&mut rows));
                answered.map_err(|error| error.at(&Place::file(pipe)))?;
            }
            return Ok(Status::Done);
        }

        let inputs = self.open_inputs(&model, &open_options)?;
        if self.goes_step_by_step() {
            let present =
                |results: &Document| present(results, Sources { inputs: &inputs, masks: &[] });
            return self.step(&model, &inputs, &options, present, session);
        }

        let masks = self.masks.iter().map(|path| session.open_plain(path));
        let masks: Vec<_> = masks.collect::<Result<_>>()?;
        let results = nd_files::predict_masked(&model, &inputs, &masks, &options);
        for document in [&model].into_iter().chain(&inputs).chain(&masks) {
            session.warn(&document.warnings());
        }
        present(&results?, Sources { inputs: &inputs, masks: &masks })?;
        Ok(Status::Done)
    }

    fn open_inputs(&self, model: &Document, options: &OpenOptions) -> Result<Vec<Document>> {
        match &self.inputs[..] {
            paths if !paths.iter().any(|path| is_standard_stream(path)) => {
                Document::open_inputs(model, paths, options)
            }
            [_] => Ok(vec![Document::read_input(model, io::stdin().lock(), options)?]),
            paths => paths.iter().map(|path| open(path, options)).collect(),
        }
    }

    fn goes_step_by_step(&self) -> bool {
        self.state_in.is_some() || self.state_out.is_some()
    }

    fn step(
        &self,
        model: &Document,
        inputs: &[Document],
        options: &PredictOptions,
        present: impl FnOnce(&Document) -> Result<()>,
        session: &Session,
    ) -> Result<Status> {
        let state = self.state_in.as_ref().map(|path| session.open_plain(path)).transpose()?;
        let steps = nd_files::predict_steps(model, inputs, state.as_ref(), options);
        for document in [model].into_iter().chain(inputs).chain(&state) {
            session.warn(&document.warnings());
        }
        let steps = steps?;

        // The state goes last, so that steps whose outputs are lost can be run again.
        present(steps.outputs())?;
        let Some(path) = &self.state_out else { return Ok(Status::Done) };
        let as_npz = ConvertOptions::new().with_format(Format::Npz);
        session.write(path, self.force, &[], |output| steps.state().convert(output, &as_npz))
    }

    /// A long run should not end in an output that is refused.
    fn check_output(&self) -> Result<()> {
        let results = self.output.as_deref().unwrap_or(Path::new("-"));
        if self.state_out.as_deref() == Some(results) {
            let message = "the results and the state cannot go to the same place";
            return Err(Error::new(Code::Argument, message));
        }
        if self.output.as_deref().is_some_and(is_standard_stream) && self.answers.are_given() {
            let message = "standard output cannot take both the results and what --top, --labels or --json print";
            return Err(Error::new(Code::Argument, message));
        }

        for (path, format) in [(&self.output, self.to), (&self.state_out, Some(Format::Npz))] {
            let Some(path) = path.as_ref().filter(|path| !is_standard_stream(path)) else {
                continue;
            };
            let output = Output::path(path);
            check_output_as(&if self.force { output.replacing() } else { output }, format)?;
        }
        Ok(())
    }

    /// The only input, if it is a pipe and its answers can leave one by one.
    fn pipe_to_answer(&self) -> Option<&Path> {
        let [input] = &self.inputs[..] else { return None };
        let is_named_pipe = input.exists() && !input.is_file() && !input.is_dir();
        let is_pipe = is_standard_stream(input) || is_named_pipe;
        let prints_rows = match &self.output {
            None => true,
            Some(path) => is_standard_stream(path) && self.to == Some(Format::Csv),
        };
        let needs_no_other_file = self.masks.is_empty() && !self.goes_step_by_step();
        (is_pipe && prints_rows && needs_no_other_file && self.tensors.is_empty()).then_some(input)
    }

    fn present(
        &self,
        results: &Document,
        sources: Sources<'_>,
        answers: Option<&mut Answers>,
        session: &Session,
    ) -> Result<()> {
        session.end_progress();
        session.warn(&results.warnings());

        let is_table = matches!(results.tensors(), [only] if only.shape().len() <= 2);
        if let Some(path) = &self.output {
            self.write(results, path, self.to, session)?;
        }
        match answers {
            Some(answers) => answers.print(results, sources),
            None if self.output.is_some() => Ok(()),
            None if is_table => self.write(results, Path::new("-"), Some(Format::Csv), session),
            None => print_abridged(results, session),
        }
    }

    fn write(
        &self,
        results: &Document,
        path: &Path,
        format: Option<Format>,
        session: &Session,
    ) -> Result<()> {
        let options = with_short_digits(ConvertOptions::new().with_format(format));
        session.write(path, self.force, &[], |output| results.convert(output, &options))?;
        Ok(())
    }
}

fn print_abridged(results: &Document, session: &Session) -> Result<()> {
    for result in results.arrays() {
        let (name, array) = result?;
        session.print(format_args!("{name} {:?}\n{}", array.shape(), abridged(&array)))?;
    }
    Ok(())
}
