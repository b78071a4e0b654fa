//! Readers over decoded data: gzip, and any other decoder that implements `Read`.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use nd_core::{Code, Error, Limit, Limits};

use crate::Reader;

impl<'a> Reader<'a> {
    /// Reads the rest of this reader as gzip.
    #[must_use]
    pub fn gunzip(self) -> Self {
        self.decode("gzip", None, MultiGzDecoder::new)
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
        let (place, cx) = (self.origin().clone(), self.cx().clone());
        let guarded =
            Guarded { decoder: decoder(self), encoding, limits: *cx.limits(), produced: 0 };
        Self::of_decoder(guarded, size, place, cx)
    }
}

/// Bounds a decoder's output, and tells its complaints about the data from failures to read.
struct Guarded<D> {
    decoder: D,
    encoding: &'static str,
    limits: Limits,
    produced: u64,
}

impl<D: Read> Read for Guarded<D> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(out).map_err(|error| blame_data(error, self.encoding))?;
        self.produced += read as u64;
        self.limits.check(Limit::Expanded, self.produced, "the size of the unpacked data")?;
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
