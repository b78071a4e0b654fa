//! Looking for NaN and infinity in weights, at a cost that does not grow with the file.

use std::collections::HashSet;

use nd_core::internal::{Buffer, CHUNK_LEN};
use nd_core::{ErrorKind, Result};
use nd_io::NonFinite;
use nd_model_io::samediff::{Graph, Variable, VariableKind};

use crate::document::{Body, Cursor};
use crate::{Document, TensorSummary};

/// Weights of up to this many bytes are read whole.
const SMALL: usize = 64 << 20;
/// Of more, this many bytes are read. Training that diverges soon spoils every layer.
const SAMPLE: usize = 8 << 20;

/// How much of the weights to read.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// All of a small file, and the start of a large one.
    Quick,
    Whole,
}

impl Document {
    /// Adds a warning if trained weights are NaN or infinite, or too damaged to tell.
    ///
    /// Where not all of them were read, the result is the number that were.
    ///
    /// # Errors
    ///
    /// If reading fails for another cause than damage.
    #[doc(hidden)]
    pub fn warn_of_non_finite(&self, extent: Extent) -> Result<Option<usize>> {
        if let Body::Vectors(vectors) = &self.body {
            vectors.warn_of_non_finite(&self.place, self.cx.findings());
            return Ok(None);
        }

        let mut non_finite = NonFinite::default();
        let outcome = self.scan_weights(extent, &mut non_finite);
        non_finite.warn(&self.place, self.cx.findings());
        match outcome {
            Err(error) if error.kind() == ErrorKind::Malformed => {
                self.cx.findings().warn(error.into());
                Ok(None)
            }
            outcome => outcome,
        }
    }

    fn scan_weights(&self, extent: Extent, non_finite: &mut NonFinite) -> Result<Option<usize>> {
        let weights = self.trained_tensors();
        let size = weights
            .iter()
            .map(|(_, tensor)| tensor.info.count.saturating_mul(tensor.dtype().size()))
            .fold(0, usize::saturating_add);
        let mut bytes_left = if extent == Extent::Quick && size > SMALL { SAMPLE } else { size };

        let mut cursor = Cursor::new(self);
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

    /// With their positions. Data and constants may well be NaN or infinite.
    fn trained_tensors(&self) -> Vec<(usize, &TensorSummary)> {
        let variables = self.samediff().into_iter().flat_map(Graph::variables);
        let trainable: HashSet<_> = variables
            .filter(|variable| variable.kind() == VariableKind::Trainable)
            .map(Variable::name)
            .collect();
        let is_trained =
            |tensor: &TensorSummary| self.model().is_some() || trainable.contains(tensor.name());
        self.tensors().iter().enumerate().filter(|(_, tensor)| is_trained(tensor)).collect()
    }
}
