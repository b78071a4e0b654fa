//! `nd validate`

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use nd_files::{
    Code, DType, Expected, Report, Result, ValidateOptions, Verdict, validate_stream_with,
    validate_with, walk,
};

use crate::arguments::{self, Table};
use crate::session::{Session, Status, if_heard, is_standard_stream};
use crate::{hints, render};

/// Check that files are sound, and say what to do about those that are not
///
/// Every value and every checksum is read. The exit status is 0 if all are valid, with or without
/// warnings; 1 if one is invalid or another kind of file; and 3 if one could not be checked.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd validate model.zip
  nd validate uploads/ --deny java-object --json
  nd validate array.bin --as nd4j --dtype float32,float64")]
pub struct Validate {
    /// Files, or folders to walk
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// What the files have to be [default: what each looks like]
    #[arg(long = "as", alias = "from", value_name = "FORMAT", value_parser = expected(), ignore_case = true)]
    expected: Option<Expected>,

    /// The element types that are allowed [default: any]
    #[arg(long, value_name = "TYPE,...", value_delimiter = ',', value_parser = arguments::dtype(), ignore_case = true)]
    dtype: Vec<DType>,

    /// Make the warnings of this code errors, or with `warnings`, all of them
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = denial)]
    deny: Vec<Denial>,

    /// Require a zip to have this entry. May be repeated
    #[arg(long, value_name = "NAME")]
    require_entry: Vec<String>,

    /// Print one JSON object on one line for each file
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    table: Table,
}

#[derive(Clone, Copy)]
enum Denial {
    Warnings,
    Code(Code),
}

impl Validate {
    pub fn run(self, session: &Session) -> Result<Status> {
        let open = session.open_options(&self.table, None)?;
        let options = ValidateOptions::new()
            .with_open_options(open.clone())
            .with_expected(self.expected)
            .with_entries(&self.require_entry);
        let paths: Vec<_> = self.paths.iter().flat_map(|path| walk(path, &open)).collect();

        let mut counts = render::VerdictCounts::default();
        let mut status = Status::Done;
        for path in &paths {
            let report = self.check(path, &options).worded(hints::word);
            counts.add(&report);
            status = status.max(status_of(report.verdict()));
            // The exit status is the answer, so it must not turn to 0 when a reader stops listening.
            if_heard(self.show(session, path, &report))?;
        }

        if paths != self.paths || paths.len() > 1 {
            if_heard(session.sum_up(counts, self.json))?;
        }
        Ok(status)
    }

    /// Validates one input, and applies the rules that the flags add.
    fn check(&self, path: &Path, options: &ValidateOptions) -> Report {
        let mut report = if is_standard_stream(path) {
            validate_stream_with(io::stdin().lock(), options)
        } else {
            validate_with(path, options)
        };

        report = report.require_dtypes(&self.dtype);
        for &denial in &self.deny {
            report = match denial {
                Denial::Warnings => report.deny_warnings(),
                Denial::Code(code) => report.deny(code),
            };
        }
        report
    }

    fn show(&self, session: &Session, path: &Path, report: &Report) -> Result<()> {
        if self.json {
            session.print_json(&render::report_json(path, report))
        } else {
            session.print(render::printable_lines(&report.to_string()))
        }
    }
}

fn status_of(verdict: Verdict) -> Status {
    match verdict {
        Verdict::Valid => Status::Done,
        Verdict::Invalid => Status::BadInput,
        Verdict::Unchecked => Status::Unable,
    }
}

fn expected() -> impl TypedValueParser<Value = Expected> {
    PossibleValuesParser::new(Expected::all().map(Expected::name)).try_map(|name| name.parse())
}

fn denial(text: &str) -> Result<Denial> {
    if text.eq_ignore_ascii_case("warnings") {
        Ok(Denial::Warnings)
    } else {
        text.parse().map(Denial::Code)
    }
}
