//! Bytes that can be read at any offset: a file, a spooled stream, or memory.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use nd_core::{Code, Error, Place, Result};
use tempfile::SpooledTempFile;

use crate::Context;

/// How much of a stream is held in memory before the rest goes to a temporary file.
pub(crate) const SPOOL_IN_MEMORY: usize = 8 << 20;

/// A run of bytes that any number of readers and threads can read at once. Clones are cheap.
#[derive(Clone)]
pub struct Blob<'a> {
    store: Arc<dyn ReadAt + 'a>,
    range: Range<u64>,
    place: Place,
    cx: Context,
}

trait ReadAt: Send + Sync {
    fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize>;
}

#[cfg(unix)]
impl ReadAt for File {
    fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize> {
        std::os::unix::fs::FileExt::read_at(self, out, offset)
    }
}

impl<R: Read + Seek + Send> ReadAt for Mutex<R> {
    fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut stream = self.lock().unwrap_or_else(PoisonError::into_inner);
        stream.seek(SeekFrom::Start(offset))?;
        stream.read(out)
    }
}

impl Blob<'static> {
    /// Opens a file. A pipe or a device is read to its end first.
    pub fn open(path: &Path, cx: &Context) -> Result<Self> {
        let blob = Self::open_one_of_many(path, cx)?;
        cx.meter().begin(blob.len());
        Ok(blob)
    }

    /// Like [`open`](Self::open), but the progress goes on counting toward its old total.
    pub fn open_one_of_many(path: &Path, cx: &Context) -> Result<Self> {
        let place = Place::file(path);
        let blob = Self::open_unnamed(path, cx).map_err(|error| error.at(&place))?;
        Ok(blob.named(place))
    }

    fn open_unnamed(path: &Path, cx: &Context) -> Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(Error::new(Code::Io, "this is a folder, not a file"));
        }
        if !metadata.is_file() {
            return Self::spool(&mut file, cx);
        }

        #[cfg(not(unix))]
        let file = Mutex::new(file);
        Ok(Self::new(Arc::new(file), 0..metadata.len(), cx))
    }

    /// Reads a stream to its end, into memory or, if it is long, a temporary file.
    pub fn spool(stream: &mut dyn Read, cx: &Context) -> Result<Self> {
        let blob = Self::spool_part(stream, cx)?;
        cx.saw_input(blob.len());
        Ok(blob)
    }

    /// The same for bytes that came out of another input.
    pub(crate) fn spool_part(stream: &mut dyn Read, cx: &Context) -> Result<Self> {
        let mut spool = SpooledTempFile::new(SPOOL_IN_MEMORY);
        let len = io::copy(stream, &mut spool)?;
        let store = Arc::new(Mutex::new(spool));
        Ok(Self { store, range: 0..len, place: Place::default(), cx: cx.clone() })
    }
}

impl<'a> Blob<'a> {
    /// The bytes of a seekable stream, from its position to its end.
    pub fn seekable(mut stream: impl Read + Seek + Send + 'a, cx: &Context) -> Result<Self> {
        let start = stream.stream_position()?;
        let end = stream.seek(SeekFrom::End(0))?;
        Ok(Self::new(Arc::new(Mutex::new(stream)), start.min(end)..end, cx))
    }

    /// Bytes in memory.
    pub fn memory(bytes: impl AsRef<[u8]> + Send + 'a, cx: &Context) -> Self {
        let len = bytes.as_ref().len() as u64;
        Self::new(Arc::new(Mutex::new(io::Cursor::new(bytes))), 0..len, cx)
    }

    fn new(store: Arc<dyn ReadAt + 'a>, range: Range<u64>, cx: &Context) -> Self {
        cx.saw_input(range.end - range.start);
        Self { store, range, place: Place::default(), cx: cx.clone() }
    }

    /// Sets the place that errors name.
    #[must_use]
    pub fn named(self, place: Place) -> Self {
        Self { place, ..self }
    }

    /// The same bytes, read on behalf of another operation.
    #[must_use]
    pub fn with_context(&self, cx: &Context) -> Self {
        Self { cx: cx.clone(), ..self.clone() }
    }

    /// The same bytes, as the input of another operation, whose limits then go by their size.
    #[must_use]
    pub fn as_input_of(&self, cx: &Context) -> Self {
        cx.saw_input(self.len());
        self.with_context(cx)
    }

    /// Up to `len` bytes from `offset` on.
    #[must_use]
    pub fn section(&self, offset: u64, len: u64) -> Self {
        let start = self.range.start.saturating_add(offset).min(self.range.end);
        let end = start.saturating_add(len).min(self.range.end);
        Self { range: start..end, ..self.clone() }
    }

    /// The number of bytes.
    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    /// The place that errors name.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The operation that these bytes are read for.
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    /// The first `len` bytes, or all if there are fewer.
    pub fn head(&self, len: usize) -> Result<Vec<u8>> {
        let mut head = vec![0; self.len().min(len as u64) as usize];
        self.read_exact_at(&mut head, 0)?;
        Ok(head)
    }

    /// Fills `out`, which the caller has checked to lie inside.
    pub(crate) fn read_exact_at(&self, mut out: &mut [u8], mut offset: u64) -> Result<()> {
        while !out.is_empty() {
            let read = self.read_at(out, offset)?;
            if read == 0 {
                let error =
                    Error::new(Code::Truncated, "the file became shorter while it was read");
                return Err(error.at(&self.place.at_offset(offset)));
            }
            out = &mut out[read..];
            offset += read as u64;
        }
        Ok(())
    }

    pub(crate) fn read_at(&self, out: &mut [u8], offset: u64) -> Result<usize> {
        let len = self.len().saturating_sub(offset).min(out.len() as u64) as usize;
        if len == 0 {
            return Ok(0);
        }

        let locate = |error: Error| error.at(&self.place);
        let start = self.range.start + offset;
        let read =
            retry_interrupted(|| self.store.read_at(&mut out[..len], start)).map_err(locate)?;
        self.cx.meter().advance(read as u64).map_err(locate)?;
        Ok(read)
    }

    pub(crate) fn cursor(&self) -> Cursor<'a> {
        Cursor { blob: self.clone(), position: 0 }
    }
}

pub(crate) fn retry_interrupted(mut read: impl FnMut() -> io::Result<usize>) -> Result<usize> {
    loop {
        match read() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return Ok(outcome?),
        }
    }
}

impl fmt::Debug for Blob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blob")
            .field("place", &self.place)
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}

/// A [`Blob`] for crates that want `Read + Seek`.
#[derive(Debug)]
pub(crate) struct Cursor<'a> {
    blob: Blob<'a>,
    position: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let read = self.blob.read_at(out, self.position)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Cursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(step) => self.blob.len().checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position =
            position.ok_or_else(|| io::Error::other("an offset lies outside the file"))?;
        Ok(self.position)
    }
}
