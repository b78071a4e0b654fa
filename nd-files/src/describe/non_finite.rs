//! Looking for NaN and infinity in weights, at a cost that does not grow with the file.

use nd_core::internal::{Buffer, CHUNK_LEN};
use nd_core::{ErrorKind, Result};
use nd_io::{Findings, NonFinite};

use crate::Document;
use crate::document::Cursor;

/// Weights of up to this many bytes are read whole.
const SMALL: usize = 64 << 20;
/// Of more, this many bytes are read. Training that diverges soon spoils every layer.
const SAMPLE: usize = 8 << 20;

/// How much of the weights to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    /// All of a small file, and the start of a large one.
    Quick,
    Whole,
}

/// Warns if trained weights are NaN or infinite, or too damaged to tell.
///
/// Where not all of them were read, the result is the number that were.
pub(super) fn scan(
    document: &Document,
    extent: Extent,
    findings: &Findings,
) -> Result<Option<usize>> {
    let mut non_finite = NonFinite::default();
    let outcome = scan_weights(document, extent, &mut non_finite);
    non_finite.warn(&document.place, findings);

    match outcome {
        Err(error) if error.kind() == ErrorKind::Malformed => {
            findings.warn(error.into());
            Ok(None)
        }
        outcome => outcome,
    }
}

fn scan_weights(
    document: &Document,
    extent: Extent,
    non_finite: &mut NonFinite,
) -> Result<Option<usize>> {
    let weights: Vec<_> = document
        .tensors()
        .iter()
        .enumerate()
        .filter(|(_, tensor)| document.content.is_trained(tensor.name()))
        .collect();
    let size = weights
        .iter()
        .map(|(_, tensor)| tensor.info.count.saturating_mul(tensor.dtype().size()))
        .fold(0, usize::saturating_add);
    let mut bytes_left = if extent == Extent::Quick && size > SMALL { SAMPLE } else { size };

    let mut cursor = Cursor::new(document);
    let mut scanned = 0;
    for (index, tensor) in weights {
        let (info, source) = cursor.seek(index)?;
        let count = info.count.min(bytes_left / info.dtype.size());
        let mut scratch = Buffer::scratch(info.dtype, count)?;
        for start in (0..count).step_by(CHUNK_LEN) {
            let len = CHUNK_LEN.min(count - start);
            source.fill(scratch.as_slice_mut().range(0..len))?;
            non_finite.add(tensor.name(), scratch.as_slice().range(0..len));
        }

        scanned += count;
        bytes_left -= count * info.dtype.size();
        if count < info.count {
            return Ok(Some(scanned));
        }
    }
    cursor.finish()?;
    Ok(None)
}
