//! The ways in which people spell a number in a cell.

use nd_core::Scalar;

use super::DecimalMark;
use crate::number;

const MISSING: [&str; 9] = ["", "NA", "N/A", "#N/A", "null", "none", "?", "-", "."];
/// These group thousands whatever the decimal mark is.
const SPACERS: [char; 5] = [' ', '\u{A0}', '\u{202F}', '\'', '\u{2019}'];

pub(super) fn parse(cell: &str, mark: DecimalMark) -> Option<Scalar> {
    let (point, grouper) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    if !cell.contains(grouper)
        && let Some(plain) = number::parse(cell)
    {
        return Some(plain);
    }
    let cell = cell.replace('\u{2212}', "-");
    let (whole, fraction) =
        cell.split_once(point).map_or((&*cell, None), |(whole, fraction)| (whole, Some(fraction)));
    let (sign, digits) = whole.split_at(usize::from(whole.starts_with(['-', '+'])));
    let groups: Vec<_> =
        digits.split(|symbol| symbol == grouper || SPACERS.contains(&symbol)).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3)
        && groups.concat().bytes().all(|byte| byte.is_ascii_digit());
    if groups.len() > 1 && !is_grouped {
        return None;
    }
    let fraction = fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default();
    number::parse(&format!("{sign}{}{fraction}", groups.concat()))
}

pub(super) fn is_number(cell: &str) -> bool {
    parse(cell, DecimalMark::Point).or_else(|| parse(cell, DecimalMark::Comma)).is_some()
}

pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// Whether a cell is text, and not a number, a gap, or a number with a slip in it.
pub(super) fn is_word(cell: &str) -> bool {
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    let is_slip =
        cell.trim_start_matches(['-', '+', '.']).starts_with(|first: char| first.is_ascii_digit())
            && cell.chars().filter(|symbol| symbol.is_alphabetic()).count() < 2.min(digits + 1);
    !is_number(cell) && !is_missing(cell) && !is_slip
}

/// Whether a spreadsheet would run this text as a formula.
pub(super) fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number(text) && !is_missing(text)
}
