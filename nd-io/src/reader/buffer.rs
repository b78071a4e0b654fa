//! The bytes that a reader has taken from its input, but not yet passed on.

use nd_core::Result;

/// A queue of bytes. Its storage never shrinks, so that it is zeroed once and not for each read.
#[derive(Default)]
pub(super) struct Buffer {
    storage: Vec<u8>,
    start: usize,
    end: usize,
}

impl Buffer {
    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.storage[self.start..self.end]
    }

    /// Drops the first `len` unread bytes.
    #[inline]
    pub fn consume(&mut self, len: usize) {
        self.start += len;
    }

    pub fn clear(&mut self) {
        self.start = self.end;
    }

    /// Has `read` append up to `room` bytes, and says how many it did.
    pub fn append(
        &mut self,
        room: usize,
        read: impl FnOnce(&mut [u8]) -> Result<usize>,
    ) -> Result<usize> {
        self.make_room(room);
        let appended = read(&mut self.storage[self.end..self.end + room])?;
        self.end += appended;
        Ok(appended)
    }

    /// Moves the unread bytes to the front, with at least `room` bytes after them.
    fn make_room(&mut self, room: usize) {
        let kept = self.unread().len();
        if kept + room <= self.storage.len() {
            self.storage.copy_within(self.start..self.end, 0);
        } else {
            // Unoptimized, `resize` zeroes byte by byte, which would dominate the tests.
            let mut larger = vec![0; (kept + room).max(2 * self.storage.len())];
            larger[..kept].copy_from_slice(self.unread());
            self.storage = larger;
        }
        self.start = 0;
        self.end = kept;
    }
}
