//! The checked cursor beneath every parser.

mod buffer;
mod input;

use std::fmt::{self, Display};
use std::io::{self, BufRead, Read};

use byteorder::ByteOrder;
use nd_core::internal::{counted, reserve};
use nd_core::{Code, Error, Place, Result, Warning};

use self::buffer::Buffer;
use self::input::Input;
use crate::{Blob, Context};

const BUFFER_SIZE: usize = 64 << 10;
/// A file is read in small pieces at its start and after a jump, where a header may be all that is wanted.
const FIRST_PIECE: usize = 4 << 10;

/// The checked cursor beneath every parser.
///
/// Methods take a `what` that names the thing being read, for the error if it is not there.
pub struct Reader<'a> {
    input: Input<'a>,
    buffer: Buffer,
    offset: u64,
    /// A size that the data cannot exceed, and that the bytes present justify allocating.
    size: Option<u64>,
    /// How many bytes the next refill takes, even if fewer are wanted.
    piece_len: usize,
    captured: Option<Vec<u8>>,
    place: Place,
    cx: Context,
}

impl<'a> Blob<'a> {
    /// A checked reader from the start.
    pub fn reader(&self) -> Reader<'a> {
        let input = Input::Blob { blob: self.clone(), position: 0 };
        let reader = Reader::new(input, Some(self.len()), self.place().clone(), self.cx().clone());
        Reader { piece_len: FIRST_PIECE, ..reader }
    }
}

macro_rules! numbers {
    ($($name:ident => $read:ident),*) => {$(
        #[doc = concat!("Reads one `", stringify!($name), "`.")]
        pub fn $name<E: ByteOrder>(&mut self, what: &str) -> Result<$name> {
            Ok(E::$read(&self.array::<{ size_of::<$name>() }>(what)?))
        }
    )*};
}

impl<'a> Reader<'a> {
    /// Reads a caller's stream, and takes no byte more than the parser asks for.
    pub fn of_stream(stream: impl Read + 'a, cx: &Context) -> Self {
        let input = Input::Stream { stream: Box::new(stream), position: 0 };
        Self { piece_len: 0, ..Self::new(input, None, Place::default(), cx.clone()) }
    }

    pub(crate) fn of_decoder(
        decoder: impl Read + 'a,
        size: Option<u64>,
        place: Place,
        cx: Context,
    ) -> Self {
        Self::new(Input::Decoded(Box::new(decoder)), size, place, cx)
    }

    fn new(input: Input<'a>, size: Option<u64>, place: Place, cx: Context) -> Self {
        Self {
            input,
            buffer: Buffer::default(),
            offset: 0,
            size,
            piece_len: BUFFER_SIZE,
            captured: None,
            place,
            cx,
        }
    }

    /// Allows buffering a caller's stream, for a format that runs to the stream's end anyway.
    #[must_use]
    pub fn reading_ahead(self) -> Self {
        Self { piece_len: BUFFER_SIZE, ..self }
    }

    /// The operation that this reader works for.
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    /// The number of bytes read so far.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The file and the entry.
    pub fn origin(&self) -> &Place {
        &self.place
    }

    /// The file, the entry and the offset of the next byte.
    pub fn here(&self) -> Place {
        self.place.at_offset(self.offset)
    }

    /// An error at the next byte.
    pub fn error(&self, code: Code, message: impl Into<String>) -> Error {
        Error::new(code, message).at(&self.here())
    }

    /// Records a warning at the next byte.
    pub fn warn(&self, code: Code, message: impl Into<String>) {
        self.cx.findings().warn(Warning::new(code, self.here(), message));
    }

