//! A folder's batches of either kind: loaded, joined, or described by their headers.

use std::path::Path;
use std::sync::Arc;

use nd_core::{Place, Result, Saved};
use nd_io::{Context, Source};

use super::Folder;
use super::batch_file::BatchFile;
use crate::examples::{Arity, BatchOutline, Batches, Examples, Joined};

struct BatchFiles {
    files: Arc<[BatchFile]>,
    cx: Context,
}

impl Batches for BatchFiles {
    fn count(&self) -> usize {
        self.files.len()
    }

    fn outline(&self, index: usize) -> Result<Arc<BatchOutline>> {
        self.files[index].outline(&self.cx)
    }

    fn open(&self, index: usize) -> Result<Box<dyn Source>> {
        self.files[index].source(&self.cx)
    }

    fn place(&self, index: usize) -> Place {
        Place::file(&self.files[index].path)
    }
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
    fn outlines(&self, cx: &Context) -> Result<Vec<Arc<BatchOutline>>>;

    /// Like [`outlines`](Self::outlines), but neighbours whose examples have the same shapes count as one.
    fn merged_outlines(&self, cx: &Context) -> Result<Vec<Arc<BatchOutline>>>;

    /// The label names of the first batch.
    fn label_names(&self, cx: &Context) -> Result<Vec<String>>;

    /// The batches as the tensors of one data set.
    fn joined(&self, cx: &Context) -> Result<Joined>;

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

    fn outlines(&self, cx: &Context) -> Result<Vec<Arc<BatchOutline>>> {
        let cx = cx.detached();
        self.batches.iter().map(|batch| batch.outline(&cx)).collect()
    }

    fn merged_outlines(&self, cx: &Context) -> Result<Vec<Arc<BatchOutline>>> {
        let cx = cx.detached();
        let mut merged = Vec::<Arc<BatchOutline>>::new();
        for batch in self.batches.iter() {
            let outline = batch.outline(&cx)?;
            match merged.last_mut() {
                Some(last) if last.is_continued_by(&outline) => {
                    Arc::make_mut(last).append(&outline)?
                }
                _ => merged.push(outline),
            }
        }
        Ok(merged)
    }

    fn label_names(&self, cx: &Context) -> Result<Vec<String>> {
        let Some(first) = self.batches.first() else { return Ok(Vec::new()) };
        Ok(first.outline(&cx.detached())?.extras.label_names.clone())
    }

    fn joined(&self, cx: &Context) -> Result<Joined> {
        cx.meter().begin(self.size());

        let batches = BatchFiles { files: self.batches.clone(), cx: cx.clone() };
        let joined = Joined::new(Arc::new(batches), self.arity())?;
        cx.findings().warn_all(joined.warnings());
        Ok(joined)
    }

    fn saved(&self) -> Saved {
        Saved::new(self.size(), Vec::new(), self.warnings.clone())
    }
}
