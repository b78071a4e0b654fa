//! `nd vectors`

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use nd_files::internal::{json_number, with_preloading};
use nd_files::nd_word2vec::internal::{Question, for_question, near_spellings};
use nd_files::nd_word2vec::{Embeddings, LoadOptions, Neighbor, Only, Word};
use nd_files::{Code, Error, Format, Result};
use serde_json::{Value, json};

use crate::arguments::{self, Table, Words};
use crate::render::printable;
use crate::session::{Session, Status, open};

/// Query word vectors
#[derive(Subcommand)]
#[command(after_help = "Example:\n  nd vectors nearest vectors.bin day")]
pub enum Vectors {
    Nearest(Nearest),
    Get(Get),
    Similarity(Similarity),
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

    #[command(flatten)]
    flags: Flags,
}

/// Print the vectors of words, as they are stored
///
/// Each line has a word, a tab, and the values with spaces between them.
#[derive(Args)]
#[command(after_help = "Example:\n  nd vectors get vectors.bin king woman")]
pub struct Get {
    /// Word vectors in any format
    file: PathBuf,

    /// The words or labels to look up
    #[arg(value_name = "WORD", required = true)]
    wanted: Vec<String>,

    #[command(flatten)]
    flags: Flags,
}

/// Print the cosine of two words' vectors
#[derive(Args)]
#[command(after_help = "Example:\n  nd vectors similarity vectors.bin man woman")]
pub struct Similarity {
    /// Word vectors in any format
    file: PathBuf,

    /// A word or a label
    a: String,

    /// The one to compare it with
    b: String,

    #[command(flatten)]
    flags: Flags,
}

// What every query takes. A doc comment would become the help of each.
#[derive(Args)]
struct Flags {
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
        let outcome = self.answer(session);
        if self.flags().json {
            session.print_json_if_failed(&outcome)?;
        }
        outcome.map(|()| Status::Done)
    }

    fn flags(&self) -> &Flags {
        match self {
            Self::Nearest(Nearest { flags, .. })
            | Self::Get(Get { flags, .. })
            | Self::Similarity(Similarity { flags, .. }) => flags,
        }
    }

    fn question(&self) -> Question {
        let of_words = |plus| Question { plus, ..Question::default() };
        match self {
            Self::Nearest(nearest) => Question {
                plus: nearest.plus.clone(),
                minus: nearest.minus.clone(),
                count: nearest.count,
                only: nearest.flags.words.only.map(Only::from),
            },
            Self::Get(get) => of_words(get.wanted.clone()),
            Self::Similarity(pair) => of_words(vec![pair.a.clone(), pair.b.clone()]),
        }
    }

    fn answer(&self, session: &Session) -> Result<()> {
        let flags = self.flags();
        let question = self.question();
        let rows = for_question(flags.words.options()?, &question);
        let load = |file: &Path, rows: LoadOptions| -> Result<_> {
            let options = session.open_options(&Table::default(), None)?;
            let options = with_preloading(options.with_format(flags.from).with_vectors(rows));
            let document = open(file, &options)?;
            let embeddings = document.embeddings()?;
            session.warn(&document.warnings());
            Ok(embeddings)
        };

        match self {
            // `--only` narrows the answers; the query may be of the other kind.
            Self::Nearest(nearest) => {
                nearest.answer(session, &*load(&nearest.file, rows.with_only(None))?, &question)
            }
            Self::Get(get) => get.answer(session, &*load(&get.file, rows)?),
            Self::Similarity(similarity) => {
                similarity.answer(session, &*load(&similarity.file, rows)?)
            }
        }
    }
}

impl Nearest {
    fn answer(
        &self,
        session: &Session,
        embeddings: &Embeddings,
        question: &Question,
    ) -> Result<()> {
        for word in question.words() {
            require(embeddings, word)?;
        }
        let neighbors = embeddings.search(&question.query(), self.count)?;

        if self.flags.json {
            let describe = |hit: &Neighbor<'_>| {
                json!({
                    "word": hit.word(),
                    "similarity": hit.similarity(),
                    "is_label": hit.is_label(),
                })
            };
            let neighbors: Value = neighbors.iter().map(describe).collect();
            return session.print_json(&json!({ "neighbors": neighbors }));
        }
        for hit in neighbors {
            session.print(format!("{}\t{:.6}", printable(hit.word()), hit.similarity()))?;
        }
        Ok(())
    }
}

impl Get {
    fn answer(&self, session: &Session, embeddings: &Embeddings) -> Result<()> {
        let mut rows = Vec::new();
        for word in &self.wanted {
            rows.push((require(embeddings, word)?, embeddings.vector(word)?));
        }

        if self.flags.json {
            let describe = |(word, vector): (&Word, &[f32])| {
                let values: Value = vector.iter().map(|&value| json_number(value.into())).collect();
                json!({ "word": word.text(), "vector": values, "is_label": word.is_label() })
            };
            let vectors: Value = rows.into_iter().map(describe).collect();
            return session.print_json(&json!({ "vectors": vectors }));
        }
        for (word, vector) in rows {
            let values: Vec<_> = vector.iter().map(|value| format!("{value:?}")).collect();
            session.print(format!("{}\t{}", printable(word.text()), values.join(" ")))?;
        }
        Ok(())
    }
}

impl Similarity {
    fn answer(&self, session: &Session, embeddings: &Embeddings) -> Result<()> {
        require(embeddings, &self.a)?;
        require(embeddings, &self.b)?;
        let similarity = embeddings.similarity(&self.a, &self.b)?;

        if self.flags.json {
            session.print_json(
                &json!({ "words": [self.a, self.b], "similarity": json_number(similarity) }),
            )
        } else {
            session.print(format!("{similarity:.6}"))
        }
    }
}

/// Finds a word, or says what may have been meant.
fn require<'e>(embeddings: &'e Embeddings, word: &str) -> Result<&'e Word> {
    if let Some(row) = embeddings.index_of(word) {
        return Ok(&embeddings.words()[row]);
    }

    let unknown = format!("the word {word:?} is not in the vocabulary");
    let near = near_spellings(word, embeddings);
    if near.is_empty() {
        return Err(Error::new(Code::Argument, unknown));
    }
    let near: Vec<_> = near.iter().map(|spelling| format!("{spelling:?}")).collect();
    Err(Error::new(Code::Argument, format!("{unknown}; near spellings: {}", near.join(", "))))
}
