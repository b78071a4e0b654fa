//! `nd predict`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use nd_files::Format;

use crate::arguments::{self, Examples, Table};
use crate::running::Running;

#[cfg(feature = "predict")]
mod answers;
#[cfg(feature = "predict")]
mod run;

/// Run a model on arrays, tables, pictures or data sets
///
/// The results are those of DL4J's output(), named output_0, output_1 and so on. Without --output, one
/// result of rows is printed whole, as CSV, and any other is shortened. A table from a pipe is then
/// answered row by row. The masks of a data set are used.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd predict model.zip iris.csv --columns 0-3
  nd predict classifier.zip iris.csv --columns 0-3 --top 2 --labels classes.txt
  nd predict graph.zip left.npy right.npy --output results.npz
  nd predict sequences.zip padded.npy --mask mask.npy
  nd predict model.zip iris.csv --columns 0-3 --layer 0")]
pub struct Predict {
    /// A model zip, a SameDiff file or an ONNX file
    model: PathBuf,
    /// One for each input of the model, or a data set that has them all. Pictures, or tables of sequences, may be many
    #[arg(value_name = "INPUT")]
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
    /// The mask of an input, with 1 for a step and 0 for padding. Repeat it for the next input
    #[arg(long = "mask", value_name = "FILE", conflicts_with_all = ["state_in", "state_out"])]
    masks: Vec<PathBuf>,
    /// Give the activations of this layer, by its name or index, or this variable of a graph, instead of the outputs. May be repeated
    #[arg(long = "layer", value_name = "NAME", conflicts_with_all = ["top", "labels"])]
    layers: Vec<String>,
    /// Go on from the recurrent state in this npz file, as rnnTimeStep does
    #[arg(long, value_name = "FILE")]
    state_in: Option<PathBuf>,
    /// Run as rnnTimeStep does, and write the state after the last step to this npz file
    #[arg(long, value_name = "FILE")]
    state_out: Option<PathBuf>,
    /// Replace the output and the state if they exist
    #[arg(long, short)]
    force: bool,
    #[command(flatten)]
    answers: AnswerFlags,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    examples: Examples,
    #[command(flatten)]
    table: Table,
}

#[derive(Args)]
struct AnswerFlags {
    /// Print the K best classes of each example, with their probabilities
    #[arg(long, value_name = "K")]
    top: Option<NonZeroUsize>,
    /// The names of the classes in their order, one on each line [default: those in the zip]. Alone, it means --top 1
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Print a JSON object for each example: its results, or its best classes
    #[arg(long)]
    json: bool,
}

#[cfg(feature = "predict")]
impl AnswerFlags {
    fn are_given(&self) -> bool {
        self.top.is_some() || self.labels.is_some() || self.json
    }
}

#[cfg(not(feature = "predict"))]
impl Predict {
    #[expect(clippy::unused_self, reason = "every command is run alike")]
    pub fn run(self, _: &crate::session::Session) -> nd_files::Result<crate::session::Status> {
        Err(crate::running::without_engine())
    }
}
