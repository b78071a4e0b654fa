//! Prefix codes, made from the lengths of their words (3.2.2).

use super::Fault;
use crate::deflate::{LONGEST_CODE, reversed};

/// The most symbols that any code has.
const SYMBOLS: usize = 288;

/// What a code word stands for, packed so that one load gives all of it.
///
/// From the lowest bit up: 6 for the bits to skip, 2 flags, 4 spare, 4 for the length of the word,
/// and 16 for the base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Meaning(u32);

impl Meaning {
    const IS_RANGE: u32 = 1 << 6;
    const IS_RARE: u32 = 1 << 7;

    /// Takes no bits, and has the value 0.
    pub const NOTHING: Self = Self(0);
    /// A word that is too long for the table, or none at all.
    pub const UNKNOWN: Self = Self(Self::IS_RARE);
    pub const END_OF_BLOCK: Self = Self(Self::IS_RARE | 1 << 16);

    pub const fn literal(value: usize) -> Self {
        Self((value as u32) << 16)
    }

    /// A length or a distance, which further bits add to.
    pub const fn range(base: usize, extra_bits: usize) -> Self {
        Self((base as u32) << 16 | Self::IS_RANGE | extra_bits as u32)
    }

    fn with_word_len(self, len: usize) -> Self {
        Self(self.0 + (len | len << 12) as u32)
    }

    #[inline]
    pub fn is_literal(self) -> bool {
        self.0 & (Self::IS_RANGE | Self::IS_RARE) == 0
    }

    #[inline]
    pub fn is_range(self) -> bool {
        self.0 & Self::IS_RANGE != 0
    }

    /// Whether it is neither a literal nor a range.
    #[inline]
    pub fn is_rare(self) -> bool {
        self.0 & Self::IS_RARE != 0
    }

    pub fn is_end_of_block(self) -> bool {
        self.is_rare() && self.base() == Self::END_OF_BLOCK.base()
    }

    /// The length of the word and its extra bits.
    #[inline]
    pub fn bit_count(self) -> u32 {
        self.0 & 63
    }

    #[inline]
    pub fn base(self) -> usize {
        (self.0 >> 16) as usize
    }

    /// `bits` start with the word.
    #[inline]
    pub fn value(self, bits: u64) -> usize {
        let word_len = self.0 >> 12 & 15;
        let extra = (bits & ((1 << self.bit_count()) - 1)) >> word_len;
        self.base() + extra as usize
    }
}

/// The sum of a few meanings, whose flags add up in the spare bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally(u32);

impl Tally {
    #[inline]
    pub fn add(&mut self, meaning: Meaning) {
        self.0 = self.0.wrapping_add(meaning.0);
    }

    /// How many bits the words take, if all are literals and that is less than 64.
    #[inline]
    pub fn bits_of_literals(self) -> Option<usize> {
        let bits_and_flags = self.0 & 0xFFF;
        (bits_and_flags < Meaning::IS_RANGE).then_some(bits_and_flags as usize)
    }
}

/// How many of the longest bit patterns start with a word of this length. A good code gives each
/// symbol about the share of them that it has in the data.
pub(super) fn share_of(len: usize) -> usize {
    1 << (LONGEST_CODE - len)
}

/// A code whose short words are found in a table of `SIZE` entries.
pub(super) struct Code<const SIZE: usize> {
    table: [Meaning; SIZE],
    /// How many words have each length.
    counts: [usize; LONGEST_CODE + 1],
    /// In the order of their words.
    meanings: [Meaning; SYMBOLS],
}

impl<const SIZE: usize> Code<SIZE> {
    pub const TABLE_BITS: u32 = SIZE.ilog2();

    pub const EMPTY: Self = Self {
        table: [Meaning::UNKNOWN; SIZE],
        counts: [0; LONGEST_CODE + 1],
        meanings: [Meaning::UNKNOWN; SYMBOLS],
    };

    /// Becomes the code in which the symbols have words of these lengths, or none for 0.
    pub fn assign(&mut self, lengths: &[u8], meanings: &[Meaning]) -> Result<(), Fault> {
        self.counts = [0; LONGEST_CODE + 1];
        for &len in lengths {
            self.counts[usize::from(len)] += 1;
        }
        self.counts[0] = 0;
        self.check_counts()?;

        let mut places = [0; LONGEST_CODE + 1];
        for len in 1..LONGEST_CODE {
            places[len + 1] = places[len] + self.counts[len];
        }
        for (&len, meaning) in lengths.iter().zip(meanings).filter(|&(&len, _)| len > 0) {
            let place = &mut places[usize::from(len)];
            self.meanings[*place] = meaning.with_word_len(len.into());
            *place += 1;
        }

        self.fill_table();
        Ok(())
    }

    /// The words must use up all bit patterns, unless there is at most one, of one bit.
    fn check_counts(&self) -> Result<(), Fault> {
        let shares = self.counts.iter().enumerate().map(|(len, count)| count * share_of(len));
        let word_count: usize = self.counts.iter().sum();
        let is_complete = shares.sum::<usize>() == share_of(0);
        let is_trivial = word_count <= 1 && word_count == self.counts[1];
        if is_complete || is_trivial { Ok(()) } else { Err(Fault::Damaged("a code is unsound")) }
    }

    /// The table for words of up to some length is twice that for one bit less, and the new words.
    fn fill_table(&mut self) {
        self.table[0] = Meaning::UNKNOWN;
        let mut meanings = self.meanings.iter();
        let mut word = 0;
        for len in 1..=Self::TABLE_BITS as usize {
            let half = 1 << (len - 1);
            self.table.copy_within(..half, half);
            word *= 2;
            for &meaning in meanings.by_ref().take(self.counts[len]) {
                self.table[reversed(word, len) % SIZE] = meaning;
                word += 1;
            }
        }
    }

    /// About how many bits so many words take, and no more than if all just fitted the table.
    pub fn bits_for(&self, words: usize) -> usize {
        let counts = self.counts.iter().enumerate();
        let weighted: usize = counts.map(|(len, count)| len * count * share_of(len)).sum();
        (words * weighted / share_of(0)).min(words * Self::TABLE_BITS as usize)
    }

    /// The word that `bits` start with, if it is short.
    #[inline]
    pub fn look_up(&self, bits: u64) -> Meaning {
        self.table[bits as usize % SIZE]
    }

    /// The word that `bits` start with.
    #[inline]
    pub fn decode(&self, bits: u64) -> Meaning {
        match self.look_up(bits) {
            Meaning::UNKNOWN => self.search(bits),
            meaning => meaning,
        }
    }

    /// Goes bit by bit.
    fn search(&self, mut bits: u64) -> Meaning {
        // How far the bits so far lie beyond the first word of their length, and where that is.
        let mut beyond = 0;
        let mut first = 0;
        for &count in &self.counts[1..] {
            beyond = 2 * beyond + (bits & 1) as usize;
            if beyond < count {
                return self.meanings[first + beyond];
            }
            beyond -= count;
            first += count;
            bits >>= 1;
        }
        Meaning::UNKNOWN
    }
}
