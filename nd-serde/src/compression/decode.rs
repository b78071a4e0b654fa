//! Decompressing a payload as a stream of values.

use byteorder::LE;
use nd_core::internal::{Buffer, CHUNK_LEN, Slice, SliceMut, cast_slice};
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
    Narrow { values: RawValues, stored: DType, is_float8: bool },
    /// Signed positions from 1, sorted so that the next is last, each of which adds `size`.
    Sparse { positions: Vec<i32>, size: f32 },
}

impl<'a> Decoder<'a> {
    /// Takes the payload out of `outer`, and reads no more of it than its own header.
    pub fn open(outer: &mut Reader<'a>, descriptor: &Descriptor) -> Result<Self> {
        let codec = descriptor.codec;
        // NOOP leaves its compressed size at 0.
        let len = if codec == Codec::Noop {
            descriptor.original_bytes
        } else {
            descriptor.compressed_bytes
        };
        let payload = outer.split_off(len as u64, "the compressed values")?;
        if codec == Codec::Noop {
            outer.warn(Code::Compatibility, "DL4J writes NOOP buffers but loads them as garbage");
        }
        let (mut reader, mut count) = (payload.reader(), descriptor.elements);
        let (dtype, method);
        if codec == Codec::Gzip {
            reader = reader.gunzip();
            let buffer = BufferHeader::read(&mut reader)?;
            (dtype, count) = (ElementType::named(&buffer.type_name)?.dtype, buffer.count);
            reader.cx().limits().check(
                Limit::Expanded,
                byte_size(dtype, count),
                "the size of the unpacked data",
            )?;
            method = Method::Exact(RawValues::begin(&reader, dtype, count, Endian::Big)?);
        } else {
            dtype = original_type(descriptor)?;
            method = match codec.narrow_type() {
                Some(stored) => {
                    let values = RawValues::begin(&reader, stored, count, Endian::Little)?;
                    Method::Narrow { values, stored, is_float8: codec == Codec::Float8 }
                }
                None if codec == Codec::Threshold => read_sparse(&mut reader, count)?,
                None => Method::Exact(RawValues::begin(&reader, dtype, count, Endian::Little)?),
            };
        }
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
        let (start, len) = (self.position, out.len());
        self.position += len;
        match &mut self.method {
            Method::Exact(values) => return values.fill(&mut self.reader, out),
            Method::Narrow { values, stored, is_float8 } => {
                let mut narrow = Buffer::zeros(*stored, len)?;
                values.fill(&mut self.reader, narrow.as_slice_mut())?;
                if *is_float8 {
                    narrow = Buffer::new(
                        narrow
                            .as_slice()
                            .as_bytes()
                            .iter()
                            .map(|&bits| float8::decode(bits))
                            .collect(),
                    );
                }
                cast_slice(narrow.as_slice(), out);
            }
            Method::Sparse { positions, size } => {
                let mut dense = vec![0.0; len];
                while let Some(position) =
                    positions.pop_if(|next| next.unsigned_abs() as usize <= start + len)
                {
                    dense[position.unsigned_abs() as usize - 1 - start] +=
                        f64::from(position.signum()) * f64::from(*size);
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
    let Descriptor { original_bytes, elements, .. } = *descriptor;
    let by_size = || {
        [DType::F32, DType::F64, DType::F16]
            .into_iter()
            .find(|&dtype| byte_size(dtype, elements) == original_bytes as u64)
    };
    descriptor.dtype.or_else(by_size).ok_or_else(|| {
        Error::new(
            Code::Structure,
            format!("{original_bytes} bytes cannot have been {elements} floats"),
        )
    })
}

fn read_sparse(reader: &mut Reader<'_>, count: usize) -> Result<Method> {
    const WHAT: &str = "the THRESHOLD payload";
    let entries = non_negative(reader.i32::<LE>(WHAT)?.into(), "the number of THRESHOLD entries")?;
    reader.skip(4, WHAT)?;
    let size = f32::from_bits(reader.u32::<LE>(WHAT)?);
    reader.skip(4, WHAT)?;
    let mut values = RawValues::begin(reader, DType::I32, entries, Endian::Little)?;
    let mut positions = nd_core::internal::zeroed_vec::<i32>(entries)?;
    values.fill(reader, SliceMut::new(&mut positions))?;
    if let Some(outside) =
        positions.iter().find(|position| !(1..=count).contains(&(position.unsigned_abs() as usize)))
    {
        return Err(Error::new(
            Code::Value,
            format!("the THRESHOLD entry {outside} lies outside the {count} elements"),
        ));
    }
    positions.sort_unstable_by_key(|position| std::cmp::Reverse(position.unsigned_abs()));
    Ok(Method::Sparse { positions, size })
}
