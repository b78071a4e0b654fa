//! What goes with an input or an output: settings that go down, and a way for findings to come up.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use nd_core::{Limit, Limits, ReadOptions, Release, Result, WriteOptions};

use crate::{Findings, Meter};

/// One operation of reading. Its settings never change, and clones share its findings.
#[derive(Clone, Debug, Default)]
pub struct Context {
    reading: Arc<Reading>,
    findings: Findings,
}

#[derive(Debug, Default)]
struct Reading {
    limits: Limits,
    written_by: Option<Release>,
    is_validating: bool,
    meter: Meter,
    /// The size of the largest file or stream so far, as it came from the caller.
    input_len: AtomicU64,
}

impl Reading {
    fn new(options: &ReadOptions) -> Self {
        Self {
            limits: *options.limits(),
            written_by: options.written_by(),
            meter: Meter::new(options.progress()),
            ..Self::default()
        }
    }
}

impl Context {
    /// A context for reading.
    pub fn reading(options: &ReadOptions) -> Self {
        Self::of(Reading::new(options))
    }

    /// A context for reading in which parsers also check what they have no use for.
    pub fn validating(options: &ReadOptions) -> Self {
        Self::of(Reading { is_validating: true, ..Reading::new(options) })
    }

    /// The same settings for a trial whose progress and findings should not count.
    #[must_use]
    pub fn detached(&self) -> Self {
        Self::of(Reading {
            limits: self.reading.limits,
            written_by: self.reading.written_by,
            input_len: self.reading.input_len.load(Relaxed).into(),
            ..Reading::default()
        })
    }

    fn of(reading: Reading) -> Self {
        Self { reading: Arc::new(reading), findings: Findings::default() }
    }

    /// The limits.
    pub fn limits(&self) -> &Limits {
        &self.reading.limits
    }

    /// The release that the caller named as the writer of the input.
    pub fn written_by(&self) -> Option<Release> {
        self.reading.written_by
    }

    /// Whether the input is read in order to check it.
    pub fn is_validating(&self) -> bool {
        self.reading.is_validating
    }

    /// Where the bytes that have been read are counted.
    pub fn meter(&self) -> &Meter {
        &self.reading.meter
    }

    /// Where warnings and faults go.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub(crate) fn saw_input(&self, len: u64) {
        self.reading.input_len.fetch_max(len, Relaxed);
    }

    /// Fails if the input is too small to be trusted with expanding to `len` bytes.
    pub fn check_ratio(&self, len: u64) -> Result<()> {
        const HARMLESS: u64 = 16 << 20;
        if len <= HARMLESS {
            return Ok(());
        }
        let ratio = len / self.reading.input_len.load(Relaxed).max(1);
        let what = "the ratio of the unpacked data to the file's size";
        self.limits().check(Limit::Ratio, ratio, what)
    }
}

/// One operation of writing. Its settings never change, and clones share its findings.
#[derive(Clone, Debug, Default)]
pub struct WriteContext {
    target: Option<Release>,
    batch_size: Option<NonZeroUsize>,
    findings: Findings,
}

impl WriteContext {
    pub(crate) fn new(options: &WriteOptions) -> Self {
        Self {
            target: options.release(),
            batch_size: options.batch_size(),
            findings: Findings::default(),
        }
    }

    /// The release that the caller named as the reader of the output.
    pub fn target(&self) -> Option<Release> {
        self.target
    }

    /// The size of the batches that a model being written is trained on, if the caller said.
    pub fn batch_size(&self) -> Option<NonZeroUsize> {
        self.batch_size
    }

    /// Where warnings and changes go.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }
}
