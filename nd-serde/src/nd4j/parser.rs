//! The one parser of records, which data sets, normalizers and models build on.

use nd_core::internal::SliceMut;
use nd_core::{Code, DType, Error, Limit, ReleaseRange, Result};
use nd_io::{RawValues, Reader, Source, Tensor, TensorInfo};

use super::Record;
use super::header::{Contents, Header, MAGIC_LEN, has_magic, is_cut_magic};
use super::record::{Form, StoredValues};
use crate::compression::Decoder;
use crate::internal::ARRAY;

/// Reads records one after another. As a [`Source`] it is a file of one array.
#[derive(Debug)]
pub struct Records<'a> {
    reader: Reader<'a>,
    body: Body<'a>,
    /// The header of the current record, parsed and as bytes.
    current: Option<(Header, Vec<u8>)>,
    written_by: Option<ReleaseRange>,
    /// What all `THRESHOLD` buffers so far stand for.
    sparse_size: u64,
}

#[derive(Debug)]
enum Body<'a> {
    Plain(RawValues),
    Compressed(Box<Decoder<'a>>),
}

#[allow(clippy::missing_errors_doc)]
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
        let (dtype, stored, is_backed);
        (self.body, dtype, stored, is_backed) = match &header.contents {
            &Contents::Plain { dtype, count, endian } => {
                let values = RawValues::begin(&self.reader, dtype, count, endian)?;
                (Body::Plain(values), dtype, count, self.reader.remaining().is_some())
            }
            Contents::Compressed(descriptor) => {
                let decoder = Decoder::open(&mut self.reader, descriptor)?;
                self.sparse_size = self.sparse_size.saturating_add(decoder.sparse_size());
                self.reader.cx().limits().check(
                    Limit::Sparse,
                    self.sparse_size,
                    "the size of the THRESHOLD data",
                )?;
                let (dtype, count) = (decoder.dtype(), decoder.count());
                (Body::Compressed(Box::new(decoder)), dtype, count, false)
            }
        };
        if let Some(flagged) = header.flagged.filter(|&flagged| flagged != dtype) {
            let message = format!(
                "the shape record says {flagged}, but the buffer holds {dtype}; DL4J cannot compute with it"
            );
            self.reader.warn(Code::Structure, message);
        }
        let count = stored.saturating_sub(header.offset);
        header.layout.check_fits(count)?;
        if header.offset > 0 {
            self.skip_offset(dtype, stored - count, &mut bytes)?;
        }

        let info = TensorInfo {
            name: name.to_owned(),
            dtype,
            layout: header.layout.clone(),
            count,
            is_backed,
        };
        self.written_by = Some(
            self.written_by.map_or(header.written_by, |so_far| so_far.narrow(header.written_by)),
        );
        self.current = Some((header, bytes));
        Ok(info)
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

    /// Reads the values of the record that `info` came from, cast to `dtype` if one is given.
    pub fn take(&mut self, info: TensorInfo, dtype: Option<DType>) -> Result<Record> {
        let is_cast = dtype.is_some_and(|dtype| dtype != info.dtype);
        let (layout, values) = Tensor::of_source(info, self).cast(dtype).into_stored()?;
        let Some((header, header_bytes)) = self.current.clone() else {
            return Ok(layout.array(values)?.into());
        };
        let (array, stored_values) = match &self.body {
            Body::Compressed(decoder) => {
                (layout.array(values)?, StoredValues::Payload(decoder.payload()?))
            }
            Body::Plain(_) if layout.is_dense() && layout.len() == values.len() => {
                (layout.array(values)?, StoredValues::TheArray)
            }
            Body::Plain(_) => {
                (layout.view(values.as_slice())?.pack_any_order()?, StoredValues::Buffer(values))
            }
        };
        let form = if is_cast {
            Form::default()
        } else {
            Form::Stored { header: header_bytes, values: stored_values }
        };
        Ok(Record::loaded(array, form, header.written_by))
    }

    /// Reads the whole next record.
    pub fn record(&mut self, name: &str, dtype: Option<DType>) -> Result<Record> {
        let info = self.begin(name)?;
        self.take(info, dtype)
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

/// Records that follow one another to the end of the input, as `array_0`, `array_1` and so on.
#[derive(Debug)]
pub struct Sequence<'a> {
    records: Records<'a>,
    count: usize,
}

impl<'a> Sequence<'a> {
    /// Starts before the first record.
    pub fn new(reader: Reader<'a>) -> Self {
        Self { records: Records::new(reader), count: 0 }
    }
}

impl Source for Sequence<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        // Whatever is no record is left for `finish` to report as trailing bytes.
        let head = self.records.between()?.peek(MAGIC_LEN)?;
        if self.count > 0 && !has_magic(head) && !is_cut_magic(head) {
            return Ok(None);
        }
        self.count += 1;
        self.records.begin(&format!("{ARRAY}_{}", self.count - 1)).map(Some)
    }

    forward_to!(records);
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
