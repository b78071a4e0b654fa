//! One buffer of a record: an allocation mode, a count and a type name, and then the values.

use byteorder::BE;
use nd_core::{Code, Error, Release, ReleaseRange, Result};
use nd_io::java::{encode_utf, read_utf};
use nd_io::{Endian, Reader, Tensor, Writer};

use crate::target::Target;

/// The allocation mode, which is the closest thing to a version that the format has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Heap,
    Direct,
    JavaCpp,
    LongShape,
    MixedDataTypes,
}

impl Mode {
    pub const ALL: [Self; 5] =
        [Self::Heap, Self::Direct, Self::JavaCpp, Self::LongShape, Self::MixedDataTypes];

    /// The mode that a release writes by default.
    pub fn of(release: Release) -> Self {
        match release {
            _ if release >= Release::Beta4 => Self::MixedDataTypes,
            _ if release >= Release::Beta2 => Self::LongShape,
            _ if release >= Release::Rc3_9 => Self::JavaCpp,
            _ => Self::Heap,
        }
    }

    /// Whether the bytes start with the name of a mode.
    pub fn starts(bytes: &[u8]) -> bool {
        Self::starting(bytes).is_some()
    }

    /// The mode whose name the bytes start with.
    pub fn starting(bytes: &[u8]) -> Option<Self> {
        let [0, len, rest @ ..] = bytes else { return None };
        Self::named(rest.get(..usize::from(*len))?)
    }

    fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name().as_bytes() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Heap => "HEAP",
            Self::Direct => "DIRECT",
            Self::JavaCpp => "JAVACPP",
            Self::LongShape => "LONG_SHAPE",
            Self::MixedDataTypes => "MIXED_DATA_TYPES",
        }
    }

    /// The type of counts and of shape words.
    pub fn word(self) -> Word {
        match self {
            Self::Heap | Self::Direct | Self::JavaCpp => Word::Int,
            Self::LongShape | Self::MixedDataTypes => Word::Long,
        }
    }

    /// The releases whose shape buffers have this mode.
    pub fn written_by(self) -> ReleaseRange {
        match self {
            Self::Heap | Self::Direct | Self::JavaCpp => {
                ReleaseRange::new(Release::Rc3_9, Release::Beta)
            }
            Self::LongShape => ReleaseRange::new(Release::Beta2, Release::Beta3),
            Self::MixedDataTypes => ReleaseRange::since(Release::Beta4),
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let unknown = || {
            let expected = "expected an ND4J buffer, which starts with a mode such as MIXED_DATA_TYPES or JAVACPP";
            Error::new(Code::UnknownFormat, expected)
        };
        let len = reader.u16::<BE>("the buffer's mode")?;
        if !Self::ALL.iter().any(|mode| mode.name().len() == usize::from(len)) {
            return Err(unknown());
        }
        let name = reader.bytes(len.into(), "the buffer's mode")?;
        Self::named(&name).ok_or_else(unknown)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BufferHeader {
    pub mode: Mode,
    pub count: usize,
    pub type_name: String,
}

impl BufferHeader {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let mode = reader.field(Mode::read)?;
        let count = mode.word().read_count(reader, "the buffer's count")?;
        let type_name = read_utf(reader, "the buffer's type")?;
        Ok(Self { mode, count, type_name })
    }

    pub fn write(out: &mut Writer<'_>, mode: Mode, count: usize, type_name: &str) -> Result<()> {
        out.put(encode_utf(mode.name())?)?;
        mode.word().write_all(out, &[count as i64])?;
        out.put(encode_utf(type_name)?)
    }
}

/// Writes a tensor's values as a buffer, with its header.
pub(crate) fn write_buffer(
    out: &mut Writer<'_>,
    tensor: Tensor<'_>,
    target: &Target,
) -> Result<()> {
    BufferHeader::write(out, Mode::of(target.release), tensor.len(), target.element.name)?;
    tensor.for_each(&target.values, &mut |values| out.put_values(values, Endian::Big))
}

/// The Java type of a number in a header. The methods read and write it big-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Int,
    Long,
}

impl Word {
    pub const ALL: [Self; 2] = [Self::Int, Self::Long];

    /// The name of the type in a buffer's header.
    pub fn name(self) -> &'static str {
        match self {
            Self::Int => "INT",
            Self::Long => "LONG",
        }
    }

    pub fn size(self) -> u64 {
        match self {
            Self::Int => 4,
            Self::Long => 8,
        }
    }

    fn read(self, reader: &mut Reader<'_>, what: &str) -> Result<i64> {
        match self {
            Self::Int => reader.i32::<BE>(what).map(i64::from),
            Self::Long => reader.i64::<BE>(what),
        }
    }

    pub fn read_many(self, reader: &mut Reader<'_>, count: usize, what: &str) -> Result<Vec<i64>> {
        (0..count).map(|_| self.read(reader, what)).collect()
    }

    /// Reads a word that may not be negative.
    pub fn read_count(self, reader: &mut Reader<'_>, what: &str) -> Result<usize> {
        reader.field(|reader| non_negative(self.read(reader, what)?, what))
    }

    pub fn write_all(self, out: &mut Writer<'_>, words: &[i64]) -> Result<()> {
        for &word in words {
            match self {
                Self::Int => out.put(narrow(word)?.to_be_bytes())?,
                Self::Long => out.put(word.to_be_bytes())?,
            }
        }
        Ok(())
    }
}

pub(crate) fn non_negative(count: i64, what: &str) -> Result<usize> {
    usize::try_from(count)
        .map_err(|_| Error::new(Code::Structure, format!("{what} cannot be {count}")))
}

pub(crate) fn narrow(word: i64) -> Result<i32> {
    i32::try_from(word).map_err(|_| {
        let message = format!("{word} is too large for this format's 32-bit fields");
        Error::new(Code::Unsupported, message)
    })
}
