//! What each batch of a folder holds, read from its headers.

#![allow(missing_docs, clippy::missing_errors_doc)]

use nd_core::Result;
use nd_io::{Blob, Context, Source, TensorInfo};

use super::Folder;
use crate::examples::{ExamplesSource, Extras};

/// A batch without its values.
#[derive(Clone, Debug)]
pub struct BatchOutline {
    pub tensors: Vec<TensorInfo>,
    pub extras: Extras,
}

impl BatchOutline {
    pub fn of_examples(mut source: ExamplesSource<'_>) -> Result<Self> {
        let tensors = headers(&mut source)?;
        Ok(Self { tensors, extras: source.extras().clone() })
    }
}

#[doc(hidden)]
impl Folder {
    pub fn outlines(&self, cx: &Context) -> Result<Vec<BatchOutline>> {
        let cx = cx.detached();
        let mut outlines = Vec::new();
        for batch in self.batches.iter() {
            outlines.push(if batch.labels.is_some() {
                let tensors = headers(&mut batch.source(&cx)?)?;
                BatchOutline { tensors, extras: Extras::default() }
            } else {
                let blob = Blob::open_one_of_many(&batch.path, &cx)?;
                BatchOutline::of_examples(ExamplesSource::open(&blob, batch.is_multi)?)?
            });
        }
        Ok(outlines)
    }
}

fn headers(source: &mut dyn Source) -> Result<Vec<TensorInfo>> {
    let mut tensors = Vec::new();
    while let Some(info) = source.next()? {
        tensors.push(info);
    }
    source.finish()?;
    Ok(tensors)
}
