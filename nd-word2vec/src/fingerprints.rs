//! Finding repeated words in a stream.

use std::hash::{BuildHasher, RandomState};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use nd_core::Result;
use nd_core::internal::{fallibly, out_of_memory};

type Fingerprint = [u64; 2];

/// 128 keyed bits for each word, which finds repeated ones without keeping any.
#[derive(Default)]
pub(crate) struct Fingerprints {
    keys: [RandomState; 2],
    seen: HashTable<Fingerprint>,
}

impl Fingerprints {
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let total = self.seen.len() + more;
        fallibly(|| self.seen.try_reserve(more, hash))
            .map_err(|_| out_of_memory::<Fingerprint>(total))
    }

    /// Adds a word, and says whether it was new.
    pub fn insert(&mut self, word: &str) -> Result<bool> {
        self.reserve(1)?;
        let fingerprint = self.of(word);
        let entry = self.seen.entry(hash(&fingerprint), |seen| *seen == fingerprint, hash);
        let Entry::Vacant(slot) = entry else { return Ok(false) };
        slot.insert(fingerprint);
        Ok(true)
    }

    pub fn contains(&self, word: &str) -> bool {
        let fingerprint = self.of(word);
        self.seen.find(hash(&fingerprint), |seen| *seen == fingerprint).is_some()
    }

    fn of(&self, word: &str) -> Fingerprint {
        self.keys.each_ref().map(|key| key.hash_one(word))
    }
}

fn hash(fingerprint: &Fingerprint) -> u64 {
    fingerprint[0]
}
