use std::path::PathBuf;

use clap::{Args, Subcommand};
use nd_files::nd_word2vec::{Only, Query};
use nd_files::{Format, Result};
use serde_json::{Value, json};

use crate::arguments::{self, Table, Words};
use crate::hints;
use crate::render::printable;
use crate::session::{Session, Status, open};

/// Query word vectors
#[derive(Subcommand)]
#[command(after_help = "Example:\n  nd vectors nearest vectors.bin day")]
pub enum Vectors {
    Nearest(Nearest),
}

/// List the words and labels that are nearest by cosine, best first
///
/// Each word of the query counts at length 1, and is left out of the result.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd vectors nearest vectors.bin day
  nd vectors nearest vectors.bin king woman --minus man -k 1")]
pub struct Nearest {
    /// Word vectors in any format
    file: PathBuf,

    /// The words to add up
    #[arg(value_name = "WORD", required = true)]
    plus: Vec<String>,

    /// A word to subtract. May be repeated
    #[arg(long, value_name = "WORD")]
    minus: Vec<String>,

    /// How many to list
    #[arg(short = 'k', long, value_name = "N", default_value_t = 10)]
    count: usize,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Read the file as this format, whatever it looks like
    #[arg(long, value_name = "FORMAT", value_parser = arguments::format(), ignore_case = true, hide_possible_values = true)]
    from: Option<Format>,

    #[command(flatten)]
    words: Words,
}

impl Vectors {
    pub fn run(self, session: &Session) -> Result<Status> {
        let Self::Nearest(nearest) = self;
        let outcome = nearest.run(session);
        if let (Err(error), true) = (&outcome, nearest.json) {
            session
                .print_json(&json!({ "error": error.worded(hints::word).to_string(), "code": error.code().name() }))?;
        }
        outcome.map(|()| Status::Done)
    }
}

impl Nearest {
    fn run(&self, session: &Session) -> Result<()> {
        // `--only` narrows the answers; the query may be of the other kind.
        let rows = self.words.options()?.with_only(None);
        let document = open(
            &self.file,
            &session
                .open_options(&Table::default(), None)?
                .with_format(self.from)
                .with_vectors(rows)
                .with_preloading(),
        )?;
        let embeddings = document.embeddings()?;
        session.warn(&document.warnings());

        let query = self.plus.iter().fold(Query::default(), |query, word| query.plus(word));
        let query = self.minus.iter().fold(query, |query, word| query.minus(word));
        let neighbors =
            embeddings.search(&query.only(self.words.only.map(Only::from)), self.count)?;
        if self.json {
            let all = neighbors.iter().map(|hit| json!({ "word": hit.word(), "similarity": hit.similarity(), "is_label": hit.is_label() }));
            return session.print_json(&json!({ "neighbors": all.collect::<Value>() }));
        }
        neighbors.iter().try_for_each(|hit| {
            session.print(format!("{}\t{:.6}", printable(hit.word()), hit.similarity()))
        })
    }
}
