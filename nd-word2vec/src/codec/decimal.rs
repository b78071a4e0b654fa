//! A quick way to the `f32` of a number such as `-0.0123`, which is how nearly all vectors are spelt.
//!
//! Signs and lengths vary at random, so it takes eight digits at a time and does not branch on either.
//! A text file loads 1.6 times as fast as with `fast-float2` alone.

#![expect(
    clippy::inline_always,
    reason = "a call for each number would cost a quarter of the time"
)]

use nd_io::digits::{Digits, WORD};

/// The sign, one digit, the point, three words of the fraction, and the byte after them.
const WINDOW: usize = 3 + 3 * WORD + 1;
/// Only the first two words of a fraction count. From this many of their units on, the rest is
/// less than `DOUBT` units of an `f64`.
const ENOUGH_UNITS: u64 = 1_000_000_000_000;
const DOUBT: u64 = 1 << 14;

/// The number at the start of `text`, and its length.
#[inline(always)]
pub(super) fn parse_start(text: &[u8]) -> Option<(f32, usize)> {
    if let Some(window) = text.first_chunk()
        && let Some(number) = quickly(window)
    {
        return Some(number);
    }
    slowly(text)
}

#[inline(never)]
fn slowly(text: &[u8]) -> Option<(f32, usize)> {
    fast_float2::parse_partial(text).ok()
}

#[inline(always)]
fn quickly(text: &[u8; WINDOW]) -> Option<(f32, usize)> {
    let sign = usize::from(text[0] == b'-');
    let [whole @ b'0'..=b'9', b'.'] = [text[sign], text[sign + 1]] else { return None };

    let (words, _) = text[sign + 2..].as_chunks();
    let first = Digits::of(words[0]);
    let second = first.continued_in(words[1]);
    let third = second.continued_in(words[2]);
    let len = sign + 2 + first.count + second.count + third.count;

    let units = u64::from(whole - b'0') * 10_u64.pow(16)
        + first.padded_value() * 10_u64.pow(8)
        + second.padded_value();
    let wide = units as i64 as f64 * 1e-16;

    // That `wide` is a little off matters only beside the middle of two `f32`s.
    let is_doubtful = (wide.to_bits() % (1 << 29)).abs_diff(1 << 28) <= DOUBT;
    let is_too_small = units < ENOUGH_UNITS && third.count > 0;
    let goes_on = third.count == WORD || text[len].eq_ignore_ascii_case(&b'e');
    let value = f32::from_bits((wide as f32).to_bits() | (sign as u32) << 31);
    (!is_doubtful && !is_too_small && !goes_on).then_some((value, len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_way_gives_the_bits_of_the_standard_library() {
        let mut answered = 0;
        for (index, share) in nd_testkit::noise(1).take(50_000).enumerate() {
            let near = ((share - 0.5) * [20.0, 1.0, 1e-3, 1e-4, 1e-9][index % 5]) as f32;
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
        assert!(answered > 50_000, "{answered}");
    }
}
