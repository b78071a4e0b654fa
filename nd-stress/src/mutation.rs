//! Seeded damage of the kinds that find faults in parsers.

use std::ops::Range;

/// Sizes on the edges of the integer types, and some that are merely vast.
const EDGES: [i64; 14] = [
    0,
    1,
    2,
    -1,
    33,
    255,
    65_536,
    1 << 24,
    1 << 30,
    (1 << 31) - 1,
    -(1 << 31),
    1 << 32,
    1 << 40,
    i64::MAX,
];

/// An endless run of damaged copies that depends only on the seed.
pub struct Mutator(Box<dyn Iterator<Item = f64>>);

impl Mutator {
    /// Starts a run.
    pub fn new(seed: u64) -> Self {
        Self(Box::new(nd_testkit::noise(seed)))
    }

    /// One of the seeds, with one to three faults.
    pub fn damage(&mut self, seeds: &[Vec<u8>]) -> Vec<u8> {
        let mut bytes = seeds[self.below(seeds.len())].clone();
        let further_faults = self.below(4) * self.below(4) / 4;
        for _ in 0..=further_faults {
            self.alter(&mut bytes);
        }
        bytes
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.0.next().unwrap() * bound as f64) as usize
    }

    fn alter(&mut self, bytes: &mut Vec<u8>) {
        let len = bytes.len();
        let edge = EDGES[self.below(EDGES.len())];
        // Headers come first.
        let reach = if self.below(3) == 0 { len.min(160) } else { len };
        let at = self.below(reach);
        let span = |width: usize| at..len.min(at + width);

        let (replaced, new) = match self.below(10) {
            // Cut off the rest.
            0 => (at..len, Vec::new()),
            // Change a byte, or one bit of it.
            1 => (span(1), vec![self.below(256) as u8]),
            2 => (span(1), bytes[span(1)].iter().map(|byte| byte ^ (1 << self.below(8))).collect()),
            // Overwrite what may be a size.
            3 => (span(4), (edge as i32).to_be_bytes().into()),
            4 => (span(4), (edge as i32).to_le_bytes().into()),
            5 => (span(8), edge.to_be_bytes().into()),
            // Leave out a run, or repeat one.
            6 => (span(self.below(40)), Vec::new()),
            7 => (span(0), bytes[span(self.below(200))].to_vec()),
            _ => (next_number(bytes, at), edge.to_string().into()),
        };
        bytes.splice(replaced, new);
    }
}

/// The first run of digits from `at` on; empty and at the end if there is none.
fn next_number(bytes: &[u8], at: usize) -> Range<usize> {
    let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
    let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    start..start + digits
}

impl std::fmt::Debug for Mutator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mutator").finish_non_exhaustive()
    }
}
