//! The files of the examples, which are opened only while they are read.

use std::path::PathBuf;

use nd_core::Result;
use nd_io::parallel::{self, WORTH_THREADS};
use nd_io::{Blob, Context};

/// At least one file.
#[derive(Debug)]
pub(crate) struct Files {
    paths: Vec<PathBuf>,
    /// The bytes of the only file, if it came from a stream.
    spooled: Option<Blob<'static>>,
    total_len: u64,
    cx: Context,
}

impl Files {
    pub fn new(paths: Vec<PathBuf>, total_len: u64, cx: &Context) -> Self {
        Self { paths, spooled: None, total_len, cx: cx.clone() }
    }

    pub fn of_stream(blob: &Blob<'static>) -> Self {
        let path = blob.place().path().map_or("-".into(), PathBuf::from);
        Self { spooled: Some(blob.clone()), ..Self::new(vec![path], blob.len(), blob.cx()) }
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    pub fn len(&self) -> usize {
        self.paths.len()
    }

    /// The operation that they are read for.
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    /// Each file gets a context of its own, so that its size alone says how far it may expand.
    pub fn open(&self, index: usize) -> Result<Blob<'static>> {
        match &self.spooled {
            Some(blob) => Ok(blob.with_context(&blob.cx().detached())),
            None => Blob::open(&self.paths[index], &self.cx.detached()),
        }
    }

    pub fn begin_progress(&self) {
        self.cx.meter().begin(self.total_len);
    }

    /// Reads these files on all cores.
    pub fn map<T: Send>(
        &self,
        indices: &[usize],
        read: impl Fn(&Blob<'static>) -> Result<T> + Send + Sync,
    ) -> Result<Vec<T>> {
        // Even small files are worth threads, as decoding takes far longer than copying.
        parallel::map(indices.to_vec(), WORTH_THREADS, |index| read(&self.open(index)?))
    }

    /// Like [`map`](Self::map), and each file counts toward the progress.
    pub fn map_with_progress<T: Send>(
        &self,
        indices: &[usize],
        read: impl Fn(&Blob<'static>) -> Result<T> + Send + Sync,
    ) -> Result<Vec<T>> {
        self.map(indices, |blob| {
            self.cx.meter().advance(blob.len())?;
            read(blob)
        })
    }
}
