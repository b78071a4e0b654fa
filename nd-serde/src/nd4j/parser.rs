//! The one parser of records, which data sets, normalizers and models build on.

use nd_core::internal::SliceMut;
use nd_core::{Code, DType, Error, Limit, ReleaseRange, Result};
use nd_io::{RawValues, Reader, Source, TensorInfo};

use super::compression::{Decoder, Descriptor};
use super::header::{Contents, Header};
use crate::codec::ARRAY;

/// Reads records one after another. As a [`Source`] it is a file of one array.
#[derive(Debug)]
pub struct Records<'a> {
    reader: Reader<'a>,
    body: Body<'a>,
    current: Option<StoredHeader>,
    written_by: Option<ReleaseRange>,
    /// What all `THRESHOLD` buffers so far stand for.
    sparse_size: u64,
}

#[derive(Debug)]
enum Body<'a> {
    Plain(RawValues),
    Compressed(Box<Decoder<'a>>),
}

/// The header of a record as it was stored.
#[derive(Clone, Debug)]
pub(super) struct StoredHeader {
    pub bytes: Vec<u8>,
    pub written_by: ReleaseRange,
}

/// The values that follow a header.
struct Extent {
    dtype: DType,
    count: usize,
    /// Whether the input is known to have bytes for all of them.
    is_backed: bool,
}

#[expect(clippy::missing_errors_doc, reason = "each fails where the input does")]
impl<'a> Records<'a> {
    /// Starts before the first record.
    pub fn new(reader: Reader<'a>) -> Self {
        Self {
            reader,
            body: Body::Plain(RawValues::NONE),
            current: None,
            written_by: None,
            sparse_size: 0,
        }
    }

    #[expect(clippy::unnecessary_wraps, reason = "every format's `open` has this signature")]
    pub(crate) fn open(reader: Reader<'a>) -> Result<Self> {
        Ok(Self::new(reader))
    }

    /// Whether a record has been begun.
    pub(crate) fn has_begun(&self) -> bool {
        self.current.is_some()
    }

    /// Passes over the rest of the current record, and lends the reader for what lies between records.
    pub fn between(&mut self) -> Result<&mut Reader<'a>> {
        if let Body::Plain(values) = &mut self.body {
            values.skip_rest(&mut self.reader)?;
        }
        Ok(&mut self.reader)
    }

    /// Reads the header of the next record.
    pub fn begin(&mut self, name: &str) -> Result<TensorInfo> {
        self.begin_with(name, Header::read)
    }

    /// Like [`begin`](Self::begin), for formats that frame a buffer in their own way.
    pub(crate) fn begin_with(
        &mut self,
        name: &str,
        read_header: impl FnOnce(&mut Reader<'a>) -> Result<Header>,
    ) -> Result<TensorInfo> {
        let start = self.between()?.here();
        self.open_values(name, read_header).map_err(|error| error.at(&start))
    }

    fn open_values(
        &mut self,
        name: &str,
        read_header: impl FnOnce(&mut Reader<'a>) -> Result<Header>,
    ) -> Result<TensorInfo> {
        let (header, mut bytes) = self.reader.capture(read_header)?;
        let Extent { dtype, count: stored_count, is_backed } = match header.contents {
            Contents::Plain { dtype, count, endian } => {
                self.body = Body::Plain(RawValues::begin(&self.reader, dtype, count, endian)?);
                Extent { dtype, count, is_backed: self.reader.remaining().is_some() }
            }
            Contents::Compressed(ref descriptor) => self.open_compressed(descriptor)?,
        };
        if let Some(flagged) = header.flagged
            && flagged != dtype
        {
            let message = format!(
                "the shape record says {flagged}, but the buffer holds {dtype}; DL4J cannot compute with it"
            );
            self.reader.warn(Code::Structure, message);
        }

        let count = stored_count.saturating_sub(header.offset);
        header.layout.check_fits(count)?;
        if header.offset > 0 {
            self.skip_offset(dtype, stored_count - count, &mut bytes)?;
        }

        let so_far = self.written_by.unwrap_or(header.written_by);
        self.written_by = Some(so_far.narrow(header.written_by));
        self.current = Some(StoredHeader { bytes, written_by: header.written_by });
        Ok(TensorInfo { name: name.to_owned(), dtype, layout: header.layout, count, is_backed })
    }

    fn open_compressed(&mut self, descriptor: &Descriptor) -> Result<Extent> {
        let decoder = Decoder::open(&mut self.reader, descriptor)?;
        self.sparse_size = self.sparse_size.saturating_add(decoder.sparse_size());
        let limits = self.reader.cx().limits();
        limits.check(Limit::Sparse, self.sparse_size, "the size of the THRESHOLD data")?;

        let extent = Extent { dtype: decoder.dtype(), count: decoder.count(), is_backed: false };
        self.body = Body::Compressed(Box::new(decoder));
        Ok(extent)
    }

    /// Reads past the values before an array's offset, keeping them among the header's bytes.
    fn skip_offset(&mut self, dtype: DType, count: usize, header: &mut Vec<u8>) -> Result<()> {
        let Body::Plain(values) = &mut self.body else {
            return Err(Error::new(
                Code::Unsupported,
                "a compressed array with an offset is not supported",
            ));
        };
        header.extend(values.take_bytes(&mut self.reader, (count * dtype.size()) as u64)?);
        Ok(())
    }

    pub(super) fn stored_header(&self) -> Option<&StoredHeader> {
        self.current.as_ref()
    }

    /// The compressed bytes of the current record, if it is compressed.
    pub(super) fn payload(&self) -> Result<Option<Vec<u8>>> {
        match &self.body {
            Body::Plain(_) => Ok(None),
            Body::Compressed(decoder) => decoder.payload().map(Some),
        }
    }
}

impl Source for Records<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        if self.has_begun() { Ok(None) } else { self.begin(ARRAY).map(Some) }
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        match &mut self.body {
            Body::Plain(values) => values.fill(&mut self.reader, out),
            Body::Compressed(decoder) => decoder.fill(out),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.between()?.finish()
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        self.written_by
    }
}

/// Implements the rest of [`Source`] by a field that is one.
macro_rules! forward_to {
    ($field:ident) => {
        fn fill(&mut self, out: nd_core::internal::SliceMut<'_>) -> nd_core::Result<()> {
            self.$field.fill(out)
        }

        fn finish(&mut self) -> nd_core::Result<()> {
            self.$field.finish()
        }

        fn written_by(&self) -> Option<nd_core::ReleaseRange> {
            self.$field.written_by()
        }
    };
}

pub(crate) use forward_to;
