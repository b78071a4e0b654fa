//! Writing a zip, entry by entry.

use std::cell::Cell;
use std::fmt;
use std::io::{self, Seek, SeekFrom, Write};
use std::rc::Rc;

use nd_core::{Code, Error, Result};
use zip::CompressionMethod;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;

use super::{Archive, Entry, Timestamp, explain};
use crate::writer::WriteSeek;
use crate::{WriteContext, Writer, deflate};

/// From this size on an entry gets 64-bit fields; the margin covers deflate's worst case.
const ZIP64_FROM: u64 = 4_000_000_000;

/// How an entry's contents are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// As they are.
    Stored,
    /// Compressed, as DL4J does.
    Deflated,
}

/// A zip that is being written.
///
/// Sizes go into the local headers, never into descriptors, which Java's streaming reader
/// refuses for stored and for 64-bit entries.
pub struct ZipWriter<'a> {
    zip: zip::ZipWriter<Severable<'a>>,
    cx: WriteContext,
}

impl Writer<'_> {
    /// Writes a zip whose entries `body` adds.
    pub fn zip(&mut self, body: impl FnOnce(&mut ZipWriter<'_>) -> Result<()>) -> Result<()> {
        let cx = self.cx().clone();
        self.seeking(|sink| {
            let severed = Rc::new(Cell::new(false));
            let output = Severable { sink, position: 0, end: 0, severed: severed.clone() };
            let mut writer = ZipWriter { zip: zip::ZipWriter::new(output), cx };

            if let Err(error) = body(&mut writer) {
                severed.set(true);
                return Err(error);
            }
            writer.zip.finish().map_err(explain_writing)?;
            Ok(())
        })
    }
}

impl ZipWriter<'_> {
    /// The operation that the zip is written for.
    pub fn cx(&self) -> &WriteContext {
        &self.cx
    }

    /// Adds an entry that `body` writes. `size` may be an estimate, but not a low one.
    pub fn add(
        &mut self,
        name: &str,
        modified: Timestamp,
        packing: Packing,
        size: u64,
        body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<()> {
        let method = match packing {
            Packing::Stored => CompressionMethod::Stored,
            Packing::Deflated => CompressionMethod::Deflated,
        };
        let options = SimpleFileOptions::default()
            .compression_method(method)
            .system(zip::System::Unix)
            .last_modified_time(modified.0)
            .large_file(size >= ZIP64_FROM);
        self.zip.start_file(name, options).map_err(explain_writing)?;
        match packing {
            Packing::Stored => Writer::onto(&mut self.zip, &self.cx, body),
            Packing::Deflated => self.deflate(body),
        }
    }

    /// Puts our blocks before the zip crate's encoder, which gets no input and only ends the stream.
    #[expect(unsafe_code, reason = "these calls can spoil the archive, though not memory")]
    fn deflate(&mut self, body: impl FnOnce(&mut Writer<'_>) -> Result<()>) -> Result<()> {
        // SAFETY: an entry has just been started, and we only append to it.
        let sink = unsafe { self.zip.get_mut() };
        let sink = sink.ok_or_else(|| Error::new(Code::Io, "the zip is closed"))?;
        let totals = deflate::deflate(sink, |plain| Writer::onto(plain, &self.cx, body))?;
        // SAFETY: these are the size and the checksum of all that the entry holds.
        unsafe { self.zip.set_file_metadata(totals.len, totals.crc) }.map_err(explain_writing)
    }

    /// Adds an entry of another zip, without inflating it if that zip has a directory.
    pub fn copy(&mut self, from: &Archive<'_>, entry: &Entry<'_>) -> Result<()> {
        if let Some(mut directory) = from.directory()
            && let Some(index) = directory.index_for_name(entry.name())
        {
            let packed =
                directory.by_index_raw(index).map_err(|error| explain(error).at(entry.place()))?;
            return self.zip.raw_copy_file(packed).map_err(explain_writing);
        }

        let contents = |out: &mut Writer<'_>| out.put_all(&mut entry.reader()?);
        self.add(entry.name(), entry.modified(), Packing::Deflated, entry.size(), contents)
    }
}

fn explain_writing(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => error.into(),
        _ => Error::new(Code::Unsupported, error.to_string()),
    }
}

/// An output that swallows everything after the first failure.
///
/// When dropped, the zip crate finishes the archive and prints any error in doing so. A failed
/// write must neither look whole nor print.
struct Severable<'a> {
    sink: &'a mut dyn WriteSeek,
    position: u64,
    end: u64,
    severed: Rc<Cell<bool>>,
}

impl Severable<'_> {
    fn attempt<T>(
        &mut self,
        pretence: T,
        action: impl FnOnce(&mut dyn WriteSeek) -> io::Result<T>,
    ) -> io::Result<T> {
        if self.severed.get() {
            return Ok(pretence);
        }
        let outcome = action(self.sink);
        if outcome.is_err() {
            self.severed.set(true);
        }
        outcome
    }
}

impl Write for Severable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt((), |sink| sink.write_all(bytes))?;
        self.position += bytes.len() as u64;
        self.end = self.end.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt((), |sink| sink.flush())
    }
}

impl Seek for Severable<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        // The failure may have come while a header was patched, but the entry goes on to the end.
        let pretence = if let SeekFrom::Start(position) = to { position } else { self.end };
        self.position = self.attempt(pretence, |sink| sink.seek(to))?;
        Ok(self.position)
    }
}

impl fmt::Debug for ZipWriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ZipWriter").finish_non_exhaustive()
    }
}
