//! Decimal digits, eight at a time and without a branch, as the lengths of numbers vary at random.

use std::hint::select_unpredictable;

/// The bytes that are looked at together.
pub const WORD: usize = 8;

#[inline]
const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; WORD])
}

/// The digits that a word starts with.
#[derive(Clone, Copy, Debug)]
pub struct Digits {
    /// The value of each in its byte, and then zeros.
    values: u64,
    /// How many there are.
    pub count: usize,
}

impl Digits {
    /// Reads a word up to its first byte that is no digit.
    #[inline]
    pub fn of(word: [u8; WORD]) -> Self {
        let values = u64::from_le_bytes(word) ^ each(b'0');
        let non_digits = (values.wrapping_add(each(0x80 - 10)) | values) & each(0x80);
        let first_non_digit = non_digits & non_digits.wrapping_neg();
        Self {
            values: values & (first_non_digit >> 7).wrapping_sub(1),
            count: non_digits.trailing_zeros() as usize / 8,
        }
    }

    /// Those of the next word, if these fill theirs, and otherwise none.
    #[inline]
    #[must_use]
    pub fn continued_in(self, word: [u8; WORD]) -> Self {
        let next = select_unpredictable(self.count == WORD, u64::from_le_bytes(word), 0);
        Self::of(next.to_le_bytes())
    }

    /// The number that they spell. There must be at least one.
    #[inline]
    pub fn value(self) -> u64 {
        join(self.values.wrapping_shl(8 * (WORD - self.count) as u32))
    }

    /// The number of eight digits that starts with these and goes on with zeros.
    #[inline]
    pub fn padded_value(self) -> u64 {
        join(self.values)
    }
}

/// Neighbors are joined into numbers of two digits, then of four, then of eight.
#[inline]
fn join(ones: u64) -> u64 {
    let pairs = (ones.wrapping_mul(10 * (1 << 8) + 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 * (1 << 16) + 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 * (1 << 32) + 1) >> 32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_other_byte_ends_the_digits() {
        for (count, byte) in
            (1..=WORD).flat_map(|count| (0..=u8::MAX).map(move |byte| (count, byte)))
        {
            let start = &"90817263"[..count];
            let text = [start.as_bytes(), &[byte], b"1234567"].concat();
            if count < WORD && byte.is_ascii_digit() {
                continue;
            }

            let digits = Digits::of(*text.first_chunk().unwrap());
            assert_eq!((digits.count, digits.value()), (count, start.parse().unwrap()));
            assert_eq!(digits.padded_value(), format!("{start:0<8}").parse().unwrap());
            assert_eq!(digits.continued_in(*b"12 45678").count, if count == WORD { 2 } else { 0 });
        }
    }
}
