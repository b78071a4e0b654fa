//! Everything in a record that comes before the values.

use nd_core::internal::Layout;
use nd_core::{Code, DType, Error, Limit, Release, ReleaseRange, Result};
use nd_io::java::read_utf;
use nd_io::{Endian, Reader};

use super::buffer::{BufferHeader, Mode, read_count, read_word};
use crate::compression::Descriptor;
use crate::element_types::ElementType;
use crate::shape_info::{ShapeInfo, strided_layout};

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub layout: Layout,
    /// Stored values that come before the array's first.
    pub offset: usize,
    /// The type that the shape record names, from 1.0.0-beta4 on.
    pub flagged: Option<DType>,
    pub contents: Contents,
    pub written_by: ReleaseRange,
}

#[derive(Clone, Debug)]
pub(crate) enum Contents {
    Plain { dtype: DType, count: usize, endian: Endian },
    Compressed(Descriptor),
}

/// How many bytes [`has_magic`] may need.
pub(crate) const MAGIC_LEN: usize = 4 + 8 * 32 + 8;

/// Whether the bytes start as a record does, of any era.
pub fn has_magic(head: &[u8]) -> bool {
    let after_2015_shape = match head {
        [0, 0, 0, rank, rest @ ..] => rest.get(8 * usize::from(*rank)..).unwrap_or_default(),
        _ => &[],
    };
    Mode::starts(head)
        || after_2015_shape.starts_with(b"\0\x05float")
        || after_2015_shape.starts_with(b"\0\x06double")
}

/// Whether the bytes end within what [`has_magic`] looks for.
pub(crate) fn is_cut_magic(head: &[u8]) -> bool {
    match head {
        [] => false,
        [0, 0, 0, rank, rest @ ..] if *rank > 0 => {
            let name = rest.get(8 * usize::from(*rank)..).unwrap_or_default();
            b"\0\x05float".starts_with(name) || b"\0\x06double".starts_with(name)
        }
        [0, len, rest @ ..] if *len > 0 => Mode::ALL
            .iter()
            .map(|mode| mode.name().as_bytes())
            .any(|name| name.len() == usize::from(*len) && name.starts_with(rest)),
        _ => [0; 3].starts_with(head),
    }
}

impl Header {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        if reader.peek(3)? == [0, 0, 0] {
            return Self::read_2015(reader);
        }
        let (mode, shape) = reader.field(read_shape_buffer)?;
        let flagged = ElementType::flagged(shape.extra)
            .filter(|_| mode == Mode::MixedDataTypes)
            .map(|element| element.dtype);
        let contents = if shape.is_shapeless {
            reader.warn(
                Code::Compatibility,
                "this is Nd4j.empty(), which DL4J writes but cannot load; its shape here is [0]",
            );
            Contents::Plain { dtype: flagged.unwrap_or(DType::F32), count: 0, endian: Endian::Big }
        } else {
            reader.field(Contents::read)?
        };
        // Releases that store an offset always write 0, but apply any other that they find.
        let offset = if mode.is_wide() {
            0
        } else {
            super::buffer::non_negative(shape.extra, "the array's offset")?
        };
        if offset > 0 {
            let message = format!(
                "the offset {offset} is applied as DL4J 0.9.1 does; 1.0.0-beta3 and later ignore it"
            );
            reader.warn(Code::Compatibility, message);
        }
        Ok(Self { layout: shape.layout, offset, flagged, contents, written_by: mode.written_by() })
    }

    /// Up to 0.4-rc3.8 the shape and the strides stand bare before one buffer.
    fn read_2015(reader: &mut Reader<'_>) -> Result<Self> {
        let rank = read_count(reader, false, "the rank")?;
        reader.cx().limits().check(Limit::Rank, rank as u64, "the rank")?;
        let words = read_words(reader, false, 2 * rank)?;
        let precision = read_utf(reader, "the array's precision")?;
        match (precision.as_str(), read_utf(reader, "the array's kind")?.as_str()) {
            ("float" | "double", "real") => {}
            ("float" | "double", "complex") => {
                return Err(Error::new(Code::Unsupported, "complex arrays are not supported"));
            }
            _ => return Err(Error::new(Code::UnknownFormat, "expected an ND4J array")),
        }
        let layout = strided_layout(&words[..rank], &words[rank..])?;
        let contents = reader.field(Contents::read_2015)?;
        if let Contents::Plain { count, .. } = contents
            && count > layout.len()
        {
            let cause = "it is a view whose position was not saved, or a complex array; it is read from the start, as DL4J does";
            reader.warn(
                Code::Ambiguous,
                format!("the array has {} of its buffer's {count} values: {cause}", layout.len()),
            );
        }
        Ok(Self::new(layout, contents, ReleaseRange::until(Release::Rc3_8)))
    }

    pub fn new(layout: Layout, contents: Contents, written_by: ReleaseRange) -> Self {
        Self { layout, offset: 0, flagged: None, contents, written_by }
    }
}

impl Contents {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let buffer = BufferHeader::read(reader)?;
        if buffer.type_name == "COMPRESSED" {
            return Descriptor::read(reader, buffer.mode).map(Self::Compressed);
        }
        Ok(Self::Plain {
            dtype: ElementType::named(&buffer.type_name)?.dtype,
            count: buffer.count,
            endian: Endian::Big,
        })
    }

    /// Up to 0.4-rc3.8, even a buffer named `INT` holds floats.
    pub fn read_2015(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(match Self::read(reader)? {
            Self::Plain { dtype: DType::I32, count, endian } => {
                Self::Plain { dtype: DType::F32, count, endian }
            }
            other => other,
        })
    }
}

fn read_shape_buffer(reader: &mut Reader<'_>) -> Result<(Mode, ShapeInfo)> {
    let buffer = BufferHeader::read(reader)?;
    let is_wide = match buffer.type_name.as_str() {
        "LONG" => true,
        "INT" => false,
        other => {
            return Err(Error::new(
                Code::Structure,
                format!("a shape buffer holds INT or LONG, not {other:?}"),
            ));
        }
    };
    let bytes = (buffer.count as u64).saturating_mul(if is_wide { 8 } else { 4 });
    reader.require(bytes, "the shape record")?;
    // The record of a scalar may have a dummy axis, so one more is allowed for here.
    let rank = (buffer.count / 2).saturating_sub(3);
    reader.cx().limits().check(Limit::Rank, rank as u64, "the rank")?;
    let words = read_words(reader, is_wide, buffer.count)?;
    Ok((
        buffer.mode,
        ShapeInfo::parse(&words, buffer.mode == Mode::MixedDataTypes, reader.cx().limits())?,
    ))
}

fn read_words(reader: &mut Reader<'_>, is_wide: bool, count: usize) -> Result<Vec<i64>> {
    (0..count).map(|_| read_word(reader, is_wide, "the shape record")).collect()
}
