//! The arrays inside a SameDiff file.

use nd_core::internal::{Buffer, Layout, SliceMut, counted};
use nd_core::{Code, DType, Error, Order, ReleaseRange, Result};
use nd_io::{Blob, Context, Endian, RawValues, Reader, Source, TensorInfo};
use nd_serde::internal::{ExtraWord, ShapeInfo};

use super::flatbuffer::{FlatBuffer, Run, Table};

mod slot {
    pub const SHAPE_INFO: u64 = 0;
    pub const BUFFER: u64 = 1;
    pub const DTYPE: u64 = 2;
    pub const BYTE_ORDER: u64 = 3;
}

/// An array among an operation's settings is read only up to this length.
const FEW: usize = 1024;

/// What the elements of a variable are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Elements {
    Numbers(DType),
    Strings,
    /// Left open by the writer, or of a type that DL4J defines but does not load.
    Unstated,
}

impl Elements {
    pub fn of(table: Table<'_>, slot: u64) -> Result<Self> {
        let [code] = table.scalar(slot)?;
        Self::of_code(code)
            .ok_or_else(|| table.error(Code::Structure, format!("{code} is no element type")))
    }

    pub fn of_code(code: u8) -> Option<Self> {
        Some(Self::Numbers(match code {
            1 => DType::Bool,
            3 => DType::F16,
            5 => DType::F32,
            6 => DType::F64,
            7 => DType::I8,
            8 => DType::I16,
            9 => DType::I32,
            10 => DType::I64,
            11 => DType::U8,
            12 => DType::U16,
            13 => DType::U32,
            14 => DType::U64,
            17 => DType::BF16,
            50 => return Some(Self::Strings),
            0 | 2 | 4 | 15 | 16 | 51 | 52 => return Some(Self::Unstated),
            _ => return None,
        }))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Numbers(dtype) => dtype.name(),
            Self::Strings => "string",
            Self::Unstated => "unknown",
        }
    }
}

/// An array whose header has been checked.
#[derive(Clone, Debug)]
pub(super) struct Stored {
    pub layout: Layout,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub(super) enum Values {
    Numbers {
        dtype: DType,
        endian: Endian,
        offset: u64,
    },
    /// In storage order. DL4J damages what is not ASCII, so these need not be UTF-8.
    Strings(Vec<Vec<u8>>),
}

impl Stored {
    /// The array in a field of a table, unless that is absent.
    pub fn in_field(table: Table<'_>, slot: u64) -> Result<Option<Self>> {
        table.table(slot)?.map(Self::parse).transpose()
    }

    /// The arrays in a field that is a list.
    pub fn all_in_field(table: Table<'_>, slot: u64) -> Result<Vec<Self>> {
        table.tables(slot)?.into_iter().map(Self::parse).collect()
    }

    fn parse(table: Table<'_>) -> Result<Self> {
        let at_table = |error: Error| table.error(error.code(), error.message());
        let shape_info = table.longs(slot::SHAPE_INFO)?;
        let info = ShapeInfo::parse(&shape_info, ExtraWord::Flags, table.file().limits())
            .map_err(at_table)?;
        let buffer = table.vector(slot::BUFFER, 1)?;
        let mut elements = Elements::of(table, slot::DTYPE)?;
        let endian = byte_order(table)?;

        let mut layout = info.layout.clone();
        if info.is_flagged_empty() && !layout.is_empty() {
            layout = Layout::packed(&[0], Order::C)?;
        }
        layout.check_fits(layout.len()).map_err(at_table)?;

        // Old writers give an empty array the process's default type, beside its own in the flags.
        if let Some(dtype) = info.dtype()
            && layout.is_empty()
        {
            elements = Elements::Numbers(dtype);
        }

        let values = match elements {
            Elements::Numbers(dtype) => {
                check_size(buffer, dtype, &layout).map_err(at_table)?;
                Values::Numbers { dtype, endian, offset: buffer.start }
            }
            Elements::Strings => Values::Strings(read_strings(table, buffer, layout.len())?),
            Elements::Unstated => {
                return Err(table.error(Code::Unsupported, "not even DL4J reads this element type"));
            }
        };
        Ok(Self { layout, values })
    }

    pub fn elements(&self) -> Elements {
        match self.values {
            Values::Numbers { dtype, .. } => Elements::Numbers(dtype),
            Values::Strings(_) => Elements::Strings,
        }
    }

