//! The codes of a block: the fixed ones (3.2.6), or those that its header describes (3.2.7).

use super::Fault;
use super::bits::Bits;
use super::code::{Code, Meaning, share_of};
use crate::deflate::{END_OF_BLOCK, LENGTH_ORDER, LONGEST_CODE};

/// How many symbols have a meaning. The fixed codes have two more words each.
const LENGTH_SYMBOLS: usize = 286;
const DISTANCE_SYMBOLS: usize = 30;
pub(super) const LONGEST_MATCH: usize = 258;

/// Literals, the end, and then lengths from 3 in groups of four (3.2.5).
const LENGTHS: [Meaning; LENGTH_SYMBOLS + 2] = {
    let mut meanings = [Meaning::UNKNOWN; LENGTH_SYMBOLS + 2];
    let mut symbol = 0;
    while symbol < END_OF_BLOCK {
        meanings[symbol] = Meaning::literal(symbol);
        symbol += 1;
    }
    meanings[END_OF_BLOCK] = Meaning::END_OF_BLOCK;
    let (_, ranges) = meanings.split_at_mut(END_OF_BLOCK + 1);
    fill_ranges(ranges, 28, 3, 4);
    meanings[LENGTH_SYMBOLS - 1] = Meaning::range(LONGEST_MATCH, 0);
    meanings
};

/// Distances from 1, in groups of two.
const DISTANCES: [Meaning; DISTANCE_SYMBOLS + 2] = {
    let mut meanings = [Meaning::UNKNOWN; DISTANCE_SYMBOLS + 2];
    fill_ranges(&mut meanings, DISTANCE_SYMBOLS, 1, 2);
    meanings
};

/// Each range starts where the last one ends. From the third group on, each has one more extra bit.
const fn fill_ranges(meanings: &mut [Meaning], count: usize, mut base: usize, group_len: usize) {
    let mut symbol = 0;
    while symbol < count {
        let extra_bits = (symbol / group_len).saturating_sub(1);
        meanings[symbol] = Meaning::range(base, extra_bits);
        base += 1 << extra_bits;
        symbol += 1;
    }
}

pub(super) type LengthCode = Code<2048>;

pub(super) struct Codes {
    /// For literals too.
    pub lengths: LengthCode,
    pub distances: Code<512>,
    /// Whether nearly all symbols are literals.
    pub has_few_matches: bool,
    /// A stream may have any number of tiny blocks with these, so they are not made again.
    are_fixed: bool,
}

impl Codes {
    pub const EMPTY: Self = Self {
        lengths: Code::EMPTY,
        distances: Code::EMPTY,
        has_few_matches: false,
        are_fixed: false,
    };

    pub fn set_fixed(&mut self) -> Result<(), Fault> {
        if self.are_fixed {
            return Ok(());
        }
        let mut lengths = [8; LENGTHS.len()];
        lengths[144..256].fill(9);
        lengths[256..280].fill(7);
        self.assign(&lengths, &[5; DISTANCES.len()])?;
        self.are_fixed = true;
        Ok(())
    }

    pub fn read(&mut self, bits: &mut Bits<'_>) -> Result<(), Fault> {
        let length_count = bits.take(5) + END_OF_BLOCK + 1;
        let distance_count = bits.take(5) + 1;
        if length_count > LENGTH_SYMBOLS || distance_count > DISTANCE_SYMBOLS {
            return Err(Fault::Damaged("a code has too many symbols"));
        }

        let mut word_lengths = [0; LENGTH_SYMBOLS + DISTANCE_SYMBOLS];
        let word_lengths = &mut word_lengths[..length_count + distance_count];
        read_word_lengths(bits, word_lengths)?;
        if word_lengths[END_OF_BLOCK] == 0 {
            return Err(Fault::Damaged("a block has no end"));
        }
        let (lengths, distances) = word_lengths.split_at(length_count);
        self.assign(lengths, distances)
    }

    fn assign(&mut self, lengths: &[u8], distances: &[u8]) -> Result<(), Fault> {
        let of_matches = lengths[END_OF_BLOCK + 1..].iter().filter(|&&len| len > 0);
        let share_of_matches: usize = of_matches.map(|&len| share_of(len.into())).sum();
        self.are_fixed = false;
        self.has_few_matches = share_of_matches < share_of(0) / 16;

        self.lengths.assign(lengths, &LENGTHS)?;
        self.distances.assign(distances, &DISTANCES)
    }
}

/// They have a code of their own, with three more symbols for runs.
fn read_word_lengths(bits: &mut Bits<'_>, lengths: &mut [u8]) -> Result<(), Fault> {
    let mut own_lengths = [0; LENGTH_ORDER.len()];
    for &symbol in &LENGTH_ORDER[..bits.take(4) + 4] {
        own_lengths[symbol] = bits.take(3) as u8;
    }
    let mut code = Code::<128>::EMPTY;
    code.assign(&own_lengths, &LENGTHS)?;

    let unsound = Fault::Damaged("the lengths of a code are unsound");
    let mut filled = 0;
    while filled < lengths.len() {
        bits.refill();
        let symbol = code.look_up(bits.word);
        bits.skip(symbol.bit_count());

        let (len, count) = match symbol.base() {
            _ if symbol.is_rare() => return Err(unsound),
            len @ ..=LONGEST_CODE => {
                lengths[filled] = len as u8;
                filled += 1;
                continue;
            }
            16 => (*lengths[..filled].last().ok_or(unsound)?, 3 + bits.take(2)),
            17 => (0, 3 + bits.take(3)),
            _ => (0, 11 + bits.take(7)),
        };
        lengths.get_mut(filled..filled + count).ok_or(unsound)?.fill(len);
        filled += count;
    }
    Ok(())
}
