//! Compressing a tensor into a payload.

use nd_core::internal::{Buffer, Slice, cast_slice, counted};
use nd_core::{Code, Error, Release, Result};
use nd_io::{Endian, Tensor, WriteContext, Writer};

use super::{Compression, Descriptor, float8};
use crate::nd4j::buffer::narrow;
use crate::nd4j::encode::write_buffer;
use crate::target::Target;

pub(crate) fn compress(
    tensor: Tensor<'_>,
    target: &Target,
    compression: Compression,
    cx: &WriteContext,
) -> Result<(Descriptor, Vec<u8>)> {
    let (codec, release, dtype, elements) =
        (compression.codec(), target.release, tensor.dtype(), tensor.len());
    let refuse = |why: String| {
        Err(Error::new(Code::Unsupported, format!("cannot write {}: {why}", codec.name())))
    };
    if !codec.read_by().contains(release) {
        return refuse(format!(
            "DL4J {release} does not read it; name one of {} with --release",
            codec.read_by()
        ));
    }
    if tensor.is_empty() {
        return refuse("DL4J cannot decompress an empty array".into());
    }
    let mut payload = Vec::new();
    if compression == Compression::Gzip {
        Writer::onto(&mut payload, cx, |out| out.gzip(|out| write_buffer(out, tensor, target)))?;
    } else if dtype.is_float() {
        let name = tensor.name().to_owned();
        let changed =
            Writer::onto(&mut payload, cx, |out| write_lossy(out, tensor, target, compression))?;
        if changed > 0 {
            let message = format!("{name}: {} changed {}", codec.name(), counted(changed, "value"));
            cx.findings().caution(Code::Lossy, message);
        }
    } else {
        return refuse(format!("it takes floats, not {dtype}"));
    }
    let (compressed_bytes, original_bytes) = (payload.len(), elements * dtype.size());
    let dtype = (release >= Release::Beta4).then_some(dtype);
    Ok((Descriptor { codec, compressed_bytes, original_bytes, elements, dtype }, payload))
}

/// Returns how many values will not come back as they were.
fn write_lossy(
    out: &mut Writer<'_>,
    tensor: Tensor<'_>,
    target: &Target,
    compression: Compression,
) -> Result<u64> {
    if let Compression::Threshold(size) = compression {
        return write_sparse(out, tensor, target, size);
    }
    let stored = compression.codec().narrow_type().unwrap_or(tensor.dtype());
    let mut changed = 0;
    tensor.for_each(&target.values, &mut |values| {
        if compression == Compression::Float8 {
            let values = values.to_f64s();
            let bits: Vec<_> = values.iter().map(|&value| float8::encode(value)).collect();
            changed += values
                .iter()
                .zip(&bits)
                .filter(|(value, bits)| !value.is_nan() && **value != float8::decode(**bits))
                .count() as u64;
            return out.put(bits);
        }
        let mut narrowed = Buffer::zeros(stored, values.len())?;
        let loss = cast_slice(values, narrowed.as_slice_mut());
        changed += loss.rounded + loss.out_of_range;
        out.put_values(narrowed.as_slice(), Endian::Little)
    })?;
    Ok(changed)
}

fn write_sparse(
    out: &mut Writer<'_>,
    tensor: Tensor<'_>,
    target: &Target,
    size: f32,
) -> Result<u64> {
    if !(size > 0.0 && size.is_finite()) {
        return Err(Error::new(
            Code::Argument,
            format!("the threshold must be a positive number, not {size}"),
        ));
    }
    let mut words = vec![0, narrow(tensor.len() as i64)?, size.to_bits() as i32, 0];
    let (mut position, mut changed) = (0, 0);
    tensor.for_each(&target.values, &mut |values| {
        for value in values.to_f64s() {
            position += 1;
            if value.abs() >= size.into() {
                words.push(if value < 0.0 { -position } else { position });
            }
            changed += u64::from(value != 0.0 && value.abs() != f64::from(size));
        }
        Ok(())
    })?;
    words[0] = (words.len() - 4) as i32;
    out.put_values(Slice::new(&words), Endian::Little).map(|()| changed)
}
