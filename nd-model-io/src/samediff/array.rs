//! The arrays inside a SameDiff file.

use nd_core::internal::{Layout, SliceMut, counted};
use nd_core::{Code, DType, Limits, Order, ReleaseRange, Result};
use nd_io::{Blob, Endian, RawValues, Reader, Source, TensorInfo};
use nd_serde::internal::{ExtraWord, ShapeInfo};

use super::flatbuffer::Table;

mod slot {
    pub const SHAPE_INFO: u64 = 0;
    pub const BUFFER: u64 = 1;
    pub const DTYPE: u64 = 2;
    pub const BYTE_ORDER: u64 = 3;
}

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
        Ok(Self::Numbers(match code {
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
            50 => return Ok(Self::Strings),
            0 | 2 | 4 | 15 | 16 | 51 | 52 => return Ok(Self::Unstated),
            _ => return Err(table.error(Code::Structure, format!("{code} is no element type"))),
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
    pub fn parse(table: Table<'_>, limits: &Limits) -> Result<Self> {
        let here = |error: nd_core::Error| table.error(error.code(), error.message());
        let words = table.longs(slot::SHAPE_INFO)?;
        let info = ShapeInfo::parse(&words, ExtraWord::Flags, limits).map_err(here)?;
        let (buffer, elements) =
            (table.vector(slot::BUFFER, 1)?, Elements::of(table, slot::DTYPE)?);
        let endian = match table.scalar(slot::BYTE_ORDER)? {
            [0] => Endian::Little,
            [1] => Endian::Big,
            [other] => {
                return Err(table.error(Code::Structure, format!("{other} is no byte order")));
            }
        };
        let mut layout = info.layout.clone();
        if info.is_flagged_empty() && !layout.is_empty() {
            layout = Layout::packed(&[0], Order::C)?;
        }
        layout.check_fits(layout.len()).map_err(here)?;
        // Old writers give an empty array the process's default type, beside its own in the flags.
        let flagged = info.dtype().filter(|_| layout.is_empty());
        let values = match flagged.map_or(elements, Elements::Numbers) {
            Elements::Numbers(dtype) => {
                let needed = (layout.len() * dtype.size()) as u64;
                if buffer.len != needed && !layout.is_empty() {
                    let message = format!(
                        "{dtype} {:?} takes {}, but the buffer has {}",
                        layout.shape(),
                        counted(needed, "byte"),
                        buffer.len
                    );
                    return Err(table.error(Code::Shape, message));
                }
                Values::Numbers { dtype, endian, offset: buffer.start }
            }
            Elements::Strings if layout.is_empty() => Values::Strings(Vec::new()),
            Elements::Strings => {
                let strings = split_strings(&table.file().bytes(buffer)?, layout.len());
                Values::Strings(strings.ok_or_else(|| {
                    table.error(Code::Structure, "the offsets of the strings do not fit their text")
                })?)
            }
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

    /// The strings in logical order, the last index changing fastest.
    pub fn strings(&self) -> Option<Vec<&[u8]>> {
        let Values::Strings(strings) = &self.values else { return None };
        let position = |mut index: usize| {
            let axes = self.layout.shape().iter().zip(self.layout.strides()).rev();
            axes.fold(0, |position, (side, stride)| {
                let step = index % side;
                index /= side;
                position + step * stride
            })
        };
        Some((0..self.layout.len()).map(|index| strings[position(index)].as_slice()).collect())
    }
}

/// Releases write little-endian offsets. Builds before beta4 wrote a count first, all big-endian.
fn split_strings(buffer: &[u8], count: usize) -> Option<Vec<Vec<u8>>> {
    let is_old = *buffer.first_chunk()? != [0; 8];
    let buffer = if is_old { &buffer[8..] } else { buffer };
    let (offsets, text) = buffer.split_at_checked(count.checked_add(1)?.checked_mul(8)?)?;
    let decode = if is_old { u64::from_be_bytes } else { u64::from_le_bytes };
    let offsets: Vec<_> = offsets.as_chunks().0.iter().map(|&own| decode(own) as usize).collect();
    let strings = offsets.windows(2).map(|ends| text.get(ends[0]..ends[1]).map(<[u8]>::to_vec));
    strings.collect::<Option<_>>().filter(|_| offsets[count] == text.len())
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
        self.current.as_mut().map_or(Ok(()), |(reader, values)| values.fill(reader, out))
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        Some(self.written_by)
    }
}
