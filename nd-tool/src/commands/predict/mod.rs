//! `nd predict`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use nd_files::Format;

use crate::arguments::{self, Table};

#[cfg(feature = "predict")]
mod run;

/// Run a model on arrays, tables or data sets
///
/// The results are those of DL4J's output(), named output_0, output_1 and so on. Without --output, one
/// result of rows is printed whole, as CSV, and any other is shortened. A table from a pipe is then
/// answered row by row.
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
    /// Read and run this many examples at once [default: as suits the model]
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroUsize>,
    /// Use at most this many cores [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Replace the output if it exists
    #[arg(long, short)]
    force: bool,
    #[command(flatten)]
    table: Table,
}

#[cfg(not(feature = "predict"))]
impl Predict {
    #[expect(clippy::unused_self, reason = "every command is run alike")]
    pub fn run(self, _: &crate::session::Session) -> nd_files::Result<crate::session::Status> {
        let message = "this nd was built without the feature `predict`; in a clone, run `cargo install --path nd-tool --features predict`, or convert the model to .onnx for another engine";
        Err(nd_files::Error::new(nd_files::Code::Unsupported, message))
    }
}
