//! Decoding the literals of a block at several places at once.
//!
//! A word's start is known only once the word before it has been looked up, so a single decoder
//! mostly waits for its table. A scout starts at some later bit, as a rule inside a word. Prefix
//! codes soon fall into step, and from there on the scout reads what the decoder would. The decoder
//! takes a scout's literals only from a bit at which it has itself arrived, so guesses cost only time.

use multiversion::multiversion;

use super::code::Tally;
use super::header::{Codes, LengthCode};

const SCOUTS: usize = 4;
const LONGEST_WORD: usize = LengthCode::TABLE_BITS as usize;
/// The words of one step. So many fit into eight bytes, from any bit of the first on.
pub(super) const STEP_LEN: usize = 57 / LONGEST_WORD;
const STEPS: usize = 96;
/// About so many steps go over words that the scout before reads too, while this one falls in.
const OVERLAP: usize = 7;
/// More bytes than all scouts together can come by.
pub(super) const REACH: usize = SCOUTS * STEPS * STEP_LEN * LONGEST_WORD / 8 + 16;

/// What one scout has read.
pub(super) struct Trail {
    /// The bit at which each step starts, and the one after the last.
    starts: [u16; STEPS + 1],
    values: [[u8; STEP_LEN]; STEPS],
    /// 0 for a step that has only literals, and 1 for any other.
    stops: [u8; STEPS],
}

pub(super) type Trails = [Trail; SCOUTS];

impl Trail {
    pub const EMPTY: Self =
        Self { starts: [0; STEPS + 1], values: [[0; STEP_LEN]; STEPS], stops: [0; STEPS] };

    /// The first step from `step` on that starts at the bit `offset` or later, if there is one.
    #[inline]
    pub fn step_at(&self, step: usize, offset: usize) -> Option<usize> {
        (step..STEPS).find(|&step| self.start(step) >= offset)
    }

    #[inline]
    pub fn start(&self, step: usize) -> usize {
        self.starts[step].into()
    }

    /// The steps from this one on, as far as they have only literals.
    #[inline]
    pub fn literals(&self, step: usize) -> &[[u8; STEP_LEN]] {
        let values = &self.values[step..];
        memchr::memchr(1, &self.stops[step..]).map_or(values, |len| &values[..len])
    }
}

/// The first scout starts at the bit `offset` of the first byte.
#[multiversion(targets("x86_64+bmi1+bmi2"))]
pub(super) fn send(input: &[u8; REACH], offset: usize, codes: &Codes, trails: &mut Trails) {
    // Whole bytes apart, they are in step at once where all words have eight bits.
    let spacing = codes.lengths.bits_for((STEPS - OVERLAP) * STEP_LEN) / 8 * 8;
    let mut offsets: [usize; SCOUTS] = std::array::from_fn(|scout| offset + scout * spacing);

    for step in 0..STEPS {
        let mut bits = offsets.map(|offset| {
            let bytes = input[offset / 8..].first_chunk().copied().unwrap_or_default();
            u64::from_le_bytes(bytes) >> (offset % 8)
        });
        let mut tallies = [Tally::default(); SCOUTS];
        for word in 0..STEP_LEN {
            let symbols = bits.map(|bits| codes.lengths.look_up(bits));
            for (scout, symbol) in symbols.into_iter().enumerate() {
                bits[scout] >>= symbol.bit_count();
                tallies[scout].add(symbol);
                trails[scout].values[step][word] = symbol.base() as u8;
            }
        }

        for (scout, tally) in tallies.into_iter().enumerate() {
            let literal_bits = tally.bits_of_literals();
            trails[scout].starts[step] = offsets[scout] as u16;
            trails[scout].stops[step] = u8::from(literal_bits.is_none());
            offsets[scout] += literal_bits.unwrap_or(STEP_LEN * LONGEST_WORD);
        }
    }
    for (trail, offset) in trails.iter_mut().zip(offsets) {
        trail.starts[STEPS] = offset as u16;
    }
}
