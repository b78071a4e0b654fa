//! Where a reader's bytes come from.

use std::io::Read;

use nd_core::Result;

use crate::blob::retry_interrupted;
use crate::{Blob, Context};

pub(super) enum Input<'a> {
    Blob {
        blob: Blob<'a>,
        position: u64,
    },
    /// The caller's own stream.
    Stream {
        stream: Box<dyn Read + 'a>,
        position: u64,
    },
    /// The output of a decoder, whose input already counts toward the progress.
    Decoded(Box<dyn Read + 'a>),
}

impl Input<'_> {
    pub fn read(&mut self, out: &mut [u8], cx: &Context) -> Result<usize> {
        match self {
            Self::Blob { blob, position } => {
                let read = blob.read_at(out, *position)?;
                *position += read as u64;
                Ok(read)
            }
            Self::Stream { stream, position } => {
                let read = retry_interrupted(|| stream.read(out))?;
                *position += read as u64;
                cx.saw_input(*position);
                cx.meter().advance(read as u64)?;
                Ok(read)
            }
            Self::Decoded(decoder) => retry_interrupted(|| decoder.read(out)),
        }
    }
}
