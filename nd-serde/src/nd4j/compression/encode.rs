//! Compressing a tensor into a payload.

use nd_core::internal::{Buffer, Slice, cast_slice, counted};
use nd_core::{Code, DType, Error, Hint, Release, Result, Setting};
use nd_io::{Endian, Tensor, WriteContext, Writer};

use super::{Codec, Compression, Descriptor, float8};
use crate::nd4j::buffer::{narrow, write_buffer};
use crate::target::Target;

pub(crate) fn compress(
    tensor: Tensor<'_>,
    target: &Target,
    compression: Compression,
    cx: &WriteContext,
) -> Result<(Descriptor, Vec<u8>)> {
    let codec = compression.codec();
    check_writable(&tensor, codec, target.release)
        .map_err(|error| error.about(format!("cannot write {}", codec.name())))?;

    let name = tensor.name().to_owned();
    let dtype = tensor.dtype();
    let elements = tensor.len();
    let mut payload = Vec::new();
    let changed =
        Writer::onto(&mut payload, cx, |out| write_payload(out, tensor, target, compression))?;
    if changed > 0 {
        let message = format!("{name}: {} changed {}", codec.name(), counted(changed, "value"));
        cx.findings().caution(Code::Lossy, message);
    }

    let descriptor = Descriptor {
        codec,
        compressed_bytes: payload.len(),
        original_bytes: elements * dtype.size(),
        elements,
        dtype: (target.release >= Release::Beta4).then_some(dtype),
    };
    Ok((descriptor, payload))
}

fn check_writable(tensor: &Tensor<'_>, codec: Codec, release: Release) -> Result<()> {
    if !codec.read_by().contains(release) {
        let message = format!("DL4J {release} does not read it");
        let hint = Hint::new(Setting::Release, format!("can name one of {}", codec.read_by()));
        return Err(Error::new(Code::Unsupported, message).with_hint(hint));
    }
    if tensor.is_empty() {
        return Err(Error::new(Code::Unsupported, "DL4J cannot decompress an empty array"));
    }
    if codec != Codec::Gzip && !tensor.dtype().is_float() {
        let message = format!("it takes floats, not {}", tensor.dtype());
        return Err(Error::new(Code::Unsupported, message));
    }
    Ok(())
}

/// Returns how many values will not come back as they were, as do the functions that it calls.
fn write_payload(
    out: &mut Writer<'_>,
    tensor: Tensor<'_>,
    target: &Target,
    compression: Compression,
) -> Result<u64> {
    match compression {
        Compression::Gzip => {
            out.gzip(|out| write_buffer(out, tensor, target))?;
            Ok(0)
        }
        Compression::Float8 => write_float8(out, tensor, target),
        Compression::Threshold(size) => write_sparse(out, tensor, target, size),
        Compression::Float16 | Compression::Int8 | Compression::UInt8 | Compression::Int16 => {
            let stored = compression.codec().narrow_type().unwrap_or(tensor.dtype());
            write_narrowed(out, tensor, target, stored)
        }
    }
}

fn write_narrowed(
    out: &mut Writer<'_>,
    tensor: Tensor<'_>,
    target: &Target,
    stored: DType,
) -> Result<u64> {
    let mut changed = 0;
    tensor.for_each(&target.values, &mut |values| {
        let mut narrowed = Buffer::zeros(stored, values.len())?;
        let loss = cast_slice(values, narrowed.as_slice_mut());
        changed += loss.rounded + loss.out_of_range;
        out.put_values(narrowed.as_slice(), Endian::Little)
    })?;
    Ok(changed)
}

fn write_float8(out: &mut Writer<'_>, tensor: Tensor<'_>, target: &Target) -> Result<u64> {
    let mut changed = 0;
    tensor.for_each(&target.values, &mut |values| {
        let mut bytes = Vec::with_capacity(values.len());
        for value in values.to_f64s() {
            let bits = float8::encode(value);
            if !value.is_nan() && float8::decode(bits) != value {
                changed += 1;
            }
            bytes.push(bits);
        }
        out.put(bytes)
    })?;
    Ok(changed)
}

fn write_sparse(
    out: &mut Writer<'_>,
    tensor: Tensor<'_>,
    target: &Target,
    size: f32,
) -> Result<u64> {
    if !size.is_finite() || size <= 0.0 {
        let message = format!("the threshold must be a positive number, not {size}");
        return Err(Error::new(Code::Argument, message));
    }
    let elements = narrow(tensor.len() as i64)?;

    let mut entries: Vec<i32> = Vec::new();
    let mut position = 0;
    let mut changed = 0;
    tensor.for_each(&target.values, &mut |values| {
        for value in values.to_f64s() {
            position += 1;
            if value.abs() >= f64::from(size) {
                entries.push(if value < 0.0 { -position } else { position });
            }
            if value != 0.0 && value.abs() != f64::from(size) {
                changed += 1;
            }
        }
        Ok(())
    })?;

    let header = [entries.len() as i32, elements, size.to_bits() as i32, 0];
    out.put_values(Slice::new(&header), Endian::Little)?;
    out.put_values(Slice::new(&entries), Endian::Little)?;
    Ok(changed)
}
