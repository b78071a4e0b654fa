//! `nd diff`

use std::path::PathBuf;

use clap::Args;
use nd_files::internal::diff_json;
use nd_files::{Result, Tolerance};
use serde_json::json;

use crate::arguments::{Selection, Table, Words};
use crate::hints;
use crate::render;
use crate::session::{Session, Status, open};

/// Compare two files of any formats, tensor by tensor
///
/// Values are compared, whatever their types; NaN equals NaN. The exit status is 1 if the files differ.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd diff before.zip after.zip
  nd diff array.bin array.npy --tolerance 1e-6")]
pub struct Diff {
    /// The first file
    a: PathBuf,

    /// The second file
    b: PathBuf,

    /// Let values be this far apart
    #[arg(long, value_name = "X", value_parser = bound, default_value_t)]
    tolerance: f64,

    /// Also let values be apart by this share of the larger one
    #[arg(long, value_name = "X", value_parser = bound, default_value_t)]
    relative: f64,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    table: Table,

    #[command(flatten)]
    words: Words,
}

impl Diff {
    pub fn run(self, session: &Session) -> Result<Status> {
        let diff = match self.compare(session) {
            Ok(diff) => diff,
            Err(error) => {
                if self.json {
                    let message = error.worded(hints::word).to_string();
                    let code = error.code().name();
                    session
                        .print_json(&json!({ "equal": null, "error": message, "code": code }))?;
                }
                return Err(error);
            }
        };

        if self.json {
            session.print_json(&diff_json(&diff))?;
        } else {
            session.print(render::diff_text(&diff))?;
        }
        Ok(if diff.is_equal() { Status::Done } else { Status::BadInput })
    }

    fn compare(&self, session: &Session) -> Result<nd_files::Diff> {
        let options = session
            .open_options(&self.table, Some(&self.selection))?
            .with_vectors(self.words.options()?);
        let first = open(&self.a, &options)?;
        let second = open(&self.b, &options)?;

        let tolerance = Tolerance::EXACT.with_absolute(self.tolerance).with_relative(self.relative);
        let diff = first.diff(&second, tolerance);
        session.warn(&first.warnings());
        session.warn(&second.warnings());
        diff
    }
}

fn bound(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&bound| bound >= 0.0)
        .ok_or("expected a number that is not negative, such as 1e-6")
}
