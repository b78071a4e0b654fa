//! Everything in a record that comes before the values.

use nd_core::internal::Layout;
use nd_core::{Code, DType, Error, Limit, Release, ReleaseRange, Result};
use nd_io::java::read_utf;
use nd_io::{Endian, Reader};

use super::buffer::{BufferHeader, Mode, Word, non_negative};
use super::compression::Descriptor;
use crate::element_types::ElementType;
use crate::shape_info::{ExtraWord, ShapeInfo, strided_layout};

const SHAPE_RECORD: &str = "the shape record";
/// What follows the shape up to 0.4-rc3.8, as Java writes a string.
const PRECISIONS: [&[u8]; 2] = [b"\0\x05float", b"\0\x06double"];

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
    let [0, 0, 0, rank, axes @ ..] = head else {
        return Mode::starts(head);
    };
    PRECISIONS.iter().any(|precision| after_axes(*rank, axes).starts_with(precision))
}

/// Whether the bytes end within what [`has_magic`] looks for.
pub(crate) fn is_cut_magic(head: &[u8]) -> bool {
    match head {
        [0] | [0, 0] | [0, 0, 0] => true,
        [0, 0, 0, rank @ 1..=u8::MAX, axes @ ..] => {
            PRECISIONS.iter().any(|precision| precision.starts_with(after_axes(*rank, axes)))
        }
        [0, len, start @ ..] => Mode::ALL
            .iter()
            .map(|mode| mode.name().as_bytes())
            .any(|name| name.len() == usize::from(*len) && name.starts_with(start)),
        _ => false,
    }
}

/// Passes over the shape and the strides of a record from up to 0.4-rc3.8.
fn after_axes(rank: u8, bytes: &[u8]) -> &[u8] {
    bytes.get(8 * usize::from(rank)..).unwrap_or_default()
}

impl Header {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        if reader.peek(3)? == [0, 0, 0] {
            return Self::read_2015(reader);
        }
        let (mode, shape) = reader.field(read_shape_buffer)?;
        let flagged = if mode == Mode::MixedDataTypes { shape.dtype() } else { None };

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
        let offset = match mode.word() {
            Word::Int => non_negative(shape.extra, "the array's offset")?,
            Word::Long => 0,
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
        let rank = Word::Int.read_count(reader, "the rank")?;
        reader.cx().limits().check(Limit::Rank, rank as u64, "the rank")?;
        let shape = Word::Int.read_many(reader, rank, SHAPE_RECORD)?;
        let strides = Word::Int.read_many(reader, rank, SHAPE_RECORD)?;

        let precision = read_utf(reader, "the array's precision")?;
        let kind = read_utf(reader, "the array's kind")?;
        match (precision.as_str(), kind.as_str()) {
            ("float" | "double", "real") => {}
            ("float" | "double", "complex") => {
                return Err(Error::new(Code::Unsupported, "complex arrays are not supported"));
            }
            _ => return Err(Error::new(Code::UnknownFormat, "expected an ND4J array")),
        }

        let layout = strided_layout(&shape, &strides)?;
        let contents = reader.field(Contents::read_2015)?;
        if let Contents::Plain { count, .. } = contents
            && count > layout.len()
        {
            let cause = "it is a view whose position was not saved, or a complex array; it is read from the start, as DL4J does";
            let message =
                format!("the array has {} of its buffer's {count} values: {cause}", layout.len());
            reader.warn(Code::Ambiguous, message);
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
        let dtype = ElementType::named(&buffer.type_name)?.dtype;
        Ok(Self::Plain { dtype, count: buffer.count, endian: Endian::Big })
    }

    /// Up to 0.4-rc3.8, even a buffer named `INT` holds floats.
    pub fn read_2015(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(match Self::read(reader)? {
            Self::Plain { dtype: DType::I32, count, endian } => {
                Self::Plain { dtype: DType::F32, count, endian }
            }
            contents => contents,
        })
    }
}

fn read_shape_buffer(reader: &mut Reader<'_>) -> Result<(Mode, ShapeInfo)> {
    let BufferHeader { mode, count, type_name } = BufferHeader::read(reader)?;
    let Some(word) = Word::ALL.into_iter().find(|word| word.name() == type_name) else {
        let message = format!("a shape buffer holds INT or LONG, not {type_name:?}");
        return Err(Error::new(Code::Structure, message));
    };

    reader.require((count as u64).saturating_mul(word.size()), SHAPE_RECORD)?;
    // The record of a scalar may have a dummy axis, so one more is allowed for here.
    let rank = (count / 2).saturating_sub(3);
    reader.cx().limits().check(Limit::Rank, rank as u64, "the rank")?;

    let words = word.read_many(reader, count, SHAPE_RECORD)?;
    let extra_word =
        if mode == Mode::MixedDataTypes { ExtraWord::Flags } else { ExtraWord::Offset };
    Ok((mode, ShapeInfo::parse(&words, extra_word, reader.cx().limits())?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_start_of_a_magic_number_is_a_cut_one() {
        let magics: [&[u8]; 2] = [b"\0\x07JAVACPP", b"\0\0\0\x01\0\0\0\x03\0\0\0\x01\0\x05float"];
        for magic in magics {
            assert!(has_magic(magic));
            for len in 1..magic.len() {
                assert!(is_cut_magic(&magic[..len]) && !has_magic(&magic[..len]), "{len}");
            }
        }
        for stray in [&b""[..], b"\n", b"\0\x07JAVB", b"\0\0\0\0"] {
            assert!(!is_cut_magic(stray), "{stray:?}");
        }
    }
}
