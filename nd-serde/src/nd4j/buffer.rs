//! The header of one buffer: an allocation mode, a count and a type name.

use byteorder::BE;
use nd_core::{Code, Error, Release, ReleaseRange, Result};
use nd_io::java::{encode_utf, read_utf};
use nd_io::{Reader, Writer};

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
        Self::ALL
            .into_iter()
            .find(|mode| rest.get(..usize::from(*len)) == Some(mode.name().as_bytes()))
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

    /// Whether counts and shape words have 64 bits.
    pub fn is_wide(self) -> bool {
        matches!(self, Self::LongShape | Self::MixedDataTypes)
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
        Self::ALL.into_iter().find(|mode| mode.name().as_bytes() == name).ok_or_else(unknown)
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
        let count = read_count(reader, mode.is_wide(), "the buffer's count")?;
        Ok(Self { mode, count, type_name: read_utf(reader, "the buffer's type")? })
    }

    pub fn write(out: &mut Writer<'_>, mode: Mode, count: usize, type_name: &str) -> Result<()> {
        out.put(encode_utf(mode.name())?)?;
        put_words(out, mode.is_wide(), [count as i64])?;
        out.put(encode_utf(type_name)?)
    }
}

/// Reads a big-endian number of 32 or 64 bits.
pub(crate) fn read_word(reader: &mut Reader<'_>, is_wide: bool, what: &str) -> Result<i64> {
    if is_wide { reader.i64::<BE>(what) } else { reader.i32::<BE>(what).map(i64::from) }
}

/// Reads a word that may not be negative.
pub(crate) fn read_count(reader: &mut Reader<'_>, is_wide: bool, what: &str) -> Result<usize> {
    reader.field(|reader| non_negative(read_word(reader, is_wide, what)?, what))
}

pub(crate) fn non_negative(count: i64, what: &str) -> Result<usize> {
    usize::try_from(count)
        .map_err(|_| Error::new(Code::Structure, format!("{what} cannot be {count}")))
}

pub(crate) fn put_words(
    out: &mut Writer<'_>,
    is_wide: bool,
    words: impl IntoIterator<Item = i64>,
) -> Result<()> {
    words.into_iter().try_for_each(|word| {
        if is_wide { out.put(word.to_be_bytes()) } else { out.put(narrow(word)?.to_be_bytes()) }
    })
}

pub(crate) fn narrow(word: i64) -> Result<i32> {
    i32::try_from(word).map_err(|_| {
        Error::new(
            Code::Unsupported,
            format!("{word} is too large for this format's 32-bit fields"),
        )
    })
}
