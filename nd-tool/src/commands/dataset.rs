//! `nd dataset`

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use nd_files::nd_core::Place;
use nd_files::nd_serde::csv::{self, Labels, TableOptions};
use nd_files::nd_serde::dataset;
use nd_files::nd_serde::folder::Naming;
use nd_files::{
    Code, DType, Document, Error, OpenOptions, PackOptions, ReadOptions, Result, SequenceOptions,
    pack_dataset, pack_document,
};

use crate::arguments::{self, Examples, Table, Writing};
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

/// Turn a table, pictures or sequences into a data set, or into a folder of batches
///
/// Several tables, or a folder of them, are sequences with a row for each step. Without --label-column,
/// the folder that a picture or a sequence lies in is its class.
#[derive(Args)]
#[command(override_usage = "nd dataset pack [OPTIONS] <INPUT>... <OUT>")]
#[command(after_help = "\
Examples:
  nd dataset pack iris.csv iris.bin --label-column species --one-hot
  nd dataset pack houses.csv batches --label-column price --columns 0-7 --batch-size 32 --shuffle 1
  nd dataset pack digits digits.bin --image-size 28x28")]
pub struct Pack {
    /// Delimited text, pictures, or folders of either
    #[arg(value_name = "INPUT")]
    first_input: PathBuf,

    // clap takes no flag between a list and a last argument, so the output ends this list.
    /// The file, or with --batch-size the folder. Any paths before it are further inputs
    #[arg(value_name = "OUT", required = true)]
    other_paths: Vec<PathBuf>,

    /// The column with the class or the target: a name, an index from 0, or -1 for the last. Targets may have several
    #[arg(long, value_name = "C", value_delimiter = ',', allow_hyphen_values = true)]
    label_column: Vec<String>,

    /// The labels are classes: encode each as a row with one 1, and print their order
    #[arg(long)]
    one_hot: bool,

    /// The classes in their order [default: those of the table or the subfolders, sorted]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Vec<String>,

    /// Write a folder with this many examples in each file, for ExistingMiniBatchDataSetIterator
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroUsize>,

    /// Write each batch as UUID.bin and UUID.labels.bin, as MiniBatchFileDataSetIterator does
    #[arg(long, requires = "batch_size")]
    pairs: bool,

    /// Shuffle the examples, alike for the same seed
    #[arg(long, value_name = "SEED")]
    shuffle: Option<u64>,

    /// The element type
    #[arg(long, value_name = "TYPE", value_parser = arguments::dtype(), ignore_case = true, hide_possible_values = true, default_value = "float32")]
    dtype: DType,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    examples: Examples,

    #[command(flatten)]
    shape: Shape,

    #[command(flatten)]
    table: Table,
}

/// What a model would settle.
#[derive(Args)]
struct Shape {
    /// Put the channels of pictures, or the features of sequences, on the last axis
    #[arg(long)]
    channels_last: bool,

    /// Give each sequence one label, that of its last row
    #[arg(long, requires = "label_column")]
    last_label: bool,
}

impl DataSet {
    pub fn run(self, session: &Session) -> Result<Status> {
        let Self::Pack(pack) = self;
        pack.run(session)
    }
}

impl Pack {
    fn run(&self, session: &Session) -> Result<Status> {
        let labels = self.labels()?;
        let read = session.read_options().with_dtype(self.dtype);
        let table = session.table_options(&self.table)?.with_read_options(read.clone());
        let open = self.open_options(read).with_table(table.clone());
        let options = self.options(session);

        if !is_standard_stream(&self.first_input)
            && let Some(data) = Document::open_labelled(None, &self.inputs(), &labels, &open)?
        {
            session.warn(&data.warnings());
            session.write(self.output(), self.writing.force, &[&data], |output| {
                pack_document(&data, output, &options)
            })?;
            return self.print_classes(data.label_names(), session);
        }

        let data = load_table(self.table_of_rows()?, &labels, &table)?;
        session.warn(data.warnings());
        session.write(self.output(), self.writing.force, &[], |output| {
            pack_dataset(&data, output, &options)
        })?;
        self.print_classes(data.label_names(), session)
    }

    fn inputs(&self) -> Vec<&PathBuf> {
        let further_inputs = &self.other_paths[..self.other_paths.len() - 1];
        [&self.first_input].into_iter().chain(further_inputs).collect()
    }

    fn output(&self) -> &Path {
        &self.other_paths[self.other_paths.len() - 1]
    }

    fn labels(&self) -> Result<Labels> {
        if self.label_column.is_empty() {
            return Ok(Labels::subfolders().with_classes(&self.classes));
        }
        let labels = Labels::targets(&self.label_column);
        if self.one_hot {
            return Ok(labels.with_classes(&self.classes));
        }
        if !self.classes.is_empty() {
            return Err(Error::new(
                Code::Argument,
                "--classes with --label-column needs --one-hot",
            ));
        }
        Ok(labels)
    }

    fn open_options(&self, read: ReadOptions) -> OpenOptions {
        let mut pictures = self.examples.picture_options().with_read_options(read.clone());
        let mut sequences = SequenceOptions::new();
        if self.shape.channels_last {
            pictures = pictures.with_channels_last();
            sequences = sequences.with_channels_last();
        }
        if self.shape.last_label {
            sequences = sequences.with_last_label();
        }

        OpenOptions::new()
            .with_read_options(read)
            .with_pictures(pictures)
            .with_sequences(self.has_sequences().then_some(sequences))
    }

    fn has_sequences(&self) -> bool {
        self.examples.sequences || self.shape.channels_last || self.shape.last_label
    }

    /// What the inputs must be, once they are known to be no pictures or sequences.
    fn table_of_rows(&self) -> Result<&Path> {
        let first = &self.first_input;
        if self.inputs().len() > 1 || first.is_dir() {
            let error = Error::new(Code::UnknownFormat, "expected pictures or tables");
            return Err(error.at(&Place::file(first)));
        }
        if self.has_sequences() {
            let error = Error::new(Code::Argument, "a sequence has to be a table in a file");
            return Err(error.at(&Place::file(first)));
        }
        if self.label_column.is_empty() {
            return Err(Error::new(Code::Argument, "a table needs --label-column"));
        }
        Ok(first)
    }

    fn print_classes(&self, classes: &[String], session: &Session) -> Result<Status> {
        for (position, class) in classes.iter().enumerate() {
            if is_standard_stream(self.output()) {
                session.note(format!("class {position} is {class}"));
            } else {
                session.print(format!("{position}\t{}", printable(class)))?;
            }
        }
        Ok(Status::Done)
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