    /// The numbers in logical order, or none if there are many.
    pub fn few_numbers(&self, file: &FlatBuffer<'_, '_>) -> Result<Vec<f64>> {
        let count = self.layout.len();
        let (&Values::Numbers { dtype, endian, offset }, 1..=FEW) = (&self.values, count) else {
            return Ok(Vec::new());
        };
        let bytes = file.bytes(Run { start: offset, len: (count * dtype.size()) as u64 })?;
        let mut reader = Blob::memory(bytes, &Context::default()).reader();
        let mut buffer = Buffer::zeros(dtype, count)?;
        RawValues::begin(&reader, dtype, count, endian)?
            .fill(&mut reader, buffer.as_slice_mut())?;
        Ok(self.layout.array(buffer)?.view().scalars().map(|number| number.to_f64()).collect())
    }

    /// The strings in logical order, the last index changing fastest.
    pub fn strings(&self) -> Option<Vec<&[u8]>> {
        let Values::Strings(strings) = &self.values else { return None };
        let string_at = |index| strings[self.position_of(index)].as_slice();
        Some((0..self.layout.len()).map(string_at).collect())
    }

    /// Where the element with this index in logical order is stored.
    fn position_of(&self, mut index: usize) -> usize {
        let mut position = 0;
        for (side, stride) in self.layout.shape().iter().zip(self.layout.strides()).rev() {
            position += index % side * stride;
            index /= side;
        }
        position
    }
}

fn byte_order(table: Table<'_>) -> Result<Endian> {
    let [code] = table.scalar(slot::BYTE_ORDER)?;
    match code {
        0 => Ok(Endian::Little),
        1 => Ok(Endian::Big),
        _ => Err(table.error(Code::Structure, format!("{code} is no byte order"))),
    }
}

fn check_size(buffer: Run, dtype: DType, layout: &Layout) -> Result<()> {
    let needed = (layout.len() * dtype.size()) as u64;
    if buffer.len == needed || layout.is_empty() {
        return Ok(());
    }
    let message = format!(
        "{dtype} {:?} takes {}, but the buffer has {}",
        layout.shape(),
        counted(needed, "byte"),
        buffer.len
    );
    Err(Error::new(Code::Shape, message))
}

fn read_strings(table: Table<'_>, buffer: Run, count: usize) -> Result<Vec<Vec<u8>>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let misfit =
        || table.error(Code::Structure, "the offsets of the strings do not fit their text");
    split_strings(&table.file().bytes(buffer)?, count).ok_or_else(misfit)
}

/// Releases write little-endian offsets. Builds before beta4 wrote a count first, all big-endian.
fn split_strings(buffer: &[u8], count: usize) -> Option<Vec<Vec<u8>>> {
    let is_old = *buffer.first_chunk()? != [0; 8];
    let buffer = if is_old { &buffer[8..] } else { buffer };
    let decode = if is_old { u64::from_be_bytes } else { u64::from_le_bytes };

    let offsets_size = count.checked_add(1)?.checked_mul(8)?;
    let (offset_bytes, text) = buffer.split_at_checked(offsets_size)?;
    let (words, _) = offset_bytes.as_chunks();
    let offsets: Vec<_> = words.iter().map(|&word| decode(word) as usize).collect();
    if offsets[count] != text.len() {
        return None;
    }
    offsets.windows(2).map(|ends| text.get(ends[0]..ends[1]).map(<[u8]>::to_vec)).collect()
}

/// Some of a file's arrays of numbers, streamed from where they lie.
pub(super) struct Arrays<'a> {
    blob: Blob<'a>,
    waiting: std::vec::IntoIter<(String, Stored)>,
    current: Option<(Reader<'a>, RawValues)>,
    written_by: ReleaseRange,
}

impl<'a> Arrays<'a> {
    pub fn new(blob: &Blob<'a>, named: Vec<(String, Stored)>, written_by: ReleaseRange) -> Self {
        Self { blob: blob.clone(), waiting: named.into_iter(), current: None, written_by }
    }
}

impl Source for Arrays<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        for (name, Stored { layout, values }) in self.waiting.by_ref() {
            let Values::Numbers { dtype, endian, offset } = values else { continue };
            // Skipping to the values, instead of cutting them out, keeps the offsets in errors true.
            let end = offset + (layout.len() * dtype.size()) as u64;
            let mut reader = self.blob.section(0, end).reader();
            reader.skip(offset, "the graph")?;
            let values = RawValues::begin(&reader, dtype, layout.len(), endian)?;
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

    fn written_by(&self) -> Option<ReleaseRange> {
        Some(self.written_by)
    }
}
