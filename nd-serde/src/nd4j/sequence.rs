//! A file of several records, one after another.

use nd_core::Result;
use nd_io::{Reader, Source, TensorInfo};

use super::header::{MAGIC_LEN, has_magic, is_cut_magic};
use super::parser::{Records, forward_to};
use crate::codec::ARRAY;

/// Records that follow one another to the end of the input, as `array_0`, `array_1` and so on.
#[derive(Debug)]
pub struct Sequence<'a> {
    records: Records<'a>,
    count: usize,
}

impl<'a> Sequence<'a> {
    /// Starts before the first record.
    pub fn new(reader: Reader<'a>) -> Self {
        Self { records: Records::new(reader), count: 0 }
    }
}

impl Source for Sequence<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        // Whatever is no record is left for `finish` to report as trailing bytes.
        let head = self.records.between()?.peek(MAGIC_LEN)?;
        if self.count > 0 && !has_magic(head) && !is_cut_magic(head) {
            return Ok(None);
        }

        let name = format!("{ARRAY}_{}", self.count);
        self.count += 1;
        self.records.begin(&name).map(Some)
    }

    forward_to!(records);
}
