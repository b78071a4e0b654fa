//! The two ways that output leaves: atomically to a path, or to a stream.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use nd_core::{Code, Error, Place, Result, Saved, WriteOptions};

use crate::writer::{BUFFER_SIZE, Sink};
use crate::{Context, Writer};

/// Linux gives up on a chain of symbolic links at the same length.
const MAX_LINKS: usize = 40;

/// Has `body` write a file that replaces `path` only once it is whole and on the disk.
///
/// What `body` owns is dropped before the rename, so it may be reading the file that it replaces.
pub fn save(
    path: &Path,
    options: &WriteOptions,
    body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<Saved> {
    let place = Place::file(path);
    let save = || match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => {
            Err(Error::new(Code::Io, "this is a folder, not a file"))
        }
        // Renaming over a pipe or a device would replace it instead of feeding it.
        Ok(existing) if !existing.is_file() => {
            let device = OpenOptions::new().write(true).open(path)?;
            run(device, &place, options, |out| Sink::Stream(out), body)
        }
        _ => {
            let mut file = AtomicWriteFile::open(follow_links(path)?)?;
            let saved = run(&mut file, &place, options, |out| Sink::Seekable(out), body)?;
            file.commit()?;
            Ok(saved)
        }
    };
    save().map_err(|error| error.at(&place))
}

/// Has `body` write to a stream.
pub fn write(
    stream: &mut dyn Write,
    options: &WriteOptions,
    body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<Saved> {
    run(stream, &Place::default(), options, |out| Sink::Stream(out), body)
}

/// Has `body` write to a stream that can seek, which spares a zip its temporary file.
pub fn write_seeking(
    stream: impl Write + Seek,
    options: &WriteOptions,
    body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<Saved> {
    run(stream, &Place::default(), options, |out| Sink::Seekable(out), body)
}

/// Has `body` write into memory.
pub fn to_bytes(
    options: &WriteOptions,
    body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<Vec<u8>> {
    let mut bytes = io::Cursor::new(Vec::new());
    write_seeking(&mut bytes, options, body).map(|_| bytes.into_inner())
}

fn run<W: Write>(
    target: W,
    place: &Place,
    options: &WriteOptions,
    as_sink: fn(&mut BufWriter<Metered<W>>) -> Sink<'_>,
    body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<Saved> {
    let cx = Context::writing(options);
    let metered = Metered { target, position: 0, size: 0, place: place.clone(), cx: cx.clone() };
    let mut out = BufWriter::with_capacity(4 * BUFFER_SIZE, metered);
    let outcome = body(&mut Writer::new(as_sink(&mut out), &cx)).and_then(|()| Ok(out.flush()?));
    // Dropping the buffer whole would still write it after a failure.
    let (metered, _unwritten) = out.into_parts();
    outcome.map(|()| cx.saved(metered.size))
}

/// Finds the file that a path leads to, which need not exist yet.
pub(crate) fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(Error::new(Code::Io, "too many levels of symbolic links"))
}

/// Counts the output, reports progress, and marks failures as the output's and not the input's.
struct Metered<W> {
    target: W,
    position: u64,
    size: u64,
    place: Place,
    cx: Context,
}

impl<W> Metered<W> {
    fn own(&self, error: io::Error) -> io::Error {
        Error::from(error).at(&self.place).into()
    }
}

impl<W: Write> Write for Metered<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.target.write(bytes).map_err(|error| self.own(error))?;
        self.position += written as u64;
        self.cx.advance(self.position.saturating_sub(self.size))?;
        self.size = self.size.max(self.position);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.target.flush().map_err(|error| self.own(error))
    }
}

impl<W: Seek> Seek for Metered<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.target.seek(to).map_err(|error| self.own(error))?;
        Ok(self.position)
    }
}
