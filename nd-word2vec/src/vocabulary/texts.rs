//! Many short texts, end to end, at little more than a byte each beside their own.

use nd_core::Result;
use nd_core::internal::reserve;

/// Follows each text. UTF-8 has no such byte.
const END: u8 = 0xFF;
/// The start of one text in so many is kept, and the others are counted from it.
const GROUP: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Texts {
    bytes: Vec<u8>,
    group_starts: Vec<usize>,
    len: usize,
}

impl Texts {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, text: &str) -> Result<()> {
        reserve(&mut self.bytes, text.len() + 1)?;
        if self.len.is_multiple_of(GROUP) {
            reserve(&mut self.group_starts, 1)?;
            self.group_starts.push(self.bytes.len());
        }
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.push(END);
        self.len += 1;
        Ok(())
    }

    /// The bytes of each text from this row on.
    pub fn bytes_from(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        let group = row / GROUP;
        let start = self.group_starts.get(group).copied().unwrap_or(self.bytes.len());
        let texts = self.bytes[start..].split(|&byte| byte == END);
        texts.take(self.len.saturating_sub(group * GROUP)).skip(row % GROUP)
    }

    pub fn bytes_of(&self, row: usize) -> &[u8] {
        self.bytes_from(row).next().unwrap_or_default()
    }
}
