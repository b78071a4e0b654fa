//! An array that remembers how it was stored, so that it can be written back with the same bytes.

use std::io::{Read, Write};
use std::path::Path;

use nd_core::internal::{Buffer, Loss};
use nd_core::{
    Array, ArrayView, ArrayViewMut, DType, Order, ReadOptions, ReleaseRange, Result, Saved,
    Warning, WriteOptions,
};
use nd_io::{Blob, Context, Endian, Reader, Source, Tensor, TensorInfo, Writer};

use super::compression::Compression;
use super::encode::Encoding;
use super::parser::Records;
use crate::codec::ARRAY;
use crate::element_types::ElementType;

/// An array together with the way in which it was stored.
///
/// A record that was read is written back with the same bytes, in its own era and codec, unless
/// [`WriteOptions::with_release`] names a release that writes otherwise.
///
/// ```
/// use nd_serde::nd4j::{Compression, Record};
/// use nd_serde::{Array, ndarray::Array2};
///
/// let zeros = Array::from(Array2::<f32>::zeros((100, 100)));
/// let mut bytes = Vec::new();
/// Record::from(zeros.clone()).with_compression(Compression::Gzip).write(&mut bytes)?;
///
/// assert!(bytes.len() < 400);
/// assert_eq!(Record::read(bytes.as_slice())?.into_array(), zeros);
/// # Ok::<(), nd_serde::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Record {
    array: Array,
    form: Form,
    written_by: Option<ReleaseRange>,
    warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
enum Form {
    New(Encoding),
    Stored { header: Vec<u8>, values: StoredValues },
}

impl Default for Form {
    fn default() -> Self {
        Self::New(Encoding::default())
    }
}

/// What follows a stored header.
#[derive(Clone, Debug)]
enum StoredValues {
    /// Exactly the array's own storage, as in nearly every file.
    TheArray,
    /// A buffer with values that the array does not show, or shows twice.
    Buffer(Buffer),
    /// Compressed bytes.
    Payload(Vec<u8>),
}

impl From<Array> for Record {
    fn from(array: Array) -> Self {
        Self { array, form: Form::default(), written_by: None, warnings: Vec::new() }
    }
}

impl Record {
    /// Loads the record in a file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or does not start with a sound record.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &ReadOptions::new())
    }

    /// Like [`Record::load`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Record::load`].
    pub fn load_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let cx = Context::reading(options);
        let blob = Blob::open(path.as_ref(), &cx)?;
        let record = Self::read_whole(blob.reader(), options.dtype())?;
        Ok(Self { warnings: cx.findings().warnings(), ..record })
    }

    /// Reads a file or an entry that holds one record.
    pub(crate) fn read_whole(reader: Reader<'_>, dtype: Option<DType>) -> Result<Self> {
        let mut records = Records::new(reader);
        let record = records.record(ARRAY, dtype)?;
        records.finish()?;
        Ok(record)
    }

    /// Reads one record from a stream, and takes no byte after it.
    ///
    /// # Errors
    ///
    /// If the stream fails, or does not start with a sound record.
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &ReadOptions::new())
    }

    /// Like [`Record::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Record::read`].
    pub fn read_with(stream: impl Read, options: &ReadOptions) -> Result<Self> {
        let cx = Context::reading(options);
        let record = Records::new(Reader::of_stream(stream, &cx)).record(ARRAY, options.dtype())?;
        Ok(Self { warnings: cx.findings().warnings(), ..record })
    }

    /// Saves the record. The file at `path` is replaced only once the new one is whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or the release or the codec cannot hold the array.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Saved> {
        self.save_with(path, &WriteOptions::new())
    }

    /// Like [`Record::save`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Record::save`].
    pub fn save_with(&self, path: impl AsRef<Path>, options: &WriteOptions) -> Result<Saved> {
        nd_io::save(path.as_ref(), options, |out| self.encode(out, ARRAY))
    }

    /// Writes the record to a stream.
    ///
    /// # Errors
    ///
    /// If the stream fails, or the release or the codec cannot hold the array.
    pub fn write(&self, stream: impl Write) -> Result<Saved> {
        self.write_with(stream, &WriteOptions::new())
    }

    /// Like [`Record::write`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Record::write`].
    pub fn write_with(&self, mut stream: impl Write, options: &WriteOptions) -> Result<Saved> {
        nd_io::write(&mut stream, options, |out| self.encode(out, ARRAY))
    }

    /// Has the record written anew, in this order. That also settles the order of a vector,
    /// which its strides do not.
    #[must_use]
    pub fn with_order(self, order: Order) -> Self {
        let encoding = Encoding { order: Some(order), ..self.encoding() };
        Self { form: Form::New(encoding), ..self }
    }

    /// Has the record written anew, with this codec or none.
    #[must_use]
    pub fn with_compression(self, compression: impl Into<Option<Compression>>) -> Self {
        let encoding = Encoding { compression: compression.into(), ..self.encoding() };
        Self { form: Form::New(encoding), ..self }
    }

    /// The array.
    pub fn view(&self) -> ArrayView<'_> {
        self.array.view()
    }

    /// The array, for changing. The record keeps its era, but a stored codec is dropped.
    pub fn view_mut(&mut self) -> ArrayViewMut<'_> {
        if self.has_stored_values() {
            let release = self.written_by.map(ReleaseRange::latest);
            self.form = Form::New(Encoding { release, ..Encoding::default() });
        }
        self.array.view_mut()
    }

    /// Gives up the array.
    pub fn into_array(self) -> Array {
        self.array
    }

    /// The releases that may have written the record; `None` for a new one.
    pub fn written_by(&self) -> Option<ReleaseRange> {
        self.written_by
    }

    /// What was odd about the input.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn encoding(&self) -> Encoding {
        match self.form {
            Form::New(encoding) => encoding,
            Form::Stored { .. } => Encoding::default(),
        }
    }

    /// Whether the release that the output is for, if one is named, may have written the record.
    fn suits(&self, out: &Writer<'_>) -> bool {
        let Some(target) = out.cx().target() else { return true };
        self.written_by.is_some_and(|range| range.contains(target))
    }
}

