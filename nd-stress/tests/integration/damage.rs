//! Damaged copies of the fixtures, through everything that the libraries do with a file.

use std::panic::catch_unwind;

use nd_io::parallel;
use nd_stress::{Mutator, TARGETS, Target};

/// How many copies of each family of formats are tried.
const COPIES: usize = 150;

/// The name of each copy that causes a panic.
fn panics(target: Target) -> Vec<String> {
    let seeds = target.seeds();
    let mut mutator = Mutator::new(1);

    let mut panics = Vec::new();
    for copy in 0..COPIES {
        let input = mutator.damage(&seeds);
        if catch_unwind(|| target.exercise(&input)).is_err() {
            panics.push(format!("{} {copy}", target.name));
        }
    }
    panics
}

#[test]
fn no_damaged_copy_of_any_format_causes_a_panic() {
    let by_target = parallel::map(TARGETS.into(), u64::MAX, |target| Ok(panics(target))).unwrap();
    assert_eq!(by_target.concat(), [""; 0]);
}
