use nd_core::internal::{SliceMut, counted};
use nd_core::{Code, DType, Error, Result};

use crate::{Endian, Reader, parallel};

/// Bytes that are read and then swapped while they are still in the cache.
const STEP: usize = 256 << 10;
/// Bytes that one thread reads in one go: whole huge pages, so that threads do not share faults.
const SHARE: usize = 8 << 20;

/// A run of fixed-size values that lies next in a [`Reader`], and how much of it is unread.
#[derive(Clone, Copy, Debug)]
pub struct RawValues {
    endian: Endian,
    bytes_left: u64,
}

impl RawValues {
    /// A run with nothing left in it.
    pub const NONE: Self = Self { endian: Endian::Big, bytes_left: 0 };

    /// Announces `count` values, and fails at once if the reader cannot hold them.
    pub fn begin(reader: &Reader<'_>, dtype: DType, count: usize, endian: Endian) -> Result<Self> {
        let bytes_left = (count as u64).saturating_mul(dtype.size() as u64);
        reader.require(bytes_left, format_args!("{} of {dtype}", counted(count, "value")))?;
        Ok(Self { endian, bytes_left })
    }

    /// Reads the next `out.len()` values.
    pub fn fill(&mut self, reader: &mut Reader<'_>, out: SliceMut<'_>) -> Result<()> {
        let size = out.dtype().size();
        let wanted = (out.len() * size) as u64;
        self.bytes_left = (self.bytes_left.checked_sub(wanted)).ok_or_else(|| {
            reader.error(Code::Shape, "the array has fewer values than were asked for")
        })?;
        match out.into_bytes() {
            Ok(bytes) => fill_numbers(reader, bytes, size, self.endian),
            Err(bools) => fill_bools(reader, bools),
        }
    }

    /// Reads the next `len` bytes of the run as they are.
    pub fn take_bytes(&mut self, reader: &mut Reader<'_>, len: u64) -> Result<Vec<u8>> {
        self.bytes_left = self.bytes_left.saturating_sub(len);
        reader.bytes(len, "the values")
    }

    /// Passes over the values that were not read.
    pub fn skip_rest(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        reader.skip(std::mem::take(&mut self.bytes_left), "the values")
    }
}

fn fill_numbers(
    reader: &mut Reader<'_>,
    bytes: &mut [u8],
    size: usize,
    endian: Endian,
) -> Result<()> {
    let len = bytes.len() as u64;
    if bytes.len() > SHARE
        && let Some(blob) = reader.take_section(len)
    {
        let shares = bytes.chunks_mut(SHARE).zip((0..).step_by(SHARE)).collect();
        parallel::map(shares, len, |(share, start): (&mut [u8], u64)| {
            share.chunks_mut(STEP).zip((start..).step_by(STEP)).try_for_each(|(step, offset)| {
                blob.read_exact_at(step, offset).map(|()| endian.convert(step, size))
            })
        })?;
        return Ok(());
    }
    bytes
        .chunks_mut(STEP)
        .try_for_each(|step| reader.fill(step, "the values").map(|()| endian.convert(step, size)))
}

fn fill_bools(reader: &mut Reader<'_>, bools: &mut [bool]) -> Result<()> {
    let mut bytes = vec![0; bools.len().min(STEP)];
    for step in bools.chunks_mut(STEP) {
        let (start, bytes) = (reader.offset(), &mut bytes[..step.len()]);
        reader.fill(bytes, "the values")?;
        if let Some(bad) = bytes.iter().position(|&byte| byte > 1) {
            let error = Error::new(
                Code::Value,
                format!("a bool must be 0 or 1, but this one is {}", bytes[bad]),
            );
            return Err(error.at(&reader.origin().at_offset(start + bad as u64)));
        }
        step.iter_mut().zip(bytes).for_each(|(value, byte)| *value = *byte == 1);
    }
    Ok(())
}
