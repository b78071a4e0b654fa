//! Output to a stream or into memory, buffered and counted.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};

use nd_core::{Error, Place, Result, Saved, WriteOptions};

use crate::writer::{BUFFER_SIZE, Sink};
use crate::{Meter, WriteContext, Writer};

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
    write_seeking(&mut bytes, options, body)?;
    Ok(bytes.into_inner())
}

/// Has `body` write to `target`, which errors call `place`.
pub(crate) fn run<W: Write>(
    target: W,
    place: &Place,
    options: &WriteOptions,
    as_sink: fn(&mut BufWriter<Metered<W>>) -> Sink<'_>,
    body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<Saved> {
    let cx = WriteContext::new(options);
    let meter = Meter::new(options.progress());
    let metered = Metered { target, position: 0, size: 0, place: place.clone(), meter };
    let mut out = BufWriter::with_capacity(4 * BUFFER_SIZE, metered);

    let outcome = body(&mut Writer::new(as_sink(&mut out), &cx)).and_then(|()| Ok(out.flush()?));
    // Dropping the buffer whole would still write it after a failure.
    let (metered, _unwritten) = out.into_parts();
    outcome?;
    Ok(cx.findings().saved(metered.size))
}

/// Counts the output, reports progress, and marks failures as the output's and not the input's.
pub(crate) struct Metered<W> {
    target: W,
    position: u64,
    size: u64,
    place: Place,
    meter: Meter,
}

impl<W> Metered<W> {
    fn blame(&self, error: io::Error) -> io::Error {
        Error::from(error).at(&self.place).into()
    }
}

impl<W: Write> Write for Metered<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.target.write(bytes).map_err(|error| self.blame(error))?;
        self.position += written as u64;
        self.meter.advance(self.position.saturating_sub(self.size))?;
        self.size = self.size.max(self.position);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.target.flush().map_err(|error| self.blame(error))
    }
}

impl<W: Seek> Seek for Metered<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.target.seek(to).map_err(|error| self.blame(error))?;
        Ok(self.position)
    }
}
