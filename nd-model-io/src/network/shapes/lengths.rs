//! Finding, by trial, the lengths that later layers leave to the sides of an input.

use std::ops::RangeInclusive;

/// The longest side that is tried. A side that fits at this length is taken to be free.
const LONGEST_TRIED: usize = 1025;
/// How far past twice the longest length that fits the search goes on, for one beyond a gap.
const MARGIN: usize = 64;

/// The lengths that fit for each of `count` sides, unless one is free or the lengths have gaps.
///
/// `fits` gets a length for each side, where `None` stands for any that suits.
pub fn fitting_lengths(
    count: usize,
    fits: impl Fn(&[Option<usize>]) -> bool,
) -> Option<Vec<RangeInclusive<usize>>> {
    let alone = |side: usize| {
        bounded_range(|length| {
            let mut sides = vec![None; count];
            sides[side] = Some(length);
            fits(&sides)
        })
    };
    if let Some(ranges) = (0..count).map(alone).collect() {
        return Some(ranges);
    }

    // Old files fix only the number of cells, so the best that can be said is which square fits.
    let together = bounded_range(|length| fits(&vec![Some(length); count]))?;
    Some(vec![together; count])
}

/// The lengths that fit, if they are one run that ends.
fn bounded_range(fits: impl Fn(usize) -> bool) -> Option<RangeInclusive<usize>> {
    if fits(LONGEST_TRIED) {
        return None;
    }
    let first = (1..LONGEST_TRIED).find(|&length| fits(length))?;
    let last = (first..LONGEST_TRIED).take_while(|&length| fits(length)).last()?;

    let has_gap = (last + 1..LONGEST_TRIED.min(2 * last + MARGIN)).any(fits);
    (!has_gap).then_some(first..=last)
}

#[cfg(test)]
mod tests {
    use super::bounded_range;

    #[test]
    fn only_one_run_that_ends_is_a_range() {
        assert_eq!(bounded_range(|length| length / 4 == 7), Some(28..=31));
        assert_eq!(bounded_range(|length| length > 4), None);
        assert_eq!(bounded_range(|length| length % 48 == 0), None);
    }
}
