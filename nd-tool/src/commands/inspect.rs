use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use nd_files::{Code, Document, Error, Format, Kind, Result, walk};
use serde_json::json;

use crate::arguments::{self, Selection, Table, Words};
use crate::hints;
use crate::render::{self, Findings};
use crate::session::{Session, Status, if_heard, is_closed_pipe, open};

/// Say what a file is, which release wrote it, and what is in it
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd inspect model.zip --stats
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
        let (options, mut status) = (
            session
                .open_options(&self.table, Some(&self.selection))?
                .with_vectors(self.words.options()?)
                .with_format(self.from),
            Status::Done,
        );
        let paths: Vec<_> = self.paths.iter().flat_map(|path| walk(path, &options)).collect();
        let mut counts = BTreeMap::<_, usize>::new();
        for (index, path) in paths.iter().enumerate() {
            if index > 0 && !self.json {
                session.print("")?;
            }
            let shown = open(path, &options)
                .and_then(|document| self.show(session, path, &document).map(|()| document.kind()));
            *counts.entry(shown.as_ref().map(|kind| *kind).map_err(drop)).or_default() += 1;
            match shown {
                Err(error) if is_closed_pipe(&error) => return Ok(status),
                Err(error) => {
                    status = status.max(session.fail(&error));
                    if self.json {
                        session.print_json(&json!({ "path": path.to_string_lossy(), "error": error.worded(hints::word).to_string(), "code": error.code().name() }))?;
                    }
                }
                Ok(_) => {}
            }
        }
        if paths != self.paths {
            let counts = counts
                .iter()
                .map(|(kind, count)| format!("{count} {}", kind.map_or("not read", Kind::name)));
            let counts = counts.collect::<Vec<_>>().join(", ");
            if_heard(session.sum_up(format!("{} in all: {counts}", paths.len()), self.json))?;
        }
        Ok(status)
    }

    fn show(&self, session: &Session, path: &Path, document: &Document) -> Result<()> {
        if self.config || self.graph {
            let absent = || {
                Error::new(
                    Code::Argument,
                    format!("{} is no model, so it has no configuration", path.display()),
                )
            };
            let configuration = document.configuration().ok_or_else(absent)?;
            return session.print(if self.graph {
                render::mermaid(configuration)
            } else {
                render::printable_lines(&configuration.json())
            });
        }
        let statistics = self.stats.then(|| document.statistics()).transpose()?;
        let values = self
            .values
            .then(|| document.arrays().map(|loaded| loaded.map(|(_, array)| array)).collect())
            .transpose()?;
        let findings = Findings {
            path,
            document,
            statistics,
            values,
            is_selection: !self.selection.tensors.is_empty(),
        };
        if self.json {
            session.print_json(&findings.to_json())
        } else {
            session.print(findings.to_text())
        }?;
        session.warn(&document.warnings());
        Ok(())
    }
}
