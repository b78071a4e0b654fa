//! Decompressing a payload as a stream of values.

use byteorder::LE;
use nd_core::internal::{Buffer, CHUNK_LEN, Slice, SliceMut, cast_slice, zeroed_vec};
use nd_core::{Code, DType, Error, Limit, Result};
use nd_io::{Blob, Endian, RawValues, Reader};

use super::{Codec, Descriptor, float8};
use crate::element_types::ElementType;
use crate::nd4j::buffer::{BufferHeader, non_negative};

#[derive(Debug)]
pub(crate) struct Decoder<'a> {
    payload: Blob<'a>,
    reader: Reader<'a>,
    method: Method,
    dtype: DType,
    count: usize,
    position: usize,
}

#[derive(Debug)]
enum Method {
    /// The values themselves.
    Exact(RawValues),
    /// Each value in a narrower type.
    Narrow { values: RawValues, stored: DType },
    /// Each value as a byte that is an 8-bit float.
    Float8(RawValues),
    /// Signed positions from 1, sorted so that the next is last, each of which adds `size`.
    Sparse { positions: Vec<i32>, size: f32 },
}

impl<'a> Decoder<'a> {
    /// Takes the payload out of `outer`, and reads no more of it than its own header.
    pub fn open(outer: &mut Reader<'a>, descriptor: &Descriptor) -> Result<Self> {
        let codec = descriptor.codec;
        // NOOP leaves its compressed size at 0.
        let len = match codec {
            Codec::Noop => descriptor.original_bytes,
            _ => descriptor.compressed_bytes,
        };
        let payload = outer.split_off(len as u64, "the compressed values")?;
        if codec == Codec::Gzip {
            return Self::of_gzip(payload);
        }
        if codec == Codec::Noop {
            outer.warn(Code::Compatibility, "DL4J writes NOOP buffers but loads them as garbage");
        }

        let dtype = original_type(descriptor)?;
        let count = descriptor.elements;
        let mut reader = payload.reader();
        let method = if codec == Codec::Threshold {
            read_sparse(&mut reader, count)?
        } else {
            let stored = codec.narrow_type().unwrap_or(dtype);
            let values = RawValues::begin(&reader, stored, count, Endian::Little)?;
            match codec {
                Codec::Noop => Method::Exact(values),
                Codec::Float8 => Method::Float8(values),
                _ => Method::Narrow { values, stored },
            }
        };
        Ok(Self { payload, reader, method, dtype, count, position: 0 })
    }

    /// A gzip payload is a whole buffer, with a header of its own.
    fn of_gzip(payload: Blob<'a>) -> Result<Self> {
        let mut reader = payload.reader().gunzip();
        let BufferHeader { count, type_name, .. } = BufferHeader::read(&mut reader)?;
        let dtype = ElementType::named(&type_name)?.dtype;
        let size = byte_size(dtype, count);
        reader.cx().limits().check(Limit::Expanded, size, "the size of the unpacked data")?;

        let method = Method::Exact(RawValues::begin(&reader, dtype, count, Endian::Big)?);
        Ok(Self { payload, reader, method, dtype, count, position: 0 })
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The bytes that a payload which stores no zeros stands for.
    pub fn sparse_size(&self) -> u64 {
        if matches!(self.method, Method::Sparse { .. }) {
            byte_size(self.dtype, self.count)
        } else {
            0
        }
    }

    /// The compressed bytes.
    pub fn payload(&self) -> Result<Vec<u8>> {
        self.payload.reader().up_to(u64::MAX)
    }

    pub fn fill(&mut self, mut out: SliceMut<'_>) -> Result<()> {
        let len = out.len();
        for start in (0..len).step_by(CHUNK_LEN) {
            self.fill_chunk(out.range(start..len.min(start + CHUNK_LEN)))?;
        }
        if self.position == self.count {
            // Only the end of a gzip stream holds its checksum.
            self.reader.pass(u64::MAX, |_| Ok(()))?;
        }
        Ok(())
    }

    fn fill_chunk(&mut self, out: SliceMut<'_>) -> Result<()> {
        let len = out.len();
        let start = self.position;
        let end = start + len;
        self.position = end;

        match &mut self.method {
            Method::Exact(values) => values.fill(&mut self.reader, out)?,
            Method::Narrow { values, stored } => {
                let mut narrow = Buffer::zeros(*stored, len)?;
                values.fill(&mut self.reader, narrow.as_slice_mut())?;
                cast_slice(narrow.as_slice(), out);
            }
            Method::Float8(values) => {
                let mut bytes = vec![0_u8; len];
                values.fill(&mut self.reader, SliceMut::new(&mut bytes))?;
                let floats: Vec<f64> = bytes.into_iter().map(float8::decode).collect();
                cast_slice(Slice::new(&floats), out);
            }
            Method::Sparse { positions, size } => {
                let mut dense = vec![0.0; len];
                while let Some(position) =
                    positions.pop_if(|next| next.unsigned_abs() as usize <= end)
                {
                    let index = position.unsigned_abs() as usize - 1;
                    dense[index - start] += f64::from(position.signum()) * f64::from(*size);
                }
                cast_slice(Slice::new(&dense), out);
            }
        }
        Ok(())
    }
}

fn byte_size(dtype: DType, count: usize) -> u64 {
    (count as u64).saturating_mul(dtype.size() as u64)
}

/// Before 1.0.0-beta4, only the size of an element hints at its type.
fn original_type(descriptor: &Descriptor) -> Result<DType> {
    if let Some(dtype) = descriptor.dtype {
        return Ok(dtype);
    }

    let Descriptor { original_bytes, elements, .. } = *descriptor;
    let fits = |&dtype: &DType| byte_size(dtype, elements) == original_bytes as u64;
    [DType::F32, DType::F64, DType::F16].into_iter().find(fits).ok_or_else(|| {
        let message = format!("{original_bytes} bytes cannot have been {elements} floats");
        Error::new(Code::Structure, message)
    })
}

fn read_sparse(reader: &mut Reader<'_>, count: usize) -> Result<Method> {
    const WHAT: &str = "the THRESHOLD payload";
    let entries = non_negative(reader.i32::<LE>(WHAT)?.into(), "the number of THRESHOLD entries")?;
    reader.skip(4, WHAT)?;
    let size = f32::from_bits(reader.u32::<LE>(WHAT)?);
    reader.skip(4, WHAT)?;

    let mut values = RawValues::begin(reader, DType::I32, entries, Endian::Little)?;
    let mut positions = zeroed_vec::<i32>(entries)?;
    values.fill(reader, SliceMut::new(&mut positions))?;

    for position in &positions {
        if !(1..=count).contains(&(position.unsigned_abs() as usize)) {
            let message =
                format!("the THRESHOLD entry {position} lies outside the {count} elements");
            return Err(Error::new(Code::Value, message));
        }
    }
    positions.sort_unstable_by_key(|position| std::cmp::Reverse(position.unsigned_abs()));
    Ok(Method::Sparse { positions, size })
}
