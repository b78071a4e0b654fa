//! Which checkpoints outlive a save.

/// Which checkpoints to keep when another is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retention {
    last: usize,
    every: Option<u32>,
}

impl Retention {
    /// Keeps them all.
    pub const ALL: Self = Self { last: usize::MAX, every: None };

    /// Keeps the newest `count`, and at least the one just saved.
    pub fn last(count: usize) -> Self {
        Self { last: count.max(1), every: None }
    }

    /// Also keeps every `n`th, as DL4J's `keepLastAndEvery` does: the numbers `n - 1`, `2n - 1` and so on.
    #[must_use]
    pub fn and_every(self, n: u32) -> Self {
        Self { every: Some(n), ..self }
    }

    /// `age` is how many newer checkpoints there are.
    pub(super) fn keeps(self, number: u32, age: usize) -> bool {
        let ordinal = u64::from(number) + 1;
        let is_milestone = |every| number > 0 && ordinal.is_multiple_of(u64::from(every));
        age < self.last || self.every.is_some_and(is_milestone)
    }
}
