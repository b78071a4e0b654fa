use std::panic::catch_unwind;

use nd_stress::{Mutator, TARGETS};

const ROUNDS: usize = 150;

#[test]
fn no_damaged_copy_of_any_format_causes_a_panic() {
    let panicked = std::thread::scope(|scope| {
        let runs = TARGETS.map(|target| {
            scope.spawn(move || {
                let (seeds, mut mutator) = (target.seeds(), Mutator::new(1));
                let inputs = (0..ROUNDS).map(|round| (round, mutator.damage(&seeds)));
                let failed =
                    inputs.filter(|(_, input)| catch_unwind(|| target.exercise(input)).is_err());
                failed.map(|(round, _)| format!("{} {round}", target.name)).collect::<Vec<_>>()
            })
        });
        runs.into_iter().flat_map(|run| run.join().unwrap()).collect::<Vec<_>>()
    });
    assert!(panicked.is_empty(), "{panicked:?}");
}
