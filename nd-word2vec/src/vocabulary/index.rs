//! Finding a row by the hash of its word, in five bytes for each row.
//!
//! A general hash table rounds its size up to a power of two, and would take up to eleven.

use nd_core::internal::zeroed_vec;
use nd_core::{Code, Error, Result};

const EMPTY: u32 = 0;

/// A slot has its row plus 1 in the low bits, and in the others a part of the hash, which spares
/// nearly every look at a wrong word. A row that finds its slot taken gets the next free one.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    slots: Vec<u32>,
    row_mask: u32,
    capacity: usize,
}

impl Index {
    pub fn with_capacity(capacity: usize) -> Result<Self> {
        let Ok(rows) = u32::try_from(capacity) else {
            return Err(Error::new(Code::Unsupported, "there are more than 2^32 words"));
        };
        let row_mask = u32::MAX.unbounded_shr(rows.leading_zeros());
        Ok(Self { slots: zeroed_vec(capacity + capacity / 4 + 1)?, row_mask, capacity })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The row of this hash that `is_wanted`, or else the free slot where it belongs.
    pub fn find(&self, hash: u64, is_wanted: impl Fn(usize) -> bool) -> Result<usize, usize> {
        let mut position = self.home(hash);
        while let Some(&slot) = self.slots.get(position).filter(|&&slot| slot != EMPTY) {
            let row = (slot & self.row_mask) as usize - 1;
            if slot & !self.row_mask == self.tag(hash) && is_wanted(row) {
                return Ok(row);
            }
            position = if position + 1 == self.slots.len() { 0 } else { position + 1 };
        }
        Err(position)
    }

    /// The slot is one that [`find`](Self::find) gave, and the row is below the capacity.
    pub fn set(&mut self, free_slot: usize, hash: u64, row: usize) {
        self.slots[free_slot] = self.tag(hash) | (row as u32 + 1);
    }

    /// Brings the slots of some hashes into the cache. In one loop, the processor waits for all at once.
    pub fn fetch(&self, hashes: &[u64]) {
        let slots = hashes.iter().filter_map(|&hash| self.slots.get(self.home(hash)));
        std::hint::black_box(slots.copied().max());
    }

    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    fn tag(&self, hash: u64) -> u32 {
        hash as u32 & !self.row_mask
    }
}
