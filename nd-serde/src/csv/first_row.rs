//! Signs that a first row with numbers in it names the columns.

use std::ops::RangeInclusive;

use super::cell::Content;
use super::sample::SampledRow;

const YEARS: RangeInclusive<i64> = 1900..=2100;

/// How a first row stands out from the rows below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Oddity {
    /// It has a word in this column of numbers.
    Word(usize),
    /// `id,2021,2022`
    Years,
    /// `0,1,2`, as pandas names columns that have no names.
    Counted,
    /// Its numbers are unlike the others, but data may well look so.
    Slight,
}

impl Oddity {
    pub fn of(first: &SampledRow, below: &[SampledRow], width: usize) -> Option<Self> {
        let below: Vec<_> = below.iter().filter(|row| row.fits(width)).collect();
        if below.is_empty() || !first.fits(width) {
            return None;
        }

        let is_odd_word =
            |&column: &usize| first.content(column) == Content::Word && is_numeric(&below, column);
        match (0..width).find(is_odd_word) {
            Some(column) => Some(Self::Word(column)),
            None => Self::of_numbers(first, &below, width),
        }
    }

    fn of_numbers(first: &SampledRow, below: &[&SampledRow], width: usize) -> Option<Self> {
        let columns: Vec<_> =
            (0..width).filter(|&column| first.content(column) == Content::Number).collect();
        let whole_numbers = |row: &SampledRow| -> Option<Vec<i64>> {
            columns.iter().map(|&column| row.cell(column).parse().ok()).collect()
        };
        let names = whole_numbers(first).filter(|names| !names.is_empty())?;
        let none_below = |is_like: fn(&[i64]) -> bool| {
            !below.iter().filter_map(|row| whole_numbers(row)).any(|numbers| is_like(&numbers))
        };

        let has_years = are_years(&names) && none_below(are_years);
        let counts_up = are_consecutive(&names) && none_below(are_consecutive);
        let counts_from_zero = names[0] == 0 && are_consecutive(&names);
        let heads_index = first.cell(0).is_empty() && below[0].cell(0) == "0";
        let heads_fractions = below.iter().all(|row| {
            let is_fraction = |&column: &usize| row.cell(column).contains(['.', ',']);
            columns.iter().all(|column| is_fraction(column) || row.cell(*column).is_empty())
        });
        let has_word = first.count(Content::Word) > 0;

        if has_years && names.len() >= 2 {
            return Some(Self::Years);
        }
        if counts_from_zero && (heads_index || (heads_fractions && names.len() >= 3)) {
            return Some(Self::Counted);
        }
        let is_odd = (has_years && has_word)
            || (heads_fractions && (counts_from_zero || below.len() >= 3))
            || (counts_up && names.len() >= 3 && (counts_from_zero || has_word));
        is_odd.then_some(Self::Slight)
    }
}

fn is_numeric(rows: &[&SampledRow], column: usize) -> bool {
    let contents = || rows.iter().map(|row| row.content(column));
    contents().any(|content| content == Content::Number)
        && contents().all(|content| matches!(content, Content::Number | Content::Missing))
}

fn are_years(numbers: &[i64]) -> bool {
    numbers.iter().all(|number| YEARS.contains(number))
        && numbers.windows(2).all(|pair| (1..=10).contains(&pair[0].abs_diff(pair[1])))
}

fn are_consecutive(numbers: &[i64]) -> bool {
    numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
}
