//! `nd evaluate`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use nd_files::Task;

use crate::arguments::{Examples, Table};
use crate::running::Running;

#[cfg(feature = "predict")]
mod run;

/// Score a model on labelled data
///
/// A classifier gets its accuracy, precision, recall and F1, its confusion matrix, and for two classes
/// its AUC. A regression gets MSE, MAE, RMSE and R² for each column. What a mask hides is left out.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd evaluate classifier.zip batches
  nd evaluate classifier.zip iris.csv --label-column species --labels classes.txt --json")]
pub struct Evaluate {
    /// A model zip, a SameDiff file or an ONNX file
    model: PathBuf,
    /// Data sets, folders of batches, tables, or pictures with a subfolder for each class. All are scored as one
    #[arg(value_name = "DATA", required = true)]
    data: Vec<PathBuf>,
    /// A table's column with the class or the target: a name, an index from 0, or -1 for the last. Targets may have several
    #[arg(long, value_name = "C", value_delimiter = ',', allow_hyphen_values = true)]
    label_column: Vec<String>,
    /// The names of the model's classes in their order, one on each line [default: those in the zip]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// What to score the model as, or each of its outputs [default: as the loss suggests]
    #[arg(long, value_parser = task(), ignore_case = true, value_delimiter = ',')]
    task: Vec<Task>,
    /// Score this variable of a graph, instead of its outputs. May be repeated
    #[arg(long = "layer", value_name = "NAME")]
    layers: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    examples: Examples,
    #[command(flatten)]
    table: Table,
}

fn task() -> impl TypedValueParser<Value = Task> {
    PossibleValuesParser::new(Task::ALL.iter().map(|task| task.name()))
        .try_map(|name| name.parse::<Task>())
}

#[cfg(not(feature = "predict"))]
impl Evaluate {
    #[expect(clippy::unused_self, reason = "every command is run alike")]
    pub fn run(self, _: &crate::session::Session) -> nd_files::Result<crate::session::Status> {
        Err(crate::running::without_engine())
    }
}
