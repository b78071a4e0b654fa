//! `BinarySerde`: an array as it lies in memory, little-endian, with no names in its header.
//!
//! No release reads the form of an earlier era, so name the reader with
//! [`WriteOptions::with_release`](crate::WriteOptions::with_release). Here all eras are read.

use byteorder::{ByteOrder, LE};
use nd_core::{Code, DType, Error, Limit, Release, ReleaseRange, Result};
use nd_io::{Endian, Reader, Source, Tensor, TensorInfo, Writer};

use crate::codec::{ARRAY, ArrayCodec};
use crate::element_types::ElementType;
use crate::nd4j::buffer::{Mode, Word, narrow, non_negative};
use crate::nd4j::compression::{Codec, Descriptor};
use crate::nd4j::header::{Contents, Header};
use crate::nd4j::parser::{Records, forward_to};
use crate::shape_info::{ExtraWord, ShapeInfo};
use crate::target::Target;

crate::verbs::reading_verbs!("binary-serde", delimited open);
crate::verbs::writing_verbs!(encode);

impl ArrayCodec {
    /// `BinarySerde`.
    pub const BINARY_SERDE: Self = Self { has_magic, open: OPEN, encode };
}

const WHAT: &str = "the BinarySerde header";
/// The position of `COMPRESSED` among the element types, from 1.0.0-beta4 on and before.
const COMPRESSED: i32 = 10;
const COMPRESSED_BEFORE_BETA4: i32 = 4;

pub(crate) fn has_magic(head: &[u8]) -> bool {
    let int_at = |index: usize| head.get(4 * index..4 * index + 4).map(LE::read_i32);
    let Some(rank @ 0..=32) = int_at(0) else { return false };
    let has_element_type = matches!(int_at(1), Some(0..=14));
    let repeats_rank = int_at(2) == Some(rank);

    // The last word of the shape record is at one of two places, by the size of a word.
    let count = ShapeInfo::word_count(rank as usize);
    let is_order_at = |index| int_at(index).is_some_and(|word| ShapeInfo::is_order(word.into()));
    has_element_type && repeats_rank && (is_order_at(1 + count) || is_order_at(2 * count))
}

pub(crate) struct Parser<'a> {
    pub records: Records<'a>,
}

pub(crate) fn open(reader: Reader<'_>) -> Result<Parser<'_>> {
    Ok(Parser { records: Records::open(reader)? })
}

impl Source for Parser<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        if self.records.has_begun() {
            Ok(None)
        } else {
            self.records.begin_with(ARRAY, read_header).map(Some)
        }
    }

    forward_to!(records);
}

fn read_header(reader: &mut Reader<'_>) -> Result<Header> {
    let rank = non_negative(reader.i32::<LE>(WHAT)?.into(), "the rank")?;
    let ordinal = reader.i32::<LE>(WHAT)?;
    let count = ShapeInfo::word_count(rank);
    reader.require(4 * count as u64, "the shape record")?;
    reader.cx().limits().check(Limit::Rank, rank as u64, "the rank")?;

    let word = word_type(reader, count)?;
    let mut words = Vec::new();
    for _ in 0..count {
        words.push(match word {
            Word::Int => reader.i32::<LE>(WHAT)?.into(),
            Word::Long => reader.i64::<LE>(WHAT)?,
        });
    }

    let (extra_word, written_by) = match word {
        Word::Int => (ExtraWord::Offset, ReleaseRange::new(Release::V0_4_0, Release::Beta)),
        Word::Long if words[count - 3] == 0 => (ExtraWord::Offset, Mode::LongShape.written_by()),
        Word::Long => (ExtraWord::Flags, Mode::MixedDataTypes.written_by()),
    };
    let layout = ShapeInfo::parse(&words, extra_word, reader.cx().limits())?.layout;

    let plain = |element: ElementType| Contents::Plain {
        dtype: element.dtype,
        count: layout.len(),
        endian: Endian::Little,
    };
    let contents = match (extra_word, ordinal) {
        (ExtraWord::Offset, COMPRESSED_BEFORE_BETA4) => {
            Contents::Compressed(read_descriptor(reader)?)
        }
        (ExtraWord::Offset, _) => plain(ElementType::numbered_before_beta4(ordinal)?),
        (ExtraWord::Flags, COMPRESSED) => {
            let descriptor = read_descriptor(reader)?;
            let original = ElementType::numbered(reader.i32::<LE>(WHAT)?)?;
            Contents::Compressed(Descriptor { dtype: Some(original.dtype), ..descriptor })
        }
        (ExtraWord::Flags, _) => plain(ElementType::numbered(ordinal)?),
    };
    Ok(Header::new(layout, contents, written_by))
}

