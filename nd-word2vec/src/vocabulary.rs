//! Words in their order, and finding one among them.

use std::hash::BuildHasher;
use std::ops::{Deref, DerefMut};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use nd_core::Result;
use nd_core::internal::{fallibly, out_of_memory, reserve};

use crate::Word;

/// Distinct words.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    words: Vec<Word>,
    rows: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl Vocabulary {
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        reserve(&mut self.words, more)?;
        self.reserve_rows(more)
    }

    /// Adds a word, and says whether it was new.
    pub fn insert(&mut self, word: Word) -> Result<bool> {
        self.push(word)?;
        let is_new = self.settle()?.is_none();
        self.words.truncate(self.rows.len());
        Ok(is_new)
    }

    /// Adds a word that cannot be found until [`settle`](Self::settle) has run.
    pub fn push(&mut self, word: Word) -> Result<()> {
        reserve(&mut self.words, 1)?;
        self.words.push(word);
        Ok(())
    }

    /// Indexes the pushed words, up to the first that came before, whose position among them it gives.
    ///
    /// Each misses the cache, and in one loop the processor waits for several at once.
    pub fn settle(&mut self) -> Result<Option<usize>> {
        let start = self.rows.len();
        self.reserve_rows(self.words.len() - start)?;
        let Self { words, rows, hasher } = self;
        let hash = |&row: &usize| hasher.hash_one(words[row].text());

        for new in start..words.len() {
            let is_same = |&row: &usize| words[row].text() == words[new].text();
            let Entry::Vacant(slot) = rows.entry(hash(&new), is_same, hash) else {
                return Ok(Some(new - start));
            };
            slot.insert(new);
        }
        Ok(None)
    }

    fn reserve_rows(&mut self, more: usize) -> Result<()> {
        let hash = |&row: &usize| self.hasher.hash_one(self.words[row].text());
        fallibly(|| self.rows.try_reserve(more, hash))
            .map_err(|_| out_of_memory::<usize>(self.words.len() + more))
    }

    pub fn find(&self, word: &str) -> Option<usize> {
        self.rows.find(self.hasher.hash_one(word), |&row| self.words[row].text() == word).copied()
    }
}

impl Deref for Vocabulary {
    type Target = [Word];

    fn deref(&self) -> &[Word] {
        &self.words
    }
}

impl DerefMut for Vocabulary {
    fn deref_mut(&mut self) -> &mut [Word] {
        &mut self.words
    }
}
