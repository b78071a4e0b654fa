//! ND4J's compressed buffers.

mod decode;
mod encode;
mod float8;

use std::fmt;
use std::str::FromStr;

use byteorder::BE;
use nd_core::internal::parse_name;
use nd_core::{Code, DType, Error, Release, ReleaseRange, Result};
use nd_io::java::{encode_utf, read_utf};
use nd_io::{Reader, Writer};

pub(crate) use self::decode::Decoder;
pub(crate) use self::encode::compress;
use crate::element_types::ElementType;
use crate::nd4j::buffer::{BufferHeader, Mode, Word};

/// A codec to write a buffer with.
///
/// Only `Gzip` keeps the values. The others take floats, warn of what they lose, and need a
/// release from 0.6.0 (`Threshold`: 0.9.0) to 1.0.0-beta3, since no later one reads them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Compression {
    /// Lossless.
    Gzip,
    /// Each value as the nearest 16-bit float.
    Float16,
    /// Each value as the nearest 8-bit float, which reaches 15.5.
    Float8,
    /// Each value cut toward zero and clamped to an `i8`.
    Int8,
    /// Each value cut toward zero and clamped to a `u8`.
    UInt8,
    /// Each value cut toward zero and clamped to an `i16`.
    Int16,
    /// Values at least this large keep only their sign, and get this size; all others become 0.
    Threshold(f32),
}

impl Compression {
    const DEFAULT_THRESHOLD: f32 = 1e-3;

    fn codec(self) -> Codec {
        match self {
            Self::Gzip => Codec::Gzip,
            Self::Float16 => Codec::Float16,
            Self::Float8 => Codec::Float8,
            Self::Int8 => Codec::Int8,
            Self::UInt8 => Codec::UInt8,
            Self::Int16 => Codec::Int16,
            Self::Threshold(_) => Codec::Threshold,
        }
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Threshold(size) if *size != Self::DEFAULT_THRESHOLD => {
                write!(f, "threshold={size}")
            }
            _ => f.pad(&self.codec().name().to_lowercase()),
        }
    }
}

/// Takes ND4J's names in any letter case; `threshold` is 0.001, and `threshold=0.5` sets another size.
impl FromStr for Compression {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if let Some(size) = name.to_lowercase().strip_prefix("threshold=")
            && let Ok(size) = size.parse()
        {
            return Ok(Self::Threshold(size));
        }

        let threshold = Self::Threshold(Self::DEFAULT_THRESHOLD);
        let choices = [
            Self::Gzip,
            Self::Float16,
            Self::Float8,
            Self::Int8,
            Self::UInt8,
            Self::Int16,
            threshold,
        ];
        parse_name("codec", name, &choices)
    }
}

/// A codec that a stored buffer may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Gzip,
    Noop,
    Float16,
    Float8,
    Int8,
    UInt8,
    Int16,
    Threshold,
}

impl Codec {
    const ALL: [Self; 8] = [
        Self::Gzip,
        Self::Noop,
        Self::Float16,
        Self::Float8,
        Self::Int8,
        Self::UInt8,
        Self::Int16,
        Self::Threshold,
    ];

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let name = read_utf(reader, "the codec's name")?;
        Self::ALL.into_iter().find(|codec| codec.name() == name).ok_or_else(|| {
            Error::new(Code::Unsupported, format!("the codec {name:?} is not one of ND4J's own"))
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "GZIP",
            Self::Noop => "NOOP",
            Self::Float16 => "FLOAT16",
            Self::Float8 => "FLOAT8",
            Self::Int8 => "INT8",
            Self::UInt8 => "UINT8",
            Self::Int16 => "INT16",
            Self::Threshold => "THRESHOLD",
        }
    }

    /// The type in which a codec that only narrows each value stores it.
    fn narrow_type(self) -> Option<DType> {
        match self {
            Self::Float16 => Some(DType::F16),
            Self::Int8 => Some(DType::I8),
            Self::UInt8 | Self::Float8 => Some(DType::U8),
            Self::Int16 => Some(DType::I16),
            Self::Gzip | Self::Noop | Self::Threshold => None,
        }
    }

    fn read_by(self) -> ReleaseRange {
        match self {
            Self::Gzip | Self::Noop => ReleaseRange::since(Release::V0_6_0),
            Self::Threshold => ReleaseRange::new(Release::V0_9_0, Release::Beta3),
            _ => ReleaseRange::new(Release::V0_6_0, Release::Beta3),
        }
    }
}

/// What stands before a compressed payload.
#[derive(Clone, Debug)]
pub(crate) struct Descriptor {
    pub codec: Codec,
    pub compressed_bytes: usize,
    pub original_bytes: usize,
    pub elements: usize,
    /// Stored from 1.0.0-beta4 on.
    pub dtype: Option<DType>,
}

impl Descriptor {
    /// Reads what follows the header of a `COMPRESSED` buffer in a record.
    pub fn read(reader: &mut Reader<'_>, mode: Mode) -> Result<Self> {
        let codec = reader.field(Codec::read)?;
        let compressed_bytes = Word::Long.read_count(reader, "the compressed size")?;
        let original_bytes = Word::Long.read_count(reader, "the original size")?;
        let elements = Word::Long.read_count(reader, "the number of elements")?;
        let dtype = match mode {
            Mode::MixedDataTypes => Some(reader.field(read_original_type)?),
            _ => None,
        };
        Ok(Self { codec, compressed_bytes, original_bytes, elements, dtype })
    }

    /// Writes the header of a `COMPRESSED` buffer in a record, and this after it.
    pub fn write(&self, out: &mut Writer<'_>, release: Release) -> Result<()> {
        let mode = if release >= Release::Beta4 { Mode::MixedDataTypes } else { Mode::JavaCpp };
        BufferHeader::write(out, mode, self.compressed_bytes, "COMPRESSED")?;
        out.put(encode_utf(self.codec.name())?)?;

        let sizes = [self.compressed_bytes, self.original_bytes, self.elements];
        Word::Long.write_all(out, &sizes.map(|size| size as i64))?;
        if let Some(dtype) = self.dtype {
            out.put(ElementType::of(dtype)?.ordinal.to_be_bytes())?;
        }
        Ok(())
    }
}

fn read_original_type(reader: &mut Reader<'_>) -> Result<DType> {
    let ordinal = reader.i32::<BE>("the original type")?;
    Ok(ElementType::numbered(ordinal)?.dtype)
}
