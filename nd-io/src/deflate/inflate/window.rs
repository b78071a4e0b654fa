//! The latest output, and the loops that decode a block's symbols into it.
//!
//! [`Window::decode_one`] decodes any symbol, and is all that the format needs. The two loops
//! beside it are shortcuts, and leave what is unusual to it.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::Fault;
use super::bits::Bits;
use super::code::Meaning;
use super::header::{Codes, LONGEST_MATCH};
use super::scouts::{STEP_LEN, Trails};

/// How far back a match can reach.
const HISTORY: usize = 32 << 10;
/// Each byte value stands before the output, so that a literal can be copied like a match.
const START: usize = 256;
/// No symbol is decoded from here on.
const FULL: usize = START + HISTORY + (96 << 10);
/// A short match is copied with this many bytes, of which later ones overwrite the excess.
const SHORT_MATCH: usize = 16;
const SIZE: usize = FULL + LONGEST_MATCH;

pub(super) struct Window {
    bytes: Box<[u8]>,
    /// The output from here to `end` has not been given out.
    given: usize,
    end: usize,
}

#[derive(PartialEq, Eq)]
pub(super) enum Block {
    GoesOn,
    HasEnded,
}

impl Window {
    pub fn new() -> Self {
        let mut bytes = vec![0; SIZE].into_boxed_slice();
        for value in 0..=u8::MAX {
            bytes[usize::from(value)] = value;
        }
        Self { bytes, given: START, end: START }
    }

    pub fn has_output(&self) -> bool {
        self.given < self.end
    }

    pub fn room(&self) -> usize {
        FULL.saturating_sub(self.end)
    }

    /// Fills `out` as far as it can, and says how far that is.
    pub fn give(&mut self, out: &mut [u8]) -> usize {
        let len = out.len().min(self.end - self.given);
        out[..len].copy_from_slice(&self.bytes[self.given..][..len]);
        self.given += len;

        if self.room() == 0 && !self.has_output() {
            self.bytes.copy_within(self.end - HISTORY..self.end, START);
            self.end = START + HISTORY;
            self.given = self.end;
        }
        len
    }

    /// There must be [`room`](Self::room).
    pub fn append(&mut self, bytes: &[u8]) {
        self.bytes[self.end..][..bytes.len()].copy_from_slice(bytes);
        self.end += bytes.len();
    }

    /// Decodes symbols until an unusual one comes, the window is full, or the bits run short.
    pub fn decode_usual(&mut self, bits: &mut Bits<'_>, codes: &Codes) {
        if let Some(bytes) = self.bytes.first_chunk_mut() {
            (*bits, self.end) = decode_without_branches(*bits, codes, bytes, self.end);
        }
    }

    /// Decodes up to the end of the trails, and takes the scouts' literals where they are in step.
    pub fn follow(
        &mut self,
        trails: &Trails,
        bits: &mut Bits<'_>,
        codes: &Codes,
    ) -> Result<Block, Fault> {
        for trail in trails {
            let mut step = 0;
            while let Some(nearest) = trail.step_at(step, bits.offset())
                && self.room() > 0
            {
                step = nearest;
                let is_in_step = trail.start(step) == bits.offset();
                let literals = if is_in_step { trail.literals(step) } else { &[] };
                let len = literals.len().min(self.room() / STEP_LEN);
                if len > 0 {
                    self.append(literals[..len].as_flattened());
                    step += len;
                    bits.seek(trail.start(step));
                } else if self.decode_one(bits, codes)? == Block::HasEnded {
                    return Ok(Block::HasEnded);
                }
            }
        }
        Ok(Block::GoesOn)
    }

    /// There must be [`room`](Self::room).
    #[inline]
    pub fn decode_one(&mut self, bits: &mut Bits<'_>, codes: &Codes) -> Result<Block, Fault> {
        bits.refill();
        let symbol = codes.lengths.decode(bits.word);
        let value = symbol.value(bits.word);
        bits.skip(symbol.bit_count());

        let range =
            if symbol.is_range() { codes.distances.decode(bits.word) } else { Meaning::NOTHING };
        let distance = range.value(bits.word);
        bits.skip(range.bit_count());

        if bits.is_past_end() {
            return Err(Fault::Cut);
        }
        if symbol.is_end_of_block() {
            return Ok(Block::HasEnded);
        }
        if symbol.is_rare() || range.is_rare() {
            return Err(Fault::Damaged("some bits stand for no symbol"));
        }
        if distance > self.end - START {
            return Err(Fault::Damaged("a match lies before the start"));
        }

        if symbol.is_literal() {
            self.append(&[value as u8]);
        } else {
            repeat(&mut self.bytes, self.end - distance, self.end, value);
            self.end += value;
        }
        Ok(Block::GoesOn)
    }
}

/// Copies `len` bytes forward, so that a source that runs into its copy repeats.
fn repeat(bytes: &mut [u8], source: usize, mut target: usize, len: usize) {
    let end = target + len;
    while target < end {
        let step = (target - source).min(end - target);
        bytes.copy_within(source..source + step, target);
        target += step;
    }
}

/// For digits, where literals and short matches alternate at random. It treats both alike, and so
/// has no branch to guess wrong.
#[multiversion(targets("x86_64+bmi1+bmi2"))]
fn decode_without_branches<'b>(
    mut bits: Bits<'b>,
    codes: &Codes,
    bytes: &mut [u8; SIZE],
    mut end: usize,
) -> (Bits<'b>, usize) {
    bits.refill();
    let mut symbol = codes.lengths.look_up(bits.word);
    while end < FULL && bits.try_refill() {
        let is_match = symbol.is_range();
        let value = symbol.value(bits.word);
        let rest = bits.word >> symbol.bit_count();
        let range = select_unpredictable(is_match, codes.distances.look_up(rest), Meaning::NOTHING);
        let distance = range.value(rest);
        if symbol.is_rare() || range.is_rare() || distance > end - START {
            break;
        }

        // Enough bits are left for the next word, so its lookup need not wait for the refill.
        bits.skip(symbol.bit_count());
        bits.skip(range.bit_count());
        symbol = codes.lengths.look_up(bits.word);

        let source = select_unpredictable(is_match, end - distance, value);
        let len = select_unpredictable(is_match, value, 1);
        if len <= SHORT_MATCH && source + len <= end {
            bytes.copy_within(source..source + SHORT_MATCH, end);
        } else {
            repeat(bytes, source, end, len);
        }
        end += len;
    }
    (bits, end)
}
