//! `nd dataset`

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use nd_files::nd_serde::csv::{self, Labels, TableOptions};
use nd_files::nd_serde::dataset;
use nd_files::nd_serde::folder::Naming;
use nd_files::{DType, PackOptions, Result, pack_dataset};

use crate::arguments::{self, Table, Writing};
use crate::render::printable;
use crate::session::{Session, Status, is_standard_stream};

/// Prepare training data for DL4J
#[derive(Subcommand)]
#[command(
    after_help = "Example:\n  nd dataset pack iris.csv iris.bin --label-column species --one-hot"
)]
pub enum DataSet {
    Pack(Pack),
}

/// Turn a table into a data set, or into a folder of batches
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd dataset pack iris.csv iris.bin --label-column species --one-hot
  nd dataset pack houses.csv batches --label-column price --columns 0-7 --batch-size 32 --shuffle 1")]
pub struct Pack {
    /// Delimited text
    #[arg(value_name = "TABLE")]
    input: PathBuf,

    /// The file, or with --batch-size the folder
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// The column with the class or the target: a name, an index from 0, or -1 for the last. Targets may have several
    #[arg(
        long,
        value_name = "C",
        required = true,
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    label_column: Vec<String>,

    /// The labels are classes: encode each as a row with one 1, and print their order
    #[arg(long)]
    one_hot: bool,

    /// The classes in their order [default: those of the table, sorted]
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        requires = "one_hot",
        allow_hyphen_values = true
    )]
    classes: Vec<String>,

    /// Write a folder with this many examples in each file, for ExistingMiniBatchDataSetIterator
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroUsize>,

    /// Write each batch as UUID.bin and UUID.labels.bin, as MiniBatchFileDataSetIterator does
    #[arg(long, requires = "batch_size")]
    pairs: bool,

    /// Shuffle the rows, alike for the same seed
    #[arg(long, value_name = "SEED")]
    shuffle: Option<u64>,

    /// The element type
    #[arg(long, value_name = "TYPE", value_parser = arguments::dtype(), ignore_case = true, hide_possible_values = true, default_value = "float32")]
    dtype: DType,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    table: Table,
}

impl DataSet {
    pub fn run(self, session: &Session) -> Result<Status> {
        let Self::Pack(pack) = self;
        pack.run(session)
    }
}

impl Pack {
    fn run(&self, session: &Session) -> Result<Status> {
        let data = self.load(session)?;
        session.warn(data.warnings());

        let options = self.options(session);
        session.write(&self.output, self.writing.force, &[], |output| {
            pack_dataset(&data, output, &options)
        })?;

        for (position, class) in data.label_names().iter().enumerate() {
            if is_standard_stream(&self.output) {
                session.note(format!("class {position} is {class}"));
            } else {
                session.print(format!("{position}\t{}", printable(class)))?;
            }
        }
        Ok(Status::Done)
    }

    fn load(&self, session: &Session) -> Result<dataset::DataSet> {
        let mut labels = Labels::targets(&self.label_column);
        if self.one_hot {
            labels = labels.with_classes(&self.classes);
        }
        let read = session.read_options().with_dtype(self.dtype);
        let table = session.table_options(&self.table)?.with_read_options(read);
        load_table(&self.input, &labels, &table)
    }

    fn options(&self, session: &Session) -> PackOptions {
        let options = PackOptions::new()
            .with_write_options(session.write_options(&self.writing))
            .with_shuffle(self.shuffle);
        let Some(size) = self.batch_size else { return options };
        let naming = if self.pairs { Naming::Pairs } else { Naming::Numbered };
        options.with_batches(size.get(), naming)
    }
}

pub(super) fn load_table(
    path: &Path,
    labels: &Labels,
    options: &TableOptions,
) -> Result<dataset::DataSet> {
    if is_standard_stream(path) {
        csv::read_dataset_with(io::stdin().lock(), labels, options)
    } else {
        csv::load_dataset_with(path, labels, options)
    }
}
