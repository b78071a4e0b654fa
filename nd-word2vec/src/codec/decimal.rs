//! A quick way to the `f32` of a number such as `-0.0123`, which is how nearly all vectors are spelt.
//!
//! Signs and lengths vary at random, so it takes eight digits at a time and does not branch on either.

const WORD: usize = 8;
const WORDS: usize = 3;
/// The sign, one digit, the point, the fraction, and the byte after it.
const WINDOW: usize = 3 + WORDS * WORD + 1;
/// All that an `f64` holds exactly.
const POWERS: [f64; 23] = {
    let mut powers = [1.0; 23];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = 10.0 * powers[index - 1];
        index += 1;
    }
    powers
};
const SHIFTS: [u64; WORD + 1] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The number at the start of `text`, and its length.
pub(super) fn parse_start(text: &[u8]) -> Option<(f32, usize)> {
    text.first_chunk().and_then(quickly).or_else(|| fast_float2::parse_partial(text).ok())
}

fn quickly(text: &[u8; WINDOW]) -> Option<(f32, usize)> {
    let sign = usize::from(text[0] == b'-');
    let [whole @ b'0'..=b'9', b'.'] = [text[sign], text[sign + 1]] else { return None };

    let mut digits = u64::from(whole - b'0');
    let mut decimals = 0;
    for (index, &word) in text[sign + 2..].as_chunks().0[..WORDS].iter().enumerate() {
        let (value, len) = leading_digits(word, decimals == index * WORD);
        digits = digits.checked_mul(SHIFTS[len])?.checked_add(value)?;
        decimals += len;
    }

    let len = sign + 2 + decimals;
    let wide = digits as f64 / POWERS.get(decimals)?;
    // `wide` is off by under two units, which matters only beside the middle of two `f32`s.
    let is_doubtful = (wide.to_bits() % (1 << 29)).abs_diff(1 << 28) <= 2;
    let value = f32::from_bits((wide as f32).to_bits() | (sign as u32) << 31);
    (!is_doubtful && !text[len].eq_ignore_ascii_case(&b'e')).then_some((value, len))
}

/// The value and the count of the digits that a word starts with.
fn leading_digits(word: [u8; WORD], is_wanted: bool) -> (u64, usize) {
    let each = |byte| u64::from_le_bytes([byte; WORD]);
    let values = u64::from_le_bytes(word) ^ each(b'0');
    let non_digits = (values.wrapping_add(each(0x80 - 10)) | values) & each(0x80);
    let len = non_digits.trailing_zeros() / 8 * u32::from(is_wanted);

    // Neighbors are joined into numbers of two digits, then of four, then of eight.
    let ones = values.unbounded_shl(64 - 8 * len);
    let pairs = (10 * ones + (ones >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (100 * pairs + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    ((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xFFFF_FFFF, len as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_way_gives_the_bits_of_the_standard_library() {
        let mut answered = 0;
        for (index, share) in nd_testkit::noise(1).take(50_000).enumerate() {
            let near = ((share - 0.5) * [20.0, 1.0, 1e-3][index % 3]) as f32;
            let middle = f64::from(near).midpoint(near.next_up().into());
            let decimals = index % 26;
            for text in [
                format!("{near}"),
                format!("{near:e}"),
                format!("{middle}"),
                format!("{middle:.decimals$}"),
            ] {
                let line = format!("{text:WINDOW$} 1");
                let (value, len) = parse_start(line.as_bytes()).unwrap();
                assert_eq!(
                    (value.to_bits(), len),
                    (text.parse::<f32>().unwrap().to_bits(), text.len()),
                    "{text}"
                );
                answered += usize::from(line.as_bytes().first_chunk().and_then(quickly).is_some());
            }
        }
        assert!(answered > 60_000, "{answered}");
    }
}
