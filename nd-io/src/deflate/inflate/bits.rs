//! The bits of a piece of the stream, the lowest of each byte first.

/// Zeros follow the bytes, so a caller decodes first and then asks whether it has gone too far.
#[derive(Clone, Copy)]
pub(super) struct Bits<'b> {
    bytes: &'b [u8],
    /// The first byte that is not counted in `held`.
    position: usize,
    /// The next bits.
    pub word: u64,
    /// How many of those are sure to be there.
    held: u32,
}

impl<'b> Bits<'b> {
    /// How many bits are held after a refill, at least.
    const REFILLED: u32 = 56;

    /// Starts after `skipped` bits of the first byte.
    pub fn new(bytes: &'b [u8], skipped: usize) -> Self {
        let mut bits = Self { bytes, position: 0, word: 0, held: 0 };
        bits.seek(skipped);
        bits
    }

    #[inline]
    pub fn seek(&mut self, offset: usize) {
        *self = Self { bytes: self.bytes, position: offset / 8, word: 0, held: 0 };
        self.take((offset % 8) as u32);
    }

    /// Does nothing near the end of the bytes, and says so.
    #[inline]
    pub fn try_refill(&mut self) -> bool {
        let next = self.bytes.get(self.position..).and_then(<[u8]>::first_chunk);
        if let Some(&next) = next {
            self.append(next);
        }
        next.is_some()
    }

    #[inline]
    pub fn refill(&mut self) {
        if !self.try_refill() {
            let rest = self.bytes.get(self.position..).unwrap_or_default();
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            self.append(padded);
        }
    }

    /// Counts only whole bytes. A part of another may come along, and is laid over itself next time.
    #[inline]
    fn append(&mut self, next: [u8; 8]) {
        self.word |= u64::from_le_bytes(next) << self.held;
        self.position += (63 - self.held as usize) / 8;
        self.held |= Self::REFILLED;
    }

    /// Drops bits that are held.
    #[inline]
    pub fn skip(&mut self, count: u32) {
        self.word >>= count;
        self.held -= count;
    }

    #[inline]
    pub fn take(&mut self, count: u32) -> usize {
        self.refill();
        let value = self.word & ((1 << count) - 1);
        self.skip(count);
        value as usize
    }

    pub fn skip_to_byte(&mut self) {
        self.skip(self.held % 8);
    }

    /// How many bits have been read, with the skipped ones.
    pub fn offset(&self) -> usize {
        8 * self.position - self.held as usize
    }

    pub fn is_past_end(&self) -> bool {
        self.offset() > 8 * self.bytes.len()
    }
}
