//! Readers over decoded data: gzip, and any other decoder that implements `Read`.

use std::io::{self, BufRead, Read};
use std::path::Path;

use flate2::bufread::GzDecoder;
use nd_core::internal::counted;
use nd_core::{Code, Error, Limit, Result, Warning};

use crate::{Blob, Context, Reader};

/// With the one compression method that gzip has.
const GZIP_MAGIC: &[u8] = &[0x1F, 0x8B, 8];

/// Whether an output's name asks for gzip.
pub fn has_gzip_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

impl<'a> Blob<'a> {
    /// Whether the bytes start as gzip does.
    pub fn is_gzip(&self) -> Result<bool> {
        Ok(self.head(GZIP_MAGIC.len())? == GZIP_MAGIC)
    }

    /// A reader of the bytes inside a gzip, or else of the bytes themselves.
    pub fn gunzipped_reader(&self) -> Result<Reader<'a>> {
        Ok(if self.is_gzip()? { self.reader().gunzip() } else { self.reader() })
    }

    /// The bytes inside a gzip, in a temporary file if they are many, or else the blob itself.
    pub fn gunzipped(&self) -> Result<Self> {
        if self.is_gzip()? { self.reader().gunzip().spool() } else { Ok(self.clone()) }
    }
}

impl<'a> Reader<'a> {
    /// Reads the rest of this reader as gzip.
    #[must_use]
    pub fn gunzip(self) -> Self {
        self.decode("gzip", None, |packed| Members { current: Some(GzDecoder::new(packed)) })
    }

    /// Reads the rest into memory or, if it is long, a temporary file.
    pub fn spool(mut self) -> Result<Blob<'static>> {
        let cx = self.cx().clone();
        Ok(Blob::spool_part(&mut self, &cx)?.named(self.origin().clone()))
    }

    /// Reads the rest of this reader through a decoder of the named encoding.
    ///
    /// `size` is a bound on the decoded bytes that the encoded ones justify, if there is one.
    #[must_use]
    pub fn decode<D: Read + 'a>(
        self,
        encoding: &'static str,
        size: Option<u64>,
        decoder: impl FnOnce(Self) -> D,
    ) -> Self {
        let place = self.origin().clone();
        let cx = self.cx().clone();
        let guarded = Guarded { decoder: decoder(self), encoding, cx: cx.clone(), produced: 0 };
        Self::of_decoder(guarded, size, place, cx)
    }
}

/// The members of a gzip file. `MultiGzDecoder` refuses the padding and the trailing bytes that
/// gzip and Java accept.
struct Members<'a> {
    /// `None` after the last.
    current: Option<GzDecoder<Reader<'a>>>,
}

impl Read for Members<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.current {
            let read = member.read(out)?;
            if read > 0 || out.is_empty() {
                return Ok(read);
            }

            let has_next = find_next_member(member.get_mut())?;
            let finished = self.current.take().filter(|_| has_next);
            self.current = finished.map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Passes over any padding of zeros, and reports bytes that are no further member.
fn find_next_member(packed: &mut Reader<'_>) -> Result<bool> {
    let end = packed.here();
    let end_offset = packed.offset();
    while let zeros @ 1.. = packed.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
        packed.consume(zeros);
    }
    if packed.at_end()? {
        return Ok(false);
    }
    // A part of the magic number is a member that was cut off.
    if GZIP_MAGIC.starts_with(packed.peek(GZIP_MAGIC.len())?) {
        return Ok(true);
    }

    packed.pass(u64::MAX, |_| Ok(()))?;
    let trailing = counted(packed.offset() - end_offset, "trailing byte");
    let message = format!("the gzip data ends here, but the file has {trailing}");
    if packed.cx().is_validating() {
        packed.cx().findings().fault(Err(Error::new(Code::TrailingBytes, message).at(&end)));
    } else {
        packed.cx().findings().warn(Warning::new(Code::TrailingBytes, end, message));
    }
    Ok(false)
}

/// Bounds a decoder's output, and tells its complaints about the data from failures to read.
struct Guarded<D> {
    decoder: D,
    encoding: &'static str,
    cx: Context,
    produced: u64,
}

impl<D: Read> Read for Guarded<D> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(out).map_err(|error| blame_data(error, self.encoding))?;
        self.produced += read as u64;
        self.cx.limits().check(Limit::Expanded, self.produced, "the size of the unpacked data")?;
        self.cx.check_ratio(self.produced)?;
        Ok(read)
    }
}

/// Our readers wrap each failure of theirs in an [`Error`], so any other comes from the decoder.
pub(crate) fn blame_data(error: io::Error, encoding: &str) -> Error {
    error.downcast().unwrap_or_else(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Error::new(Code::Truncated, format!("the {encoding} data is cut off"))
        }
        _ => Error::new(Code::Structure, format!("the {encoding} data is damaged: {error}")),
    })
}