/// What a file that is made of records does with a [`Record`].
#[doc(hidden)]
pub trait RecordExt {
    /// Whether it keeps values apart from its array, such as compressed ones, and writes those.
    fn has_stored_values(&self) -> bool;

    /// The record in another type, and still in its own era if that has the type.
    ///
    /// # Errors
    ///
    /// If ND4J has no such type, or there is no memory for the values.
    fn cast(&self, dtype: DType) -> Result<(Record, Loss)>;

    /// Writes the record as part of a larger file, in which it is called `name`.
    ///
    /// # Errors
    ///
    /// As for [`Record::write`].
    fn encode(&self, out: &mut Writer<'_>, name: &str) -> Result<()>;
}

impl RecordExt for Record {
    fn has_stored_values(&self) -> bool {
        matches!(&self.form, Form::Stored { values, .. } if !matches!(values, StoredValues::TheArray))
    }

    fn cast(&self, dtype: DType) -> Result<(Self, Loss)> {
        let (array, loss) = self.view().cast_counting(dtype)?;
        let since = ElementType::of(dtype)?.since;
        let release = self.written_by.map(ReleaseRange::latest).filter(|&release| release >= since);

        let form = Form::New(Encoding { release, ..Encoding::default() });
        Ok((Self { form, ..Self::from(array) }, loss))
    }

    fn encode(&self, out: &mut Writer<'_>, name: &str) -> Result<()> {
        let tensor = Tensor::of_view(name, self.view())?;
        if let Form::Stored { header, values } = &self.form
            && self.suits(out)
        {
            out.put(header)?;
            return values.write(out, tensor);
        }
        self.encoding().write(out, tensor)
    }
}

impl StoredValues {
    fn write(&self, out: &mut Writer<'_>, array: Tensor<'_>) -> Result<()> {
        match self {
            Self::TheArray => {
                array.for_each_unordered(&mut |values| out.put_values(values, Endian::Big))
            }
            Self::Buffer(buffer) => out.put_values(buffer.as_slice(), Endian::Big),
            Self::Payload(payload) => out.put(payload),
        }
    }
}

#[expect(clippy::missing_errors_doc, reason = "each fails where the input does")]
impl Records<'_> {
    /// Reads the whole next record.
    pub fn record(&mut self, name: &str, dtype: Option<DType>) -> Result<Record> {
        let info = self.begin(name)?;
        self.take(info, dtype)
    }

    /// Reads the values of the record that `info` came from, cast to `dtype` if one is given.
    pub fn take(&mut self, info: TensorInfo, dtype: Option<DType>) -> Result<Record> {
        let is_cast = dtype.is_some_and(|dtype| dtype != info.dtype);
        let (layout, buffer) = Tensor::of_source(info, self).cast(dtype).into_stored()?;
        let Some(header) = self.stored_header() else {
            return Ok(layout.array(buffer)?.into());
        };

        let (array, values) = match self.payload()? {
            Some(payload) => (layout.array(buffer)?, StoredValues::Payload(payload)),
            None if layout.is_dense() && layout.len() == buffer.len() => {
                (layout.array(buffer)?, StoredValues::TheArray)
            }
            None => {
                (layout.view(buffer.as_slice())?.pack_any_order()?, StoredValues::Buffer(buffer))
            }
        };
        let form = if is_cast {
            Form::default()
        } else {
            Form::Stored { header: header.bytes.clone(), values }
        };
        Ok(Record { array, form, written_by: Some(header.written_by), warnings: Vec::new() })
    }
}
