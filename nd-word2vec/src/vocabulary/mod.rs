//! Words in their order, and finding one among them.
//!
//! Beside short vectors the words can take most of the memory, so they are kept in columns.

mod index;
mod texts;

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use hashbrown::DefaultHashBuilder;
use nd_core::Result;
use nd_core::internal::reserve;

use self::index::Index;
use self::texts::Texts;
use crate::Word;
use crate::word::Training;

/// Distinct words.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    texts: Texts,
    /// This and the next end with the last row that has any.
    labels: Vec<bool>,
    training: Vec<Option<Arc<Training>>>,
    index: Index,
    /// How many rows are in the index.
    settled: usize,
    hasher: DefaultHashBuilder,
    /// All of it again, for a caller who asks for a slice.
    words: OnceLock<Vec<Word>>,
}

impl Vocabulary {
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn text(&self, row: usize) -> &str {
        as_text(self.texts.bytes_of(row))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.bytes_from(0).map(as_text)
    }

    pub fn is_label(&self, row: usize) -> bool {
        self.labels.get(row) == Some(&true)
    }

    pub fn training(&self, row: usize) -> Option<&Arc<Training>> {
        self.training.get(row)?.as_ref()
    }

    pub fn words(&self) -> &[Word] {
        let word = |(row, text)| Word::new(text, self.is_label(row), self.training(row).cloned());
        self.words.get_or_init(|| {
            let mut words = Vec::with_capacity(self.len());
            words.extend(self.texts().enumerate().map(word));
            words
        })
    }

    pub fn find(&self, word: &str) -> Option<usize> {
        let is_same = |row| self.texts.bytes_of(row) == word.as_bytes();
        self.index.find(self.hasher.hash_one(word.as_bytes()), is_same).ok()
    }

    /// Makes room in the index for this many words in all.
    pub fn reserve(&mut self, total: usize) -> Result<()> {
        if total > self.index.capacity() {
            let capacity = total.max(2 * self.index.capacity());
            // The old one goes first, so that the two are never held together.
            self.index = Index::default();
            self.settled = 0;
            self.index = Index::with_capacity(capacity)?;
        }
        Ok(())
    }

    /// Adds a word unless it came before, and says whether it did so.
    pub fn insert(&mut self, word: &str) -> Result<bool> {
        let is_new = self.find(word).is_none();
        if is_new {
            self.push(word)?;
            self.settle()?;
        }
        Ok(is_new)
    }

    /// Adds a word that cannot be found until [`settle`](Self::settle) has run.
    pub fn push(&mut self, word: &str) -> Result<()> {
        self.words.take();
        self.texts.push(word)
    }

    /// Indexes the pushed words, up to the first that came before, whose row it gives.
    pub fn settle(&mut self) -> Result<Option<usize>> {
        const AT_ONCE: usize = 64;

        self.reserve(self.len())?;
        let mut hashes = self.texts.bytes_from(self.settled).map(|text| self.hasher.hash_one(text));
        let mut group = Vec::new();
        while self.settled < self.len() {
            group.clear();
            group.extend(hashes.by_ref().take(AT_ONCE));
            self.index.fetch(&group);

            for &hash in &group {
                let is_same = |row| self.texts.bytes_of(row) == self.texts.bytes_of(self.settled);
                match self.index.find(hash, is_same) {
                    Ok(_) => return Ok(Some(self.settled)),
                    Err(free_slot) => self.index.set(free_slot, hash, self.settled),
                }
                self.settled += 1;
            }
        }
        Ok(None)
    }

    pub fn mark_as_label(&mut self, row: usize) -> Result<()> {
        self.words.take();
        *cell(&mut self.labels, row)? = true;
        Ok(())
    }

    pub fn training_mut(&mut self, row: usize) -> Result<&mut Training> {
        self.words.take();
        Ok(Arc::make_mut(cell(&mut self.training, row)?.get_or_insert_default()))
    }

    pub fn all_training_mut(&mut self) -> impl Iterator<Item = &mut Training> {
        self.words.take();
        self.training.iter_mut().flatten().map(Arc::make_mut)
    }
}

/// Lengthens a column as far as this row.
fn cell<T: Default>(column: &mut Vec<T>, row: usize) -> Result<&mut T> {
    if let Some(missing) = (row + 1).checked_sub(column.len()) {
        reserve(column, missing)?;
        column.resize_with(row + 1, T::default);
    }
    Ok(&mut column[row])
}

/// For bytes that came from a `str`.
fn as_text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_answers_as_a_plain_list_does() {
        let spell =
            |share: f64| "\u{e9}\0".repeat((share * 9.0) as usize % 3) + &format!("{share:.3}");
        let mut vocabulary = Vocabulary::default();
        let mut list = Vec::new();
        for word in nd_testkit::noise(1).take(1500).map(spell) {
            let row = list.iter().position(|known| *known == word);
            assert_eq!(vocabulary.find(&word), row);
            assert_eq!(vocabulary.insert(&word).unwrap(), row.is_none());
            if row.is_none() {
                assert_eq!(vocabulary.text(list.len()), word);
                list.push(word);
            }
        }
        assert!(vocabulary.texts().eq(&list));
    }

    #[test]
    fn words_of_any_length_are_kept() {
        let list = [0, 1, 254, 255, 256, 70_000, 2].map(|len| "a".repeat(len));
        let mut vocabulary = Vocabulary::default();
        for (row, word) in list.iter().enumerate() {
            assert!(vocabulary.insert(word).unwrap());
            assert_eq!(vocabulary.find(word), Some(row));
        }
        assert!(vocabulary.texts().eq(&list));
    }

    #[test]
    fn the_slice_of_words_follows_every_change() {
        let mut vocabulary = Vocabulary::default();
        vocabulary.insert("a").unwrap();
        assert_eq!(vocabulary.words().len(), 1);
        vocabulary.insert("b").unwrap();
        assert!(!vocabulary.words()[1].is_label());
        vocabulary.mark_as_label(1).unwrap();
        assert!(vocabulary.words()[1].is_label());
        vocabulary.training_mut(0).unwrap().count = Some(3.0);
        assert_eq!(vocabulary.words()[0].count(), Some(3.0));
    }
}
