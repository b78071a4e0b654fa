//! A folder's batches of either kind: loaded, joined, or described by their headers.

use std::path::Path;

use nd_core::internal::Layout;
use nd_core::{Order, Place, Result, Saved};
use nd_io::{Blob, Context, Source, TensorInfo};

use super::Folder;
use super::batch_file::BatchFile;
use crate::examples::{Arity, Examples, ExamplesSource, Extras, Joined};

/// A batch without its values.
#[derive(Clone, Debug)]
pub struct BatchOutline {
    /// The header of each part.
    pub tensors: Vec<TensorInfo>,
    /// What follows the arrays.
    pub extras: Extras,
}

impl BatchOutline {
    /// Reads a saved data set, and skips its values.
    ///
    /// # Errors
    ///
    /// If it is not sound.
    pub fn of_examples(mut source: ExamplesSource<'_>) -> Result<Self> {
        let tensors = headers(&mut source)?;
        Ok(Self { tensors, extras: source.extras().clone() })
    }

    /// Whether another batch differs from this one only in the number of its examples.
    fn is_continued_by(&self, next: &Self) -> bool {
        let are_alike = |(tensor, later): (&TensorInfo, &TensorInfo)| {
            let sides = tensor.shape().get(1..);
            tensor.name == later.name && sides.is_some() && sides == later.shape().get(1..)
        };
        self.tensors.len() == next.tensors.len()
            && self.tensors.iter().zip(&next.tensors).all(are_alike)
    }

    /// Adds the examples of a batch that [continues](Self::is_continued_by) this one.
    fn append(&mut self, next: &Self) -> Result<()> {
        for (tensor, later) in self.tensors.iter_mut().zip(&next.tensors) {
            let mut shape = tensor.shape().to_vec();
            shape[0] = shape[0].saturating_add(later.shape()[0]);
            let layout = Layout::packed(&shape, Order::C)?;
            *tensor = TensorInfo::new(tensor.name.clone(), tensor.dtype, layout, false);
        }
        Ok(())
    }

    fn of_file(batch: &BatchFile, cx: &Context) -> Result<Self> {
        if batch.is_pair() {
            let tensors = headers(&mut batch.source(cx)?)?;
            return Ok(Self { tensors, extras: Extras::default() });
        }

        let blob = Blob::open_one_of_many(&batch.path, cx)?;
        Self::of_examples(ExamplesSource::open(&blob, batch.arity)?)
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

/// What code that takes any kind of batch does with a [`Folder`].
#[doc(hidden)]
pub trait FolderExt {
    /// The kind of the batches.
    fn arity(&self) -> Arity;

    /// Each batch's file, relative to the folder, and whether it is the first of a pair.
    fn files(&self) -> impl Iterator<Item = (&Path, bool)>;

    /// Loads each batch in turn.
    fn all_examples(&self) -> impl ExactSizeIterator<Item = Result<Examples>>;

    /// Loads one batch; `None` if there are not so many.
    fn examples_at(&self, index: usize) -> Option<Result<Examples>>;

    /// Each batch without its values.
    fn outlines(&self, cx: &Context) -> Result<Vec<BatchOutline>>;

    /// Like [`outlines`](Self::outlines), but neighbours whose examples have the same shapes count as one.
    fn merged_outlines(&self, cx: &Context) -> Result<Vec<BatchOutline>>;

    /// The label names of the first batch.
    fn label_names(&self, cx: &Context) -> Result<Vec<String>>;

    /// The batches as the tensors of one data set.
    fn joined(&self, cx: &Context) -> Result<Joined<'static>>;

    /// What writing the folder did.
    fn saved(&self) -> Saved;
}

impl FolderExt for Folder {
    fn arity(&self) -> Arity {
        if self.is_multi() { Arity::Multi } else { Arity::Single }
    }

    fn files(&self) -> impl Iterator<Item = (&Path, bool)> {
        self.batches.iter().map(|batch| {
            let relative = batch.path.strip_prefix(&self.path).unwrap_or(&batch.path);
            (relative, batch.is_pair())
        })
    }

    fn all_examples(&self) -> impl ExactSizeIterator<Item = Result<Examples>> {
        self.examples(self.arity())
    }

    fn examples_at(&self, index: usize) -> Option<Result<Examples>> {
        let batch = self.batches.get(index)?;
        Some(batch.load(&Context::reading(&self.options), self.options.dtype()))
    }

    fn outlines(&self, cx: &Context) -> Result<Vec<BatchOutline>> {
        let cx = cx.detached();
        self.batches.iter().map(|batch| BatchOutline::of_file(batch, &cx)).collect()
    }

    fn merged_outlines(&self, cx: &Context) -> Result<Vec<BatchOutline>> {
        let cx = cx.detached();
        let mut merged = Vec::<BatchOutline>::new();
        for batch in self.batches.iter() {
            let outline = BatchOutline::of_file(batch, &cx)?;
            match merged.last_mut() {
                Some(last) if last.is_continued_by(&outline) => last.append(&outline)?,
                _ => merged.push(outline),
            }
        }
        Ok(merged)
    }

    fn label_names(&self, cx: &Context) -> Result<Vec<String>> {
        let Some(first) = self.batches.first().filter(|first| !first.is_pair()) else {
            return Ok(Vec::new());
        };

        let blob = Blob::open(&first.path, &cx.detached())?;
        let outline = BatchOutline::of_examples(ExamplesSource::open(&blob, first.arity)?)?;
        Ok(outline.extras.label_names)
    }

    fn joined(&self, cx: &Context) -> Result<Joined<'static>> {
        cx.meter().begin(self.size());

        let batches = self.batches.clone();
        let batch_cx = cx.clone();
        let open = move |index: usize| {
            let batch = &batches[index];
            Ok((batch.source(&batch_cx)?, Place::file(&batch.path)))
        };
        let joined = Joined::new(self.len(), self.arity(), Box::new(open))?;
        cx.findings().warn_all(joined.warnings());
        Ok(joined)
    }

    fn saved(&self) -> Saved {
        Saved::new(self.size(), Vec::new(), self.warnings.clone())
    }
}
