//! The buffered output that every format writes to.

use std::fmt;
use std::io::{self, BufWriter, Seek, Write};

use nd_core::internal::Slice;
use nd_core::{Code, Release, Result};
use tempfile::SpooledTempFile;

use crate::blob::SPOOL_IN_MEMORY;
use crate::deflate::{self, Totals};
use crate::{Endian, Findings, Reader, WriteContext};

pub(crate) const BUFFER_SIZE: usize = 64 << 10;

pub(crate) trait WriteSeek: Write + Seek {}

impl<W: Write + Seek> WriteSeek for W {}

/// The buffered output that every format writes to.
pub struct Writer<'a> {
    sink: Sink<'a>,
    swapped: Vec<u8>,
    cx: WriteContext,
}

pub(crate) enum Sink<'a> {
    Stream(&'a mut dyn Write),
    Seekable(&'a mut dyn WriteSeek),
}

impl<'a> Writer<'a> {
    pub(crate) fn new(sink: Sink<'a>, cx: &WriteContext) -> Self {
        Self { sink, swapped: Vec::new(), cx: cx.clone() }
    }

    /// Runs `body` on a writer into `stream`, which is as a rule an encoder around another writer.
    pub fn onto<T>(
        stream: &mut dyn Write,
        cx: &WriteContext,
        body: impl FnOnce(&mut Writer<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut buffered = BufWriter::with_capacity(BUFFER_SIZE, stream);
        let outcome = body(&mut Writer::new(Sink::Stream(&mut buffered), cx))?;
        // Unlike `flush`, this does not make an encoder end its block.
        buffered.into_inner().map_err(io::IntoInnerError::into_error)?;
        Ok(outcome)
    }

    /// The operation that this writer works for.
    pub fn cx(&self) -> &WriteContext {
        &self.cx
    }

    /// Where warnings and changes go.
    pub fn findings(&self) -> &Findings {
        self.cx.findings()
    }

    /// The release to write new data for.
    pub fn release(&self) -> Release {
        self.cx.target().unwrap_or(Release::LATEST)
    }

    /// Warns if something that DL4J reads into one Java array or string is too large for that.
    pub fn caution_if_over_2_gib(&self, what: &str, bytes: u64) {
        if bytes > i32::MAX as u64 {
            let message = format!(
                "DL4J cannot load this file: it reads {what} whole, and {bytes} bytes are more than a Java array holds"
            );
            self.cx.findings().caution(Code::Compatibility, message);
        }
    }

    /// Writes bytes.
    pub fn put(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        Ok(self.write_all(bytes.as_ref())?)
    }

    /// Writes values in bulk.
    pub fn put_values(&mut self, values: Slice<'_>, endian: Endian) -> Result<()> {
        let size = values.dtype().size();
        for chunk in values.chunks() {
            if endian.is_native(size) {
                self.sink.stream().write_all(chunk.as_bytes())?;
            } else {
                self.swapped.clear();
                self.swapped.extend_from_slice(chunk.as_bytes());
                endian.convert(&mut self.swapped, size);
                self.sink.stream().write_all(&self.swapped)?;
            }
        }
        Ok(())
    }

    /// Copies the rest of a reader.
    pub fn put_all(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        reader.pass(u64::MAX, |piece| self.put(piece))?;
        Ok(())
    }

    /// Writes what `body` writes as one gzip stream, with no time in its header.
    pub fn gzip(&mut self, body: impl FnOnce(&mut Writer<'_>) -> Result<()>) -> Result<()> {
        const HEADER: [u8; 10] = [0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 0xFF];
        self.put(HEADER)?;
        let cx = self.cx.clone();
        let Totals { len, crc } = deflate::deflate(self, |plain| Writer::onto(plain, &cx, body))?;
        self.put([&deflate::END[..], &crc.to_le_bytes(), &(len as u32).to_le_bytes()].concat())
    }

    /// Runs `body` on something that can seek: the output itself, or a spool that is copied to it.
    pub(crate) fn seeking(
        &mut self,
        body: impl FnOnce(&mut dyn WriteSeek) -> Result<()>,
    ) -> Result<()> {
        if let Sink::Seekable(sink) = &mut self.sink {
            return body(*sink);
        }
        let mut spool =
            BufWriter::with_capacity(BUFFER_SIZE, SpooledTempFile::new(SPOOL_IN_MEMORY));
        body(&mut spool)?;
        spool.rewind()?;
        io::copy(spool.get_mut(), self)?;
        Ok(())
    }
}

impl Sink<'_> {
    fn stream(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => *stream,
            Self::Seekable(stream) => *stream,
        }
    }
}

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.stream().write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.sink.stream().write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.stream().flush()
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").finish_non_exhaustive()
    }
}
