//! What a cell holds: a number as people spell it, a missing value, or text.

use nd_core::Scalar;

use super::decimal::DecimalMark;
use crate::number;

const MISSING: [&str; 9] = ["", "NA", "N/A", "#N/A", "null", "none", "?", "-", "."];
/// These group thousands whatever the decimal mark is.
const SPACERS: [char; 5] = [' ', '\u{A0}', '\u{202F}', '\'', '\u{2019}'];
const MINUS_SIGN: char = '\u{2212}';

/// What a cell holds, whichever the decimal mark is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Number,
    Missing,
    /// Nearly a number, such as `1.2x` or a date. It is taken for data, and never for a name.
    Slip,
    Word,
}

impl Content {
    pub fn of(cell: &str, markers: &[String]) -> Self {
        if is_number(cell) {
            Self::Number
        } else if is_missing(cell) || is_marked(cell, None, markers) {
            Self::Missing
        } else if is_slip(cell) {
            Self::Slip
        } else {
            Self::Word
        }
    }
}

pub(super) fn parse(cell: &str, mark: DecimalMark) -> Option<Scalar> {
    if !cell.contains(mark.grouper())
        && let Some(plain) = number::parse(cell)
    {
        return Some(plain);
    }
    parse_formatted(cell, mark)
}

/// A number with groups of thousands, a decimal comma or a typeset minus.
fn parse_formatted(cell: &str, mark: DecimalMark) -> Option<Scalar> {
    let is_separator = |symbol| symbol == mark.grouper() || SPACERS.contains(&symbol);
    let (whole, fraction) = cell.split_at(cell.find(mark.symbol()).unwrap_or(cell.len()));
    let digits = whole.strip_prefix(['-', '+', MINUS_SIGN]).unwrap_or(whole);
    if digits.contains(is_separator) && !are_thousands(digits.split(is_separator)) {
        return None;
    }

    let plain = whole.chars().filter(|&symbol| !is_separator(symbol)).chain(fraction.chars());
    let plain = plain.map(|symbol| match symbol {
        MINUS_SIGN => '-',
        _ if symbol == mark.symbol() => '.',
        _ => symbol,
    });
    number::parse(&plain.collect::<String>())
}

fn are_thousands<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && is_digits(first)
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

pub(super) fn is_number(cell: &str) -> bool {
    parse(cell, DecimalMark::Point).is_some() || parse(cell, DecimalMark::Comma).is_some()
}

/// Whether a cell is empty, or has one of the usual markers of a missing value.
pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// Whether a cell has one of the caller's markers. One that is a number matches in any spelling.
pub(super) fn is_marked(cell: &str, value: Option<Scalar>, markers: &[String]) -> bool {
    markers.iter().any(|marker| {
        let is_same_value = |value: Scalar| {
            number::parse(marker).is_some_and(|marked| marked.is_same_number(value))
        };
        marker.eq_ignore_ascii_case(cell) || value.is_some_and(is_same_value)
    })
}

fn is_slip(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(['-', '+', '.']);
    let letters = cell.chars().filter(|symbol| symbol.is_alphabetic());
    unsigned.starts_with(|first: char| first.is_ascii_digit()) && letters.count() < 2
}

/// Whether a spreadsheet would run this text as a formula.
pub(super) fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number(text) && !is_missing(text)
}
