//! A first look at a row's cells, which other threads take. It knows only the plainest numbers.
//!
//! These are shortcuts: [`cell::parse`](super::cell::parse) reads every cell that they pass over,
//! and gives the same for those that they take. With the threads, a table is read nearly four times as fast.

use nd_io::digits::{Digits, WORD};

use super::decimal::DecimalMark;
use super::options::TableOptions;
use crate::number;

/// A glance reads so many bytes from the start of a cell, whatever its length.
pub(super) const WINDOW: usize = 1 + WORD + 1 + 3 * WORD;
/// Up to here, every whole number is exact as a float.
const EXACT_FLOATS: f64 = 1e15;

/// A cell, and the bytes from its start on.
#[derive(Clone, Copy)]
pub(super) struct Cell<'t> {
    pub text: &'t [u8],
    pub window: &'t [u8; WINDOW],
}

/// How a cell starts, if that is with a digit or a minus and a digit.
struct Start<'t> {
    is_negative: bool,
    /// Up to a word of them.
    whole: Digits,
    /// The position of the byte after those, and that byte.
    end: usize,
    mark: u8,
    /// Three words from the byte after that on.
    words: &'t [[u8; WORD]],
}

impl<'t> Cell<'t> {
    #[inline]
    fn start(self) -> Option<Start<'t>> {
        let is_negative = self.window[0] == b'-';
        let sign_len = usize::from(is_negative);
        let whole = Digits::of(*self.window[sign_len..].first_chunk()?);
        let end = sign_len + whole.count;
        let (&mark, rest) = self.window.get(end..)?.split_first()?;
        let start = Start { is_negative, whole, end, mark, words: rest.as_chunks().0.get(..3)? };
        (whole.count > 0 && end <= self.text.len()).then_some(start)
    }
}

/// What a pass over a table wants to know of each cell.
#[derive(Clone, Copy, Debug)]
pub(super) enum Glance {
    Nothing,
    Spelling,
    Value(DecimalMark),
}

impl Glance {
    /// Where a number may mark a missing value, every cell needs a full look.
    pub fn allowed_by(self, options: &TableOptions) -> Self {
        let is_numeric = |marker: &String| {
            marker.bytes().any(|byte| byte.is_ascii_digit()) || number::parse(marker).is_some()
        };
        if options.missing_markers.iter().any(is_numeric) { Self::Nothing } else { self }
    }
}

/// A set of ways to spell a number. Two numbers that are spelt alike are of the same type and sign,
/// and say the same about the decimal mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Spellings(u32);

/// A way to spell a number, apart from its sign.
#[derive(Clone, Copy)]
enum Form {
    Zero,
    Whole,
    /// `1e5`
    Scaled,
    Marked(DecimalMark, Marked),
}

#[derive(Clone, Copy)]
enum Marked {
    Fraction,
    /// `1.234`
    LikeThousands,
    /// `1.230`
    LikeRoundThousands,
}

