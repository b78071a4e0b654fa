//! Loading only those rows of a file that one question needs.

use std::collections::{BTreeMap, HashSet};

use nd_core::Result;

use super::ranking::{Candidate, Ranking};
use super::{Query, Target};
use crate::input::Input;
use crate::suggest::Speller;
use crate::{Embeddings, LoadOptions, Only, Row, RowReader};

/// What will be asked of some vectors.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// The words to look up, or to add up.
    pub plus: Vec<String>,
    /// The words to subtract.
    pub minus: Vec<String>,
    /// How many neighbours of the sum are wanted, if any.
    pub count: usize,
    /// The kind of those neighbours.
    pub only: Option<Only>,
}

struct KeptRow {
    word: String,
    is_label: bool,
    vector: Vec<f32>,
}

impl KeptRow {
    fn of(row: Row<'_>) -> Self {
        Self {
            word: row.word().to_owned(),
            is_label: row.is_label(),
            vector: row.vector().to_vec(),
        }
    }
}

impl Question {
    /// The query for the neighbours.
    pub fn query(&self) -> Query<'_> {
        let sum = self.plus.iter().fold(Query::default(), |sum, word| sum.plus(word));
        self.minus.iter().fold(sum, |sum, word| sum.minus(word)).only(self.only)
    }

    /// The question's words, and after them those to subtract.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.plus.iter().chain(&self.minus).map(String::as_str)
    }

    /// The rows that give the same answer as the whole file: the question's words, their
    /// neighbours, and the near spellings of any that is unknown. Every row is still checked.
    pub(crate) fn excerpt(&self, input: &Input, options: &LoadOptions) -> Result<Embeddings> {
        let words: HashSet<_> = self.words().collect();
        let mut reader = RowReader::of_input(input, options)?;
        let terms = match load_terms(&words, input, options) {
            Ok(terms) => terms,
            // A row that was passed over may have an earlier fault.
            Err(error) => return reader.drain(|_, _| Ok(())).and(Err(error)),
        };
        let spellers: Vec<_> = words
            .iter()
            .filter(|word| terms.index_of(word).is_none())
            .map(|word| Speller::new(word))
            .collect();
        let target = self.query().resolve(&terms).ok().filter(|_| self.count > 0);
        let target = target.map(|target| Target { query_rows: Vec::new(), ..target });
        let mut ranking = target.as_ref().map(|target| Ranking::new(target, self.count));

        let mut kept = BTreeMap::new();
        let mut index = 0;
        reader.drain(|row, _| {
            let is_near = |speller: &Speller| speller.edits_to(row.word()).is_some();
            if terms.index_of(row.word()).is_some() || spellers.iter().any(is_near) {
                kept.insert(index, KeptRow::of(row));
            } else if let Some(ranking) = &mut ranking {
                let candidate = Candidate { index, vector: row.vector(), is_label: row.is_label() };
                ranking.screen(candidate, || KeptRow::of(row));
            }
            index += 1;
            Ok(())
        })?;

        let neighbors = ranking.map(Ranking::into_best).unwrap_or_default();
        kept.extend(neighbors.into_iter().map(|ranked| (ranked.index, ranked.kept)));
        table_of(kept.into_values(), &reader)
    }
}

/// Reads only as far as the last of the words.
fn load_terms(words: &HashSet<&str>, input: &Input, options: &LoadOptions) -> Result<Embeddings> {
    let trial = Input { blob: input.blob.with_context(&input.blob.cx().detached()), ..*input };
    let options = options.clone().with_words(words.iter().copied()).with_limit(words.len());
    Embeddings::collect(&mut RowReader::of_input(&trial, &options)?)
}

fn table_of(rows: impl Iterator<Item = KeptRow>, reader: &RowReader) -> Result<Embeddings> {
    let dimensions = reader.dimensions().unwrap_or(0);
    let mut table = Embeddings { dimensions, warnings: reader.warnings(), ..Embeddings::default() };
    for (index, row) in rows.enumerate() {
        table.words.insert(&row.word)?;
        if row.is_label {
            table.words.mark_as_label(index)?;
        }
        table.values.extend(row.vector);
    }
    Ok(table)
}
