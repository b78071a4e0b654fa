//! Writing a new record.

use nd_core::{DType, Order, Release, Result};
use nd_io::java::encode_utf;
use nd_io::{Tensor, Writer};

use super::buffer::{BufferHeader, Mode, Word, write_buffer};
use super::compression::{Compression, compress};
use crate::shape_info::axis_words;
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
    ///
    /// # Errors
    ///
    /// If the output fails, or the release or the codec cannot hold the tensor.
    pub fn write(self, out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
        let release = out.cx().target().or(self.release).unwrap_or(Release::LATEST);
        let target = Target::new(&tensor, release, self.order, out.findings())?;
        let Some(compression) = self.compression else {
            write_shape(out, &target)?;
            return write_buffer(out, tensor, &target);
        };

        // Compressing comes first, so that a refusal leaves nothing behind in a stream.
        let (descriptor, payload) = compress(tensor, &target, compression, out.cx())?;
        out.caution_if_over_2_gib("a compressed buffer", payload.len() as u64);
        write_shape(out, &target)?;
        descriptor.write(out, release)?;
        out.put(payload)
    }
}

fn write_shape(out: &mut Writer<'_>, target: &Target) -> Result<()> {
    if target.release <= Release::Rc3_8 {
        return write_shape_of_2015(out, target);
    }

    let mode = Mode::of(target.release);
    let words = target.shape_words();
    BufferHeader::write(out, mode, words.len(), mode.word().name())?;
    mode.word().write_all(out, &words)
}

fn write_shape_of_2015(out: &mut Writer<'_>, target: &Target) -> Result<()> {
    let precision = if target.element.dtype == DType::F64 { "double" } else { "float" };
    Word::Int.write_all(out, &axis_words(&target.declared, target.order))?;
    out.put(encode_utf(precision)?)?;
    out.put(encode_utf("real")?)
}