/// Nothing names the era. Where 32-bit words would end, 64-bit ones have the high half of a number.
fn word_type(reader: &mut Reader<'_>, count: usize) -> Result<Word> {
    let end = 4 * count;
    let last_int = reader.peek(end)?.get(end - 4..end).map(LE::read_i32);
    let is_order = last_int.is_some_and(|last| ShapeInfo::is_order(last.into()));
    Ok(if is_order { Word::Int } else { Word::Long })
}

/// Reads the part of a descriptor that all eras have.
fn read_descriptor(reader: &mut Reader<'_>) -> Result<Descriptor> {
    const CODECS: [Codec; 7] = [
        Codec::Float8,
        Codec::Float16,
        Codec::Gzip,
        Codec::Int8,
        Codec::Int16,
        Codec::Noop,
        Codec::UInt8,
    ];
    let _is_lossy = reader.i32::<LE>(WHAT)?;
    let number = reader.u32::<LE>(WHAT)?;
    let Some(&codec) = CODECS.get(number as usize) else {
        let message = format!("the codec {number} is not one of ND4J's own");
        return Err(Error::new(Code::Unsupported, message));
    };

    let mut read_size = |what| non_negative(reader.i64::<LE>(what)?, what);
    let original_bytes = read_size("the original size")?;
    let compressed_bytes = read_size("the compressed size")?;
    let elements = read_size("the number of elements")?;
    read_size("the size of an element")?;
    Ok(Descriptor { codec, compressed_bytes, original_bytes, elements, dtype: None })
}

fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    encode_after(out, &[], tensor)
}

/// Writes `prefix` only once it is certain that the array can follow.
pub(crate) fn encode_after(out: &mut Writer<'_>, prefix: &[u8], tensor: Tensor<'_>) -> Result<()> {
    if tensor.is_empty() {
        let message = format!("BinarySerde cannot hold an empty array ({:?})", tensor.shape());
        return Err(Error::new(Code::Unsupported, message));
    }
    let target = Target::new(&tensor, out.release(), None, out.findings())?;

    let dtype = tensor.dtype();
    if matches!(dtype, DType::Bool | DType::BF16 | DType::U16 | DType::U32 | DType::U64) {
        let message = format!("DL4J writes {dtype} in this format, but reads it as garbage");
        out.findings().caution(Code::Compatibility, message);
    }
    out.caution_if_over_2_gib("this format", tensor.size());

    out.put(prefix)?;
    write_header(out, &target)?;
    tensor.for_each(&target.values, &mut |values| {
        if let Some(longs) = values.typed::<i64>()
            && longs.iter().any(|long| long.unsigned_abs() > 1 << 53)
        {
            let message = "DL4J rounds int64 values beyond 2^53 when it reads this format";
            out.findings().caution(Code::Compatibility, message);
        }
        out.put_values(values, Endian::Little)
    })
}

fn write_header(out: &mut Writer<'_>, target: &Target) -> Result<()> {
    let rank = target.declared.shape().len() as i32;
    out.put(rank.to_le_bytes())?;
    out.put(target.element.ordinal_in(target.release).to_le_bytes())?;

    for word in target.shape_words() {
        match Mode::of(target.release).word() {
            Word::Int => out.put(narrow(word)?.to_le_bytes())?,
            Word::Long => out.put(word.to_le_bytes())?,
        }
    }
    Ok(())
}
