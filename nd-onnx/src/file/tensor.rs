//! A tensor of an ONNX file, whose values are read on demand.

use nd_core::internal::{Layout, SliceMut, counted};
use nd_core::{Array, Code, DType, Error, Limit, Order, Result};
use nd_io::{Blob, Context, Endian, RawValues, Reader, Source, Tensor, TensorInfo};

use super::external::DataFiles;
use super::wire::Fields;
use crate::proto::{self, Entry};

/// ONNX's element types by their number, which starts at 1.
const ELEMENT_TYPES: [Result<DType, &str>; 16] = [
    Ok(DType::F32),
    Ok(DType::U8),
    Ok(DType::I8),
    Ok(DType::U16),
    Ok(DType::I16),
    Ok(DType::I32),
    Ok(DType::I64),
    Err("string"),
    Ok(DType::Bool),
    Ok(DType::F16),
    Ok(DType::F64),
    Ok(DType::U32),
    Ok(DType::U64),
    Err("complex64"),
    Err("complex128"),
    Ok(DType::BF16),
];

/// The element type of this number, or the name of one that nd does not have.
pub(crate) fn element_type(number: i64) -> Result<DType, String> {
    let index = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
    match index.and_then(|index| ELEMENT_TYPES.get(index)) {
        Some(known) => known.map_err(str::to_owned),
        None => Err(format!("type {number}")),
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stored {
    pub name: String,
    layout: Layout,
    pub dtype: Result<DType, String>,
    /// The values, in little-endian bytes.
    bytes: Blob<'static>,
}

/// The fields of a `TensorProto`.
#[derive(Default)]
struct Parts {
    name: String,
    dims: Vec<i64>,
    data_type: i64,
    /// `raw_data`, or packed `float_data` or `double_data`.
    packed: Option<Blob<'static>>,
    unpacked_floats: Vec<u8>,
    ints: Vec<i64>,
    external_data: Vec<Entry>,
    is_external: bool,
}

impl Stored {
    pub(super) fn parse(mut fields: Fields<'_>, data_files: &mut DataFiles) -> Result<Self> {
        let mut parts = Parts::default();
        while let Some(number) = fields.next()? {
            match number {
                1 => fields.add_ints(&mut parts.dims)?,
                2 => parts.data_type = fields.int()?,
                4 | 10 if !fields.is_bytes() => fields.add_fixed(&mut parts.unpacked_floats)?,
                4 | 9 | 10 if parts.packed.is_none() => parts.packed = Some(fields.blob()?),
                4 | 9 | 10 => return Err(fields.fault("a tensor has its values twice")),
                5 | 7 | 11 => fields.add_ints(&mut parts.ints)?,
                8 => parts.name = fields.text()?,
                13 => parts.external_data.push(parse_entry(fields.message()?)?),
                14 => parts.is_external = fields.int()? == i64::from(proto::EXTERNAL),
                _ => {}
            }
        }
        fields.check(Limit::Rank, parts.dims.len() as u64, "the rank of a tensor")?;

        let subject = format!("tensor {:?}", parts.name);
        Self::of_parts(parts, data_files).map_err(|error| error.about(subject))
    }

    fn of_parts(mut parts: Parts, data_files: &mut DataFiles) -> Result<Self> {
        let sides: Result<Vec<usize>, _> = parts.dims.iter().map(|&side| side.try_into()).collect();
        let negative = |_| Error::new(Code::Shape, format!("{:?} is no shape", parts.dims));
        let layout = Layout::packed(&sides.map_err(negative)?, Order::C)?;
        let dtype = element_type(parts.data_type);
        let size = dtype.as_ref().map_or(1, |dtype| dtype.size());

        let bytes = if parts.is_external {
            data_files.section(&parts.external_data)?
        } else if let Some(packed) = parts.packed {
            packed
        } else {
            // Each narrow value, the bits of a 16-bit float too, has an integer of its own.
            let narrowed =
                parts.ints.iter().flat_map(|int| int.to_le_bytes().into_iter().take(size));
            parts.unpacked_floats.extend(narrowed);
            Blob::memory(parts.unpacked_floats, &Context::default())
        };

        let needed = (layout.len() * size) as u64;
        // External data without a length go on to the end of their file.
        let may_be_longer = parts.is_external && !has_length(&parts.external_data);
        let fits = bytes.len() == needed || (may_be_longer && bytes.len() > needed);
        if let Ok(dtype) = dtype
            && !fits
        {
            let message = format!(
                "{dtype} {:?} takes {}, but it has {}",
                layout.shape(),
                counted(needed, "byte"),
                bytes.len()
            );
            return Err(Error::new(Code::Shape, message));
        }

        let bytes = bytes.section(0, needed);
        if parts.is_external && dtype.is_ok() {
            data_files.count(&bytes)?;
        }
        Ok(Self { name: parts.name, layout, dtype, bytes })
    }

    /// The value of a `Constant` that lists its numbers.
    pub(super) fn of_bytes(dtype: DType, shape: &[usize], bytes: Vec<u8>) -> Result<Self> {
        let layout = Layout::packed(shape, Order::C)?;
        let bytes = Blob::memory(bytes, &Context::default());
        Ok(Self { name: String::new(), layout, dtype: Ok(dtype), bytes })
    }

    #[cfg(feature = "predict")]
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The values as the engine has them: as `float32`, or as `int64`.
    pub fn load(&self) -> Result<Array> {
        let mut source = Tensors::new([self.clone()]);
        let Some(info) = source.next()? else { return Err(self.unreadable()) };
        let dtype = if info.dtype.is_float() { DType::F32 } else { DType::I64 };
        Tensor::of_source(info, &mut source).cast(Some(dtype)).into_array()
    }

    /// The same as a message, for a tensor that stays within a node.
    pub fn to_proto(&self) -> Result<proto::Tensor> {
        if self.dtype.is_err() {
            return Ok(proto::Tensor { name: self.name.clone(), ..proto::Tensor::default() });
        }
        Ok(proto::Tensor::of_array(&self.name, &self.load()?))
    }

    fn unreadable(&self) -> Error {
        let type_name = self.dtype.clone().map_or_else(|name| name, |dtype| dtype.to_string());
        let message = format!("tensor {:?} is of {type_name}, which nd does not read", self.name);
        Error::new(Code::Unsupported, message)
    }

    /// Why it is not among the file's tensors, if it is not.
    pub(super) fn omission(&self) -> Option<Error> {
        self.dtype.is_err().then(|| self.unreadable())
    }
}

fn has_length(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| entry.key == "length")
}

pub(super) fn parse_entry(mut fields: Fields<'_>) -> Result<Entry> {
    let mut entry = Entry::default();
    while let Some(number) = fields.next()? {
        match number {
            1 => entry.key = fields.text()?,
            2 => entry.value = fields.any_text()?,
            _ => {}
        }
    }
    if entry.key.is_empty() {
        return Err(fields.fault("an entry has no key"));
    }
    Ok(entry)
}

/// Streams tensors, and passes over those of a type that nd does not have.
pub(super) struct Tensors {
    waiting: std::vec::IntoIter<Stored>,
    current: Option<(Reader<'static>, RawValues)>,
}

impl Tensors {
    pub fn new(tensors: impl IntoIterator<Item = Stored>) -> Self {
        Self { waiting: Vec::from_iter(tensors).into_iter(), current: None }
    }
}

impl Source for Tensors {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        for Stored { name, layout, dtype, bytes } in self.waiting.by_ref() {
            let Ok(dtype) = dtype else { continue };
            let reader = bytes.reader();
            let values = RawValues::begin(&reader, dtype, layout.len(), Endian::Little)?;
            self.current = Some((reader, values));
            return Ok(Some(TensorInfo::new(name, dtype, layout, true)));
        }
        Ok(None)
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        match &mut self.current {
            Some((reader, values)) => values.fill(reader, out),
            None => Ok(()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