    /// Runs a parser, and points its errors that have no offset yet to where it started.
    pub fn field<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = self.offset;
        parse(self).map_err(|error| error.at(&self.place.at_offset(start)))
    }

    /// Runs a parser, and also returns the bytes that it read. Captures do not nest.
    pub fn capture<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<u8>)> {
        const USUAL_HEADER: usize = 160;
        self.captured = Some(Vec::with_capacity(USUAL_HEADER));
        let parsed = parse(self);
        let bytes = self.captured.take().unwrap_or_default();
        Ok((parsed?, bytes))
    }

    /// At most how many bytes are left, if that is known.
    pub fn remaining(&self) -> Option<u64> {
        self.size.map(|size| size.saturating_sub(self.offset))
    }

    /// Fails at once if it is known that `bytes` more cannot follow.
    pub fn require(&self, bytes: u64, what: impl Display) -> Result<()> {
        if let Some(left) = self.remaining()
            && left < bytes
        {
            let expected = counted(bytes, "byte");
            let message = format!("expected {expected} for {what}, but the data ends after {left}");
            return Err(self.error(Code::Truncated, message));
        }
        Ok(())
    }

    /// The next `len` bytes, or fewer at the end, without reading past them.
    pub fn peek(&mut self, len: usize) -> Result<&[u8]> {
        while self.buffered().len() < len {
            let missing = len - self.buffered().len();
            if self.refill(missing)? == 0 {
                break;
            }
        }
        let buffered = self.buffered();
        Ok(&buffered[..len.min(buffered.len())])
    }

    /// Whether no byte is left.
    pub fn at_end(&mut self) -> Result<bool> {
        Ok(self.peek(1)?.is_empty())
    }

    /// Fills `out`.
    pub fn fill(&mut self, mut out: &mut [u8], what: &str) -> Result<()> {
        while !out.is_empty() {
            match self.read_some(out)? {
                0 => return Err(self.cut(what)),
                read => out = &mut out[read..],
            }
        }
        Ok(())
    }

    /// Reads a fixed number of bytes.
    pub fn array<const N: usize>(&mut self, what: &str) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes, what)?;
        Ok(bytes)
    }

    /// Reads one byte.
    pub fn u8(&mut self, what: &str) -> Result<u8> {
        Ok(self.array::<1>(what)?[0])
    }

    numbers! {
        u16 => read_u16, i32 => read_i32, u32 => read_u32,
        i64 => read_i64, u64 => read_u64, f64 => read_f64
    }

    /// Reads `len` bytes, allocating only as they arrive.
    pub fn bytes(&mut self, len: u64, what: &str) -> Result<Vec<u8>> {
        self.require(len, what)?;
        let bytes = self.up_to(len)?;
        if (bytes.len() as u64) < len { Err(self.cut(what)) } else { Ok(bytes) }
    }

    /// Reads to the end, or until there are `len` bytes.
    pub fn up_to(&mut self, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.pass(len, |piece| {
            reserve(&mut bytes, piece.len())?;
            bytes.extend_from_slice(piece);
            Ok(())
        })?;
        Ok(bytes)
    }

    /// Passes over `len` bytes; in a file, without reading them.
    pub fn skip(&mut self, len: u64, what: &str) -> Result<()> {
        self.require(len, what)?;
        if self.take_section(len).is_some() {
            return Ok(());
        }
        let passed = self.pass(len, |_| Ok(()))?;
        if passed < len { Err(self.cut(what)) } else { Ok(()) }
    }

    /// Passes over `len` bytes, and returns them to be read apart from this reader.
    pub fn split_off(&mut self, len: u64, what: &str) -> Result<Blob<'a>> {
        self.require(len, what)?;
        if let Some(section) = self.take_section(len) {
            return Ok(section);
        }
        let cx = self.cx.clone();
        let spooled =
            Blob::spool_part(&mut self.by_ref().take(len), &cx)?.named(self.place.clone());
        if spooled.len() < len { Err(self.cut(what)) } else { Ok(spooled) }
    }

    /// Reads to the end, so that any checksum is verified, and warns if bytes were left.
    pub fn finish(&mut self) -> Result<()> {
        let end = self.here();
        let left = match (&self.input, self.remaining()) {
            (Input::Blob { .. }, Some(left)) => left,
            _ => self.pass(u64::MAX, |_| Ok(()))?,
        };
        if left > 0 {
            let message =
                format!("the data ends here, but the file goes on for {}", counted(left, "byte"));
            self.cx.findings().warn(Warning::new(Code::TrailingBytes, end, message));
        }
        Ok(())
    }

    /// Like [`finish`](Self::finish), for a format whose `rule` makes further bytes invalid.
    pub fn finish_exactly(&mut self, rule: &str) -> Result<()> {
        if self.cx.is_validating() && !self.at_end()? {
            return Err(self.error(Code::TrailingBytes, format!("{rule}, but this one goes on")));
        }
        self.finish()
    }

    /// Lends the next bytes piece by piece, up to `len` or the end, and counts them.
    pub fn pass(&mut self, len: u64, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<u64> {
        let mut left = len;
        while left > 0 {
            let wanted = left.min(BUFFER_SIZE as u64) as usize;
            if self.buffered().is_empty() && self.refill(wanted)? == 0 {
                break;
            }
            let taken = wanted.min(self.buffered().len());
            visit(&self.buffered()[..taken]).map_err(|error| error.at(&self.here()))?;
            self.consume(taken);
            left -= taken as u64;
        }
        Ok(len - left)
    }

    /// Jumps over the next `len` bytes of a blob, which the caller has required, and returns them.
    pub(crate) fn take_section(&mut self, len: u64) -> Option<Blob<'a>> {
        let (Input::Blob { blob, position }, None) = (&mut self.input, &self.captured) else {
            return None;
        };
        let section = blob.section(self.offset, len);
        self.offset += len;
        if self.offset >= *position {
            *position = self.offset;
            self.buffer.clear();
            self.piece_len = FIRST_PIECE;
        } else {
            self.buffer.consume(len as usize);
        }
        Some(section)
    }

    fn cut(&self, what: &str) -> Error {
        self.error(Code::Truncated, format!("the data ends in the middle of {what}"))
    }

    fn buffered(&self) -> &[u8] {
        self.buffer.unread()
    }

    /// Reads from the input once, and says how many bytes came.
    fn refill(&mut self, wanted: usize) -> Result<usize> {
        let ahead = self.remaining().unwrap_or(u64::MAX).min(self.piece_len as u64) as usize;
        let room = wanted.max(ahead);
        self.piece_len = (4 * self.piece_len).min(BUFFER_SIZE);
        let outcome = self.buffer.append(room, |out| self.input.read(out, &self.cx));
        outcome.map_err(|error| error.at(&self.here()))
    }

    fn read_some(&mut self, out: &mut [u8]) -> Result<usize> {
        if self.buffered().is_empty() {
            if out.len() >= BUFFER_SIZE && self.captured.is_none() {
                let read =
                    self.input.read(out, &self.cx).map_err(|error| error.at(&self.here()))?;
                self.offset += read as u64;
                return Ok(read);
            }
            self.refill(out.len())?;
        }
        let read = out.len().min(self.buffered().len());
        out[..read].copy_from_slice(&self.buffered()[..read]);
        self.consume(read);
        Ok(read)
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        Ok(self.read_some(out)?)
    }
}

impl BufRead for Reader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)?;
        Ok(self.buffered())
    }

    fn consume(&mut self, len: usize) {
        if let Some(captured) = &mut self.captured {
            captured.extend_from_slice(&self.buffer.unread()[..len]);
        }
        self.buffer.consume(len);
        self.offset += len as u64;
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("at", &self.here()).finish_non_exhaustive()
    }
}
