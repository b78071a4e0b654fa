//! One batch of a folder: a file with a data set, or a pair of files with one array each.

use std::path::PathBuf;
use std::sync::Arc;

use nd_core::internal::SliceMut;
use nd_core::{DType, ReleaseRange, Result};
use nd_io::{Blob, Context, Source, TensorInfo};

use crate::examples::{Arity, BatchOutline, Examples, ExamplesSource, Role};
use crate::nd4j::Record;
use crate::nd4j::parser::Records;

pub(super) const FEATURES_SUFFIX: &str = ".bin";
pub(super) const LABELS_SUFFIX: &str = ".labels.bin";

#[derive(Clone, Debug)]
pub(super) struct BatchFile {
    pub path: PathBuf,
    /// The second file of a pair.
    pub labels: Option<PathBuf>,
    pub arity: Arity,
    pub size: u64,
    /// What the listing found in the file, if that was sound and gave no warning.
    pub known_outline: Option<Arc<BatchOutline>>,
}

impl BatchFile {
    pub fn is_pair(&self) -> bool {
        self.labels.is_some()
    }

    pub fn load(&self, cx: &Context, dtype: Option<DType>) -> Result<Examples> {
        let blob = Blob::open_one_of_many(&self.path, cx)?;
        let Some(labels_path) = &self.labels else {
            return Examples::read(blob.reader(), self.arity, dtype);
        };

        let mut examples = Examples::new(Arity::Single);
        examples.features.arrays.push(Record::read_whole(blob.reader(), dtype)?);
        let labels = Blob::open_one_of_many(labels_path, cx)?;
        examples.labels.arrays.push(Record::read_whole(labels.reader(), dtype)?);
        examples.warnings = cx.findings().warnings();
        Ok(examples)
    }

    pub fn outline(&self, cx: &Context) -> Result<Arc<BatchOutline>> {
        let outline = match &self.known_outline {
            Some(known) => return Ok(known.clone()),
            None if self.is_pair() => BatchOutline::of_arrays(&mut self.source(cx)?)?,
            None => {
                let blob = Blob::open_one_of_many(&self.path, cx)?;
                BatchOutline::of_examples(ExamplesSource::open(&blob, self.arity)?)?
            }
        };
        Ok(Arc::new(outline))
    }

    pub fn source(&self, cx: &Context) -> Result<Box<dyn Source>> {
        let blob = Blob::open_one_of_many(&self.path, cx)?;
        let Some(labels_path) = &self.labels else {
            return Ok(Box::new(ExamplesSource::open(&blob, self.arity)?));
        };

        let labels = Blob::open_one_of_many(labels_path, cx)?;
        Ok(Box::new(Pair {
            features: Records::new(blob.reader()),
            labels: Records::new(labels.reader()),
        }))
    }
}

/// A file of features and a file of labels, as one data set.
struct Pair {
    features: Records<'static>,
    labels: Records<'static>,
}

impl Source for Pair {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        if !self.features.has_begun() {
            self.features.begin(Role::Features.name()).map(Some)
        } else if !self.labels.has_begun() {
            self.labels.begin(Role::Labels.name()).map(Some)
        } else {
            Ok(None)
        }
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        if self.labels.has_begun() { self.labels.fill(out) } else { self.features.fill(out) }
    }

    fn finish(&mut self) -> Result<()> {
        self.features.finish()?;
        self.labels.finish()
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        self.features.written_by()
    }
}
