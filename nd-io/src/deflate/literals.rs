//! Deflating without a search for repeats: each byte gets its word of a Huffman code.
//!
//! A model is saved three times as fast as with the same strategy of zlib-rs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use multiversion::multiversion;

use super::{END_OF_BLOCK, LENGTH_ORDER, LONGEST_CODE, reversed};

/// The bytes that share one code.
const BLOCK: usize = 128 << 10;
const SYMBOLS: usize = END_OF_BLOCK + 1;
/// Four words of this length fit beside the bits that wait for their byte to fill.
const LONGEST_WORD: u8 = 14;
/// A header has fewer bytes, and so has the end of the output.
const FRAME: usize = 160;

/// A code word, with its first bit lowest.
#[derive(Clone, Copy, Default)]
struct Word {
    bits: u32,
    len: u32,
}

/// Deflates into blocks of which none is the last, and ends on a whole byte.
pub(super) fn pack(plain: &[u8]) -> Vec<u8> {
    let mut out = BitWriter::default();
    for block in plain.chunks(BLOCK) {
        let counts = count_symbols(block);
        let lengths = word_lengths(counts);
        let bit_count: usize = (0..SYMBOLS).map(|s| counts[s] * usize::from(lengths[s])).sum();
        out.make_room(bit_count / 8 + FRAME);

        let words = words_of(&lengths);
        put_header(&mut out, &lengths);
        out = put_literals(out, block, &words);
        out.put(words[END_OF_BLOCK].bits, words[END_OF_BLOCK].len);
    }
    out.finish()
}

/// Four tallies take turns, as one would wait for itself wherever a byte repeats.
fn count_symbols(block: &[u8]) -> [usize; SYMBOLS] {
    let mut tallies = [[0_u32; SYMBOLS]; 4];
    let (groups, rest) = block.as_chunks::<4>();
    for group in groups {
        for (tally, &byte) in tallies.iter_mut().zip(group) {
            tally[usize::from(byte)] += 1;
        }
    }
    for &byte in rest {
        tallies[0][usize::from(byte)] += 1;
    }
    tallies[0][END_OF_BLOCK] = 1;
    std::array::from_fn(|symbol| tallies.iter().map(|tally| tally[symbol] as usize).sum())
}

/// While a word is too long, the counts are brought closer together.
fn word_lengths(mut counts: [usize; SYMBOLS]) -> [u8; SYMBOLS] {
    loop {
        let lengths = huffman_depths(&counts);
        if lengths.iter().all(|&len| len <= LONGEST_WORD) {
            return lengths;
        }
        counts = counts.map(|count| count.div_ceil(2));
    }
}

/// Joins the two rarest trees until one is left. Symbols that do not occur get the depth 0.
fn huffman_depths(counts: &[usize; SYMBOLS]) -> [u8; SYMBOLS] {
    let leaves = counts.iter().copied().zip(0..).filter(|&(count, _)| count > 0);
    let mut trees: BinaryHeap<_> = leaves.map(Reverse).collect();
    let mut children: Vec<[usize; 2]> = Vec::new();
    while let (Some(Reverse(left)), Some(Reverse(right))) = (trees.pop(), trees.pop()) {
        trees.push(Reverse((left.0 + right.0, SYMBOLS + children.len())));
        children.push([left.1, right.1]);
    }

    let mut depths = [0; 2 * SYMBOLS];
    for (joint, pair) in children.iter().enumerate().rev() {
        for &child in pair {
            depths[child] = depths[SYMBOLS + joint] + 1;
        }
    }
    std::array::from_fn(|symbol| depths[symbol])
}

/// Words of one length are consecutive, and follow the shorter ones (3.2.2).
fn words_of(lengths: &[u8; SYMBOLS]) -> [Word; SYMBOLS] {
    let mut words = [Word::default(); SYMBOLS];
    let mut next = 0;
    for len in 1..=LONGEST_WORD {
        next *= 2;
        for symbol in (0..SYMBOLS).filter(|&symbol| lengths[symbol] == len) {
            words[symbol] = Word { bits: reversed(next, len.into()) as u32, len: len.into() };
            next += 1;
        }
    }
    words
}

