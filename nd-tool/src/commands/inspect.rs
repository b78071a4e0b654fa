//! `nd inspect`

use std::path::{Path, PathBuf};

use clap::Args;
use nd_files::internal::{json_of, parts_of, with_wording};
use nd_files::nd_serde::internal::TableOptionsExt;
use nd_files::{Code, DescribeOptions, Document, Error, Format, Result, Warning, walk};
use serde_json::json;

use crate::arguments::{self, Selection, Table, Words};
use crate::hints;
use crate::render::{self, Inspection, Triage};
use crate::session::{Session, Status, if_heard, is_closed_pipe, open};

/// Say what a file is, which release wrote it, and what is in it
///
/// A folder gets one line for each file, unless a flag asks for more. Weights are checked for NaN
/// and infinity: all of them up to 64 MiB, and beyond that the first 8 MiB.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd inspect model.zip --stats
  nd inspect uploads/
  nd inspect batch.bin --tensor labels --values
  nd inspect *.bin --json")]
#[expect(clippy::struct_excessive_bools, reason = "these are the command's flags")]
pub struct Inspect {
    /// Files, or folders to walk. Batches, checkpoints and an unzipped model each count as one
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Add each tensor's range, mean, deviation, counts of NaN, infinity and zeros, and a histogram
    #[arg(long)]
    stats: bool,

    /// Print the values, shortened as NumPy does; with --json, all of them in one list
    #[arg(long)]
    values: bool,

    /// Print only a model's configuration
    #[arg(long, conflicts_with_all = ["stats", "values", "json", "graph"])]
    config: bool,

    /// Print only a Mermaid diagram of a model's layers, or of a SameDiff graph's operations
    #[arg(long, conflicts_with_all = ["stats", "values", "json"])]
    graph: bool,

    /// Print one JSON object on one line for each input
    #[arg(long)]
    json: bool,

    /// Read the inputs as this format, whatever they look like
    #[arg(long, alias = "as", value_name = "FORMAT", value_parser = arguments::format(), ignore_case = true)]
    from: Option<Format>,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    table: Table,

    #[command(flatten)]
    words: Words,
}

impl Inspect {
    pub fn run(self, session: &Session) -> Result<Status> {
        let options = session
            .open_options(&self.table, Some(&self.selection))?
            .with_table(session.table_options(&self.table)?.for_describing())
            .with_vectors(self.words.options()?)
            .with_format(self.from);
        let paths: Vec<_> = self.paths.iter().flat_map(|path| walk(path, &options)).collect();
        let is_walk = paths != self.paths;
        let is_brief = is_walk && !self.wants_details();

        let mut triage = Triage::default();
        let mut status = Status::Done;
        for (index, path) in paths.iter().enumerate() {
            if index > 0 && !self.json && !is_brief {
                session.print("")?;
            }
            let outcome = open(path, &options).and_then(|document| {
                let warnings = if is_brief {
                    parts_of(&document.describe(&DescribeOptions::new())?).warnings.clone()
                } else {
                    self.show(session, path, &document)?
                };
                triage.add(path, &document, &warnings);
                Ok(())
            });
            match outcome {
                Ok(()) => {}
                Err(error) if is_closed_pipe(&error) => return Ok(status),
                Err(error) => {
                    triage.add_failure(path, &error);
                    status = status.max(self.fail(session, path, &error)?);
                }
            }
        }

        if is_brief {
            if_heard(session.print(triage.table()))?;
        }
        if is_walk {
            if_heard(session.sum_up(triage.counts(), self.json))?;
        }
        Ok(status)
    }

    /// Whether a flag asks for more than one line can hold.
    fn wants_details(&self) -> bool {
        let flags = [self.stats, self.values, self.config, self.graph, self.json];
        flags.contains(&true) || !self.selection.tensors.is_empty()
    }

    fn fail(&self, session: &Session, path: &Path, error: &Error) -> Result<Status> {
        let status = session.fail(error);
        if self.json {
            session.print_json(&json!({
                "path": path.to_string_lossy(),
                "error": error.worded(hints::word).to_string(),
                "code": error.code().name(),
            }))?;
        }
        Ok(status)
    }

    /// Prints what the flags ask for, and returns the warnings for the count at the end.
    fn show(&self, session: &Session, path: &Path, document: &Document) -> Result<Vec<Warning>> {
        if self.config || self.graph {
            self.show_configuration(session, path, document)?;
            return Ok(document.warnings());
        }

        let description = document.describe(&self.describe_options())?;
        let parts = parts_of(&description);
        if self.json {
            let mut json = json_of(&description);
            // A stream has no path, but the command has a name for it.
            json["path"] = path.to_string_lossy().into();
            session.print_json(&json)?;
        } else {
            let is_selection = !self.selection.tensors.is_empty();
            let inspection = Inspection { path, document, description: parts, is_selection };
            session.print(inspection.to_text())?;
        }

        session.warn(&parts.warnings);
        Ok(parts.warnings.clone())
    }

    fn describe_options(&self) -> DescribeOptions {
        let mut options = with_wording(DescribeOptions::new(), hints::word);
        if self.stats {
            options = options.with_statistics();
        }
        if self.values {
            options = options.with_values();
        }
        options
    }

    fn show_configuration(
        &self,
        session: &Session,
        path: &Path,
        document: &Document,
    ) -> Result<()> {
        if self.graph
            && let Some(graph) = document.samediff()
        {
            return session.print(render::samediff_mermaid(graph));
        }
        let Some(configuration) = document.configuration() else {
            let message = format!("{} is no model, so it has no configuration", path.display());
            return Err(Error::new(Code::Argument, message));
        };
        if self.graph {
            session.print(render::mermaid(configuration))
        } else {
            session.print(render::printable_lines(&configuration.json()))
        }
    }
}
