//! Writing a new record.

use nd_core::{DType, Order, Release, Result};
use nd_io::java::encode_utf;
use nd_io::{Endian, Tensor, Writer};

use super::buffer::{BufferHeader, Mode, put_words};
use crate::compression::{Compression, compress};
use crate::shape_info::strides;
use crate::target::Target;

/// The choices in writing a new record.
#[derive(Clone, Copy, Debug, Default)]
pub struct Encoding {
    /// The release to write for, unless the writer's options name one.
    pub release: Option<Release>,
    /// The order to store the values in, if not their own.
    pub order: Option<Order>,
    /// The codec, if any.
    pub compression: Option<Compression>,
}

/// Writes a record with the default choices.
pub(crate) fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    Encoding::default().write(out, tensor)
}

impl Encoding {
    /// Writes one record.
    #[allow(clippy::missing_errors_doc)]
    pub fn write(self, out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
        let release = out.cx().target().or(self.release).unwrap_or(Release::LATEST);
        let target = Target::new(&tensor, release, self.order, out.findings())?;
        // Compressing comes first, so that a refusal leaves nothing behind in a stream.
        if let Some(compression) = self.compression {
            let (descriptor, payload) = compress(tensor, &target, compression, out.cx())?;
            out.caution_if_over_2_gib("a compressed buffer", payload.len() as u64);
            write_shape(out, &target)?;
            descriptor.write(out, release)?;
            return out.put(payload);
        }
        write_shape(out, &target)?;
        write_buffer(out, tensor, &target)
    }
}

fn write_shape(out: &mut Writer<'_>, target: &Target) -> Result<()> {
    if target.release <= Release::Rc3_8 {
        let shape = target.declared.shape();
        let words = [&[shape.len()], shape, &strides(&target.declared, target.order)].concat();
        put_words(out, false, words.into_iter().map(|word| word as i64))?;
        out.put(encode_utf(if target.element.dtype == DType::F64 { "double" } else { "float" })?)?;
        return out.put(encode_utf("real")?);
    }
    let (mode, words) = (Mode::of(target.release), target.shape_words());
    BufferHeader::write(out, mode, words.len(), if mode.is_wide() { "LONG" } else { "INT" })?;
    put_words(out, mode.is_wide(), words)
}

pub(crate) fn write_buffer(
    out: &mut Writer<'_>,
    tensor: Tensor<'_>,
    target: &Target,
) -> Result<()> {
    BufferHeader::write(out, Mode::of(target.release), tensor.len(), target.element.name)?;
    tensor.for_each(&target.values, &mut |values| out.put_values(values, Endian::Big))
}