/// Spells each length in four bits, without runs (3.2.7). That costs a thousandth of a block.
fn put_header(out: &mut BitWriter, lengths: &[u8; SYMBOLS]) {
    const NOT_LAST_WITH_OWN_CODES: u32 = 0b100;
    /// Two distances that no match uses, as not every reader takes a code with fewer.
    const DISTANCE_LENGTHS: [u8; 2] = [1, 1];

    out.put(NOT_LAST_WITH_OWN_CODES, 3);
    // How many more symbols each of the three codes has than it must.
    out.put(0, 5);
    out.put(DISTANCE_LENGTHS.len() as u32 - 1, 5);
    out.put(LENGTH_ORDER.len() as u32 - 4, 4);

    for symbol in LENGTH_ORDER {
        out.put(if symbol <= LONGEST_CODE { 4 } else { 0 }, 3);
    }
    for &len in lengths.iter().chain(&DISTANCE_LENGTHS) {
        out.put(reversed(len.into(), 4) as u32, 4);
    }
}

/// Stores four words at a time.
#[multiversion(targets("x86_64+bmi1+bmi2"))]
fn put_literals(mut out: BitWriter, block: &[u8], words: &[Word; SYMBOLS]) -> BitWriter {
    let mut put = |group: &[u8]| {
        for &byte in group {
            let Word { bits, len } = words[usize::from(byte)];
            out.hold(bits, len);
        }
        out.store();
    };
    let (groups, rest) = block.as_chunks::<4>();
    for group in groups {
        put(group);
    }
    put(rest);
    out
}

/// Puts bits into bytes for which room has been made.
#[derive(Default)]
struct BitWriter {
    bytes: Vec<u8>,
    /// How many bytes are whole.
    len: usize,
    held: u64,
    held_len: u32,
}

impl BitWriter {
    fn make_room(&mut self, bytes: usize) {
        self.bytes.resize(self.len + bytes + size_of::<u64>(), 0);
    }

    #[inline]
    fn hold(&mut self, bits: u32, len: u32) {
        self.held |= u64::from(bits) << self.held_len;
        self.held_len += len;
    }

    #[inline]
    fn store(&mut self) {
        self.bytes[self.len..][..size_of::<u64>()].copy_from_slice(&self.held.to_le_bytes());
        let whole_bytes = self.held_len / 8;
        self.len += whole_bytes as usize;
        self.held >>= 8 * whole_bytes;
        self.held_len %= 8;
    }

    fn put(&mut self, bits: u32, len: u32) {
        self.hold(bits, len);
        self.store();
    }

    /// Ends with an empty stored block, whose length starts on a byte (3.2.4).
    fn finish(mut self) -> Vec<u8> {
        self.make_room(FRAME);
        self.put(0, 3);
        self.put(0, (8 - self.held_len) % 8);
        self.put(0xFFFF_0000, 32);
        self.bytes.truncate(self.len);
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::read::DeflateDecoder;

    use super::*;
    use crate::deflate::END;
    use crate::deflate::samples::{lopsided, noise};

    #[test]
    fn zlib_inflates_what_was_packed() {
        let mut samples = vec![Vec::new(), vec![7; 1000], lopsided(), noise(2 * BLOCK + 3, 8)];
        samples.extend((1..20).map(|len| noise(len, 3)));
        for plain in samples {
            let packed = [pack(&plain), END.into()].concat();
            let mut back = Vec::new();
            DeflateDecoder::new(packed.as_slice()).read_to_end(&mut back).unwrap();
            assert!(back == plain, "{} bytes", plain.len());
        }
    }

    #[test]
    fn bytes_of_six_random_bits_take_little_more() {
        let len = pack(&noise(4 * BLOCK, 6)).len();
        assert!(len < 3 * BLOCK + 3 * BLOCK / 100, "{len}");
    }
}
