//! `nd normalizer`

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use nd_files::internal::{check_output, fit_and_report, with_default_format};
use nd_files::nd_normalize::{Fitter, Scheme};
use nd_files::nd_serde::csv::Labels;
use nd_files::{
    ApplyOptions, Code, ConvertOptions, DType, Document, Error, Format, Result, apply_normalizer,
};

use super::dataset::load_table;
use crate::arguments::{self, Table, Writing};
use crate::session::{Session, Status, open};

/// Fit a normalizer, or apply one
#[derive(Subcommand)]
#[command(
    after_help = "Example:\n  nd normalizer fit batch.bin --kind standardize --output normalizer.bin"
)]
pub enum Normalizer {
    Fit(Fit),
    Apply(Apply),
}

/// Fit a normalizer that DL4J loads
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd normalizer fit batches --kind standardize --output normalizer.bin
  nd normalizer fit iris.csv --columns 0-3 --kind min-max --range -1,1 --output normalizer.bin")]
pub struct Fit {
    /// Data sets, folders of batches, arrays or tables; axis 1 holds the features
    #[arg(required = true)]
    data: Vec<PathBuf>,

    /// How to scale
    #[arg(long, ignore_case = true)]
    kind: Kind,

    /// The normalizer's file, or an npz or safetensors file for its statistics
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,

    /// Fit the labels too
    #[arg(long)]
    labels: bool,

    /// The columns of a table that hold the labels and no features
    #[arg(
        long,
        value_name = "C,...",
        value_delimiter = ',',
        allow_hyphen_values = true,
        requires = "labels"
    )]
    label_column: Vec<String>,

    /// The target range of min-max [default: 0,1]
    #[arg(long, value_name = "A,B", value_parser = arguments::range, allow_hyphen_values = true)]
    range: Option<(f64, f64)>,

    /// The type of the statistics [default: float64 for float64 data and tables, otherwise float32]
    #[arg(long, value_name = "TYPE", value_parser = arguments::dtype(), ignore_case = true, hide_possible_values = true)]
    dtype: Option<DType>,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    table: Table,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Mean 0 and deviation 1
    Standardize,
    /// The minimum and the maximum onto a range
    MinMax,
}

/// Normalize an array, a table, a data set or a folder of batches
///
/// The output has the input's format, unless --to or its extension says otherwise. A table keeps its header,
/// and the columns that --columns leaves out.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd normalizer apply model.zip raw.csv scaled.csv --columns 0-3
  nd normalizer apply normalizer.bin predictions.npy prices.npy --labels --revert")]
pub struct Apply {
    /// A normalizer, or a model that holds one
    normalizer: PathBuf,

    /// The data
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// The file or folder to write
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// The format to write; a folder of batches then becomes one file
    #[arg(long, value_name = "FORMAT", value_parser = arguments::format(), ignore_case = true, hide_possible_values = true)]
    to: Option<Format>,

    /// Undo the normalization
    #[arg(long)]
    revert: bool,

    /// A bare array or a table holds labels or predictions, and not features
    #[arg(long)]
    labels: bool,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    table: Table,
}

impl Normalizer {
    pub fn run(self, session: &Session) -> Result<Status> {
        match self {
            Self::Fit(fit) => fit.run(session),
            Self::Apply(apply) => apply.run(session),
        }
    }
}

impl Fit {
    fn run(&self, session: &Session) -> Result<Status> {
        let mut fitter = Fitter::new(self.scheme()?).with_dtype(self.dtype);
        let options =
            ConvertOptions::new().with_write_options(session.write_options(&self.writing));
        let options = with_default_format(options, Format::Normalizer);

        session.write(&self.output, self.writing.force, &[], |output| {
            check_output(&output)?;
            for path in &self.data {
                self.add(session, path, &mut fitter)?;
            }

            let normalizer = fitter.finish()?;
            session.warn(normalizer.warnings());
            Document::try_from(normalizer)?.convert(output, &options)
        })
    }

    fn scheme(&self) -> Result<Scheme> {
        let scheme = match (self.kind, self.range) {
            (Kind::Standardize, None) => Scheme::standardize(),
            (Kind::Standardize, Some(_)) => {
                return Err(Error::new(Code::Argument, "--range goes with --kind min-max"));
            }
            (Kind::MinMax, None) => Scheme::min_max(0.0, 1.0),
            (Kind::MinMax, Some((min, max))) => Scheme::min_max(min, max),
        };
        Ok(if self.labels { scheme.with_labels() } else { scheme })
    }

    fn add(&self, session: &Session, path: &Path, fitter: &mut Fitter) -> Result<()> {
        if !self.label_column.is_empty() {
            let read = session.read_options().with_dtype(DType::F64);
            let options = session.table_options(&self.table)?.with_read_options(read);
            let data = load_table(path, &Labels::targets(&self.label_column), &options)?;
            session.warn(data.warnings());
            return fitter.add(&data);
        }

        let data = open(path, &session.open_options(&self.table, None)?)?;
        let warning = fit_and_report(fitter, &data)?;
        session.warn(&data.warnings());
        session.warn(warning.as_slice());
        Ok(())
    }
}

impl Apply {
    fn run(&self, session: &Session) -> Result<Status> {
        let holder = session.open_plain(&self.normalizer)?;
        let data = open(&self.input, &session.open_options(&self.table, None)?)?;

        let write = session.write_options(&self.writing);
        let mut options = ApplyOptions::new().with_write_options(write).with_format(self.to);
        if self.revert {
            options = options.with_revert();
        }
        if self.labels {
            options = options.with_labels();
        }

        session.write(&self.output, self.writing.force, &[&holder, &data], |output| {
            apply_normalizer(&holder.normalizer()?, &data, output, &options)
        })
    }
}
