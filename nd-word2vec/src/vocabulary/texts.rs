//! Many short texts, end to end, at little more than a byte each beside their own.

use std::iter;

use nd_core::Result;
use nd_core::internal::reserve;

/// Each text follows its length in one byte. This one says that a `usize` comes next instead.
const LONG: u8 = u8::MAX;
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
        reserve(&mut self.bytes, 1 + size_of::<usize>() + text.len())?;
        if self.len.is_multiple_of(GROUP) {
            reserve(&mut self.group_starts, 1)?;
            self.group_starts.push(self.bytes.len());
        }
        match u8::try_from(text.len()) {
            Ok(len) if len < LONG => self.bytes.push(len),
            _ => {
                self.bytes.push(LONG);
                self.bytes.extend(text.len().to_ne_bytes());
            }
        }
        self.bytes.extend_from_slice(text.as_bytes());
        self.len += 1;
        Ok(())
    }

    /// The bytes of each text from this row on.
    pub fn bytes_from(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        let group = row / GROUP;
        let start = self.group_starts.get(group).copied().unwrap_or(self.bytes.len());
        let mut rest = &self.bytes[start..];
        iter::from_fn(move || take_text(&mut rest)).skip(row % GROUP)
    }

    pub fn bytes_of(&self, row: usize) -> &[u8] {
        self.bytes_from(row).next().unwrap_or_default()
    }
}

fn take_text<'t>(rest: &mut &'t [u8]) -> Option<&'t [u8]> {
    let len = match *rest.split_off_first()? {
        LONG => usize::from_ne_bytes(rest.split_off(..size_of::<usize>())?.try_into().ok()?),
        short => short.into(),
    };
    rest.split_off(..len)
}
