//! `nd inspect`

use std::path::{Path, PathBuf};

use clap::Args;
use nd_files::{Code, Document, Error, Extent, Format, Result, walk};
use serde_json::json;

use crate::arguments::{self, Selection, Table, Words};
use crate::hints;
use crate::render::{self, Findings, Triage};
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

    /// Print only a Mermaid diagram of a model's layers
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
                if is_brief {
                    document.warn_of_non_finite(Extent::Quick)?;
                } else {
                    self.show(session, path, &document)?;
                }
                Ok(document)
            });
            match outcome {
                Ok(document) => triage.add(path, &document),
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

    fn show(&self, session: &Session, path: &Path, document: &Document) -> Result<()> {
        if self.config || self.graph {
            return self.show_configuration(session, path, document);
        }

        let statistics = self.stats.then(|| document.statistics()).transpose()?;
        let sampled_weights = match &statistics {
            None => document.warn_of_non_finite(Extent::Quick)?,
            Some(all) if all.iter().all(|tensor| tensor.nans() + tensor.infinities() == 0) => None,
            Some(_) => document.warn_of_non_finite(Extent::Whole)?,
        };
        let arrays = || document.arrays().map(|loaded| loaded.map(|(_, array)| array)).collect();
        let findings = Findings {
            path,
            document,
            statistics,
            values: self.values.then(arrays).transpose()?,
            batch_groups: document.batch_groups()?,
            sampled_weights,
            is_selection: !self.selection.tensors.is_empty(),
        };

        if self.json {
            session.print_json(&findings.to_json())?;
        } else {
            session.print(findings.to_text())?;
        }
        session.warn(&document.warnings());
        Ok(())
    }

    fn show_configuration(
        &self,
        session: &Session,
        path: &Path,
        document: &Document,
    ) -> Result<()> {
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
