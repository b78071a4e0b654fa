use std::path::PathBuf;

use clap::Args;
use nd_files::nd_onnx::PredictOptions;
use nd_files::{Code, ConvertOptions, Document, Error, Format, Result};

use crate::arguments::{self, Table};
use crate::render::abridged;
use crate::session::{Session, Status, open};

/// Run a model on arrays, tables or data sets
///
/// The results are those of DL4J's output(), named output_0, output_1 and so on. Without --output, one
/// result of rows is printed whole, as CSV, and any other is shortened.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd predict model.zip iris.csv --columns 0-3
  nd predict graph.zip left.npy right.npy --output results.npz")]
pub struct Predict {
    /// A model zip
    model: PathBuf,
    /// One for each input of the model, or a data set that has them all
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Write the results to this file
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = arguments::format(), ignore_case = true, hide_possible_values = true, requires = "output")]
    to: Option<Format>,
    /// Take only this array of each input file. May be repeated
    #[arg(long = "tensor", value_name = "NAME")]
    tensors: Vec<String>,
    /// Do not apply the normalizer that the model holds
    #[arg(long)]
    no_normalizer: bool,
    /// Replace the output if it exists
    #[arg(long, short)]
    force: bool,
    #[command(flatten)]
    table: Table,
}

type Engine = fn(&Document, &[Document], &PredictOptions) -> Result<Document>;

#[cfg(feature = "predict")]
const ENGINE: Option<Engine> = Some(nd_files::predict);
#[cfg(not(feature = "predict"))]
const ENGINE: Option<Engine> = None;

impl Predict {
    pub fn run(self, session: &Session) -> Result<Status> {
        let engine = ENGINE.ok_or_else(|| {
            let message = "this nd was built without the feature `predict`; in a clone, run `cargo install --path nd-tool --features predict`, or convert the model to .onnx for another engine";
            Error::new(Code::Unsupported, message)
        })?;
        let model = session.open_plain(&self.model)?;
        let options = session.open_options(&self.table, None)?.with_tensors(&self.tensors);
        let inputs =
            self.inputs.iter().map(|path| open(path, &options)).collect::<Result<Vec<_>>>()?;
        let plain = PredictOptions::new();
        let results = engine(
            &model,
            &inputs,
            &if self.no_normalizer { plain.without_normalizer() } else { plain },
        );
        [&model].into_iter().chain(&inputs).for_each(|input| session.warn(&input.warnings()));
        let results = results?;

        let is_table = matches!(results.tensors(), [only] if only.shape().len() <= 2);
        let (path, format) = match self.output {
            Some(path) => (path, self.to),
            None if is_table => ("-".into(), Some(Format::Csv)),
            None => {
                for result in results.arrays() {
                    let (name, array) = result?;
                    session.print(format_args!(
                        "{name} {:?}\n{}",
                        array.shape(),
                        abridged(&array)
                    ))?;
                }
                return Ok(Status::Done);
            }
        };
        let options = ConvertOptions::new().with_format(format);
        session.write(&path, self.force, &[], |output| results.convert(output, &options))
    }
}
