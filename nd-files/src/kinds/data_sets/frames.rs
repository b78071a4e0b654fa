//! Data sets that each follow their length in one file.

use std::sync::Arc;

use nd_core::{Place, Result};
use nd_io::{Blob, Source};
use nd_serde::internal::{Arity, BatchOutline, Batches, ExamplesSource, Joined};

#[derive(Debug)]
pub(super) struct Frames {
    pub blobs: Vec<Blob<'static>>,
    pub arity: Arity,
}

impl Frames {
    pub fn joined(frames: &Arc<Self>) -> Result<Joined> {
        let joined = Joined::new(frames.clone(), frames.arity)?;
        if let Some(first) = frames.blobs.first() {
            first.cx().findings().warn_all(joined.warnings());
        }
        Ok(joined)
    }
}

impl Batches for Frames {
    fn count(&self) -> usize {
        self.blobs.len()
    }

    fn outline(&self, index: usize) -> Result<Arc<BatchOutline>> {
        BatchOutline::of_examples(ExamplesSource::open(&self.blobs[index], self.arity)?)
            .map(Arc::new)
    }

    fn open(&self, index: usize) -> Result<Box<dyn Source>> {
        Ok(Box::new(ExamplesSource::open(&self.blobs[index], self.arity)?))
    }

    fn place(&self, index: usize) -> Place {
        self.blobs[index].place().clone()
    }
}