impl Spellings {
    /// The one that a cell has, or none.
    #[inline]
    pub fn of(cell: Cell<'_>) -> Self {
        let Some(start) = cell.start() else { return Self(0) };
        let number = match Form::of(cell.text, &start) {
            None => return Self(0),
            Some(Form::Zero) => 0,
            Some(Form::Whole) => 1,
            Some(Form::Scaled) => 2,
            Some(Form::Marked(mark, marked)) => 3 + 3 * mark as u32 + marked as u32,
        };
        Self(1 << (2 * number + u32::from(start.is_negative)))
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn add(&mut self, more: Self) {
        self.0 |= more.0;
    }
}

impl Form {
    #[inline]
    fn of(text: &[u8], start: &Start<'_>) -> Option<Self> {
        let mark = match start.mark {
            _ if start.end == text.len() => {
                return Some(if start.whole.padded_value() == 0 {
                    Self::Zero
                } else {
                    Self::Whole
                });
            }
            b'.' => DecimalMark::Point,
            b',' => DecimalMark::Comma,
            _ => return is_exponent(&text[start.end..]).then_some(Self::Scaled),
        };

        let first = Digits::of(start.words[0]);
        let second = first.continued_in(start.words[1]);
        let decimals = first.count + second.count + second.continued_in(start.words[2]).count;
        let rest = text.get(start.end + 1 + decimals..).filter(|_| decimals > 0)?;
        if !rest.is_empty() {
            return is_exponent(rest).then_some(Self::Marked(mark, Marked::Fraction));
        }

        let first_digit = text[usize::from(start.is_negative)];
        let marked = match text {
            _ if decimals != 3 || start.whole.count > 3 || first_digit == b'0' => Marked::Fraction,
            [.., b'0'] => Marked::LikeRoundThousands,
            _ => Marked::LikeThousands,
        };
        Some(Self::Marked(mark, marked))
    }
}

fn is_exponent(text: &[u8]) -> bool {
    match text {
        [b'e' | b'E', b'+' | b'-', digits @ ..] | [b'e' | b'E', digits @ ..] => {
            !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// The value of a plain number, and NaN for any other cell.
#[inline]
pub(super) fn value(cell: Cell<'_>, mark: DecimalMark) -> f64 {
    let Some(start) = cell.start() else { return f64::NAN };
    let unsigned = &cell.text[usize::from(start.is_negative)..];
    let magnitude = short_value(cell.text.len(), &start, mark).or_else(|| match mark {
        DecimalMark::Point => fast_float2::parse(unsigned).ok(),
        DecimalMark::Comma => value_with_comma(unsigned),
    });
    let magnitude = magnitude.filter(|&magnitude| magnitude < EXACT_FLOATS).unwrap_or(f64::NAN);
    f64::from_bits(magnitude.to_bits() | u64::from(start.is_negative) << 63)
}

/// With seven digits before the mark and eight after it, one exact division gives the number.
#[inline]
fn short_value(len: usize, start: &Start<'_>, mark: DecimalMark) -> Option<f64> {
    const UNIT: u64 = 10_u64.pow(WORD as u32);
    if start.end == len {
        return Some(start.whole.value() as i64 as f64);
    }

    let fraction = Digits::of(start.words[0]);
    let is_short = start.end + 1 + fraction.count == len && start.whole.count < WORD;
    let units = || start.whole.value() * UNIT + fraction.padded_value();
    (is_short && char::from(start.mark) == mark.symbol())
        .then(|| units() as i64 as f64 / UNIT as f64)
}

fn value_with_comma(cell: &[u8]) -> Option<f64> {
    let mut buffer = [0; 32];
    let with_point = buffer.get_mut(..cell.len())?;
    for (copy, &byte) in with_point.iter_mut().zip(cell) {
        *copy = match byte {
            b'.' => return None,
            b',' => b'.',
            _ => byte,
        };
    }
    fast_float2::parse(with_point).ok()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::mem::discriminant;

    use nd_core::Scalar;

    use super::*;
    use crate::csv::cell;

    const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

    /// Every text of up to four of these parts.
    fn cells() -> Vec<String> {
        let parts = [
            "",
            "-",
            "+",
            "0",
            "7",
            "12",
            "230",
            "034",
            "12345678",
            "9007199254740993",
            ".",
            ",",
            "e",
            "e-",
            " ",
            "inf",
            "x",
        ];
        let longer = |cells: Vec<String>| {
            cells.iter().flat_map(|cell| parts.map(|part| format!("{cell}{part}"))).collect()
        };
        (0..4).fold(vec![String::new()], |cells, _| longer(cells))
    }

    /// What follows a cell must make no difference, even if it could continue a number.
    fn glanced<T>(text: &str, glance: impl Fn(Cell<'_>) -> T) -> [T; 3] {
        [";", ",5", ".25e1"].map(|after| {
            let line = format!("{text}{after:WINDOW$}").into_bytes();
            glance(Cell { text: text.as_bytes(), window: line.first_chunk().unwrap() })
        })
    }

    #[test]
    fn a_plain_value_is_the_one_that_a_full_look_gives() {
        let mut plain_count = 0;
        for (text, mark) in cells().iter().flat_map(|text| MARKS.map(|mark| (text, mark))) {
            for plain in glanced(text, |cell| value(cell, mark)).into_iter().filter(|x| !x.is_nan())
            {
                let full = cell::parse(text, mark).map(|full| full.to_f64().to_bits());
                assert_eq!(Some(plain.to_bits()), full, "{text}");
                plain_count += 1;
            }
        }
        assert!(plain_count > 5000, "{plain_count}");
    }

    #[test]
    fn numbers_that_are_spelt_alike_tell_a_survey_the_same() {
        let mut lessons = HashMap::new();
        for text in cells() {
            let readings = MARKS.map(|mark| cell::parse(&text, mark));
            let kind = |value: Scalar| {
                let sign = if let Scalar::Int(whole) = value { whole.signum() } else { 0 };
                (discriminant(&value), sign)
            };
            let doubt = readings[0].zip(readings[1]).filter(|(a, b)| !a.is_same_number(*b));
            let lesson =
                (readings.map(|value| value.map(kind)), doubt.map(|_| text.ends_with('0')));

            for Spellings(bit) in glanced(&text, Spellings::of).into_iter().filter(|one| one.0 > 0)
            {
                assert_eq!(*lessons.entry(bit).or_insert(lesson), lesson, "{text}");
            }
        }
        assert_eq!(lessons.len(), 18);
    }
}
