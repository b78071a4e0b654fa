//! The deflate format of RFC 1951, to which the numbers in the comments refer.

mod blocks;
mod inflate;
mod literals;

pub(crate) use self::blocks::{END, Totals, deflate};
pub(crate) use self::inflate::Inflater;

/// The symbol after the 256 literals.
const END_OF_BLOCK: usize = 256;
const LONGEST_CODE: usize = 15;
/// The order in which a block's header describes the code for its code lengths (3.2.7).
const LENGTH_ORDER: [usize; 19] =
    [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// A code word as it lies in the stream, with its first bit lowest.
fn reversed(word: u32, len: usize) -> usize {
    usize::from((word as u16).reverse_bits() >> (16 - len))
}

#[cfg(test)]
mod samples {
    /// Seeded bytes of so many random bits each.
    pub fn noise(len: usize, bits: u32) -> Vec<u8> {
        let mut state = 1_u64;
        let mut next = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> (64 - bits)) as u8
        };
        (0..len).map(|_| next()).collect()
    }

    /// Bytes of which each is half as common as the one before, so that they get the longest codes.
    pub fn lopsided() -> Vec<u8> {
        (1..1_u32 << 18).map(|index| index.trailing_zeros() as u8).collect()
    }
}
