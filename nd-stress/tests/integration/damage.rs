//! Damaged copies of the fixtures, through everything that the libraries do with a file.

use std::ops::Range;
use std::panic::catch_unwind;

use nd_io::parallel;
use nd_stress::{Mutator, TARGETS, Target};

/// How many copies of each family every run of the tests tries.
const FIRST_COPIES: usize = 25;
/// How many CI tries.
const ALL_COPIES: usize = 150;

/// The name of each of these copies that causes a panic.
fn panics(target: Target, copies: Range<usize>) -> Vec<String> {
    let seeds = target.seeds();
    let mut mutator = Mutator::new(1);

    let mut panics = Vec::new();
    for copy in 0..copies.end {
        let input = mutator.damage(&seeds);
        if copies.contains(&copy) && catch_unwind(|| target.exercise(&input)).is_err() {
            panics.push(format!("{} {copy}", target.name));
        }
    }
    panics
}

fn assert_no_panic(copies: Range<usize>) {
    let try_copies = |target| Ok(panics(target, copies.clone()));
    let panics = parallel::map(TARGETS.into(), u64::MAX, try_copies).unwrap().concat();
    assert!(panics.is_empty(), "{panics:?}");
}

#[test]
fn no_damaged_copy_of_any_format_causes_a_panic() {
    assert_no_panic(0..FIRST_COPIES);
}

#[test]
#[ignore = "too slow for every run of the tests; CI runs it"]
fn no_further_damaged_copy_causes_a_panic() {
    assert_no_panic(FIRST_COPIES..ALL_COPIES);
}
