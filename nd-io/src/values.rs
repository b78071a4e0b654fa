//! Runs of fixed-size values, read in bulk and in either byte order.

use nd_core::internal::{SliceMut, counted};
use nd_core::{Code, DType, Error, Result};

use crate::{Blob, Endian, Reader, parallel};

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
        self.bytes_left = self.bytes_left.checked_sub(wanted).ok_or_else(|| {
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
    if bytes.len() > SHARE
        && let Some(blob) = reader.take_section(bytes.len() as u64)
    {
        return fill_in_shares(&blob, bytes, size, endian);
    }

    for step in bytes.chunks_mut(STEP) {
        reader.fill(step, "the values")?;
        endian.convert(step, size);
    }
    Ok(())
}

/// Has each thread read shares of its own.
fn fill_in_shares(blob: &Blob<'_>, bytes: &mut [u8], size: usize, endian: Endian) -> Result<()> {
    let len = bytes.len() as u64;
    let shares = bytes.chunks_mut(SHARE).enumerate().collect();
    parallel::map(shares, len, |(index, share): (usize, &mut [u8])| {
        let mut offset = (index * SHARE) as u64;
        for step in share.chunks_mut(STEP) {
            blob.read_exact_at(step, offset)?;
            endian.convert(step, size);
            offset += step.len() as u64;
        }
        Ok(())
    })?;
    Ok(())
}

fn fill_bools(reader: &mut Reader<'_>, bools: &mut [bool]) -> Result<()> {
    let mut scratch = vec![0; bools.len().min(STEP)];
    for step in bools.chunks_mut(STEP) {
        let start = reader.offset();
        let bytes = &mut scratch[..step.len()];
        reader.fill(bytes, "the values")?;

        if let Some(bad) = bytes.iter().position(|&byte| byte > 1) {
            let message = format!("a bool must be 0 or 1, but this one is {}", bytes[bad]);
            let place = reader.origin().at_offset(start + bad as u64);
            return Err(Error::new(Code::Value, message).at(&place));
        }
        for (value, byte) in step.iter_mut().zip(bytes) {
            *value = *byte == 1;
        }
    }
    Ok(())
}
