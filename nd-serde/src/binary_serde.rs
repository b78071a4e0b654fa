//! `BinarySerde`: an array as it lies in memory, little-endian, with no names in its header.
//!
//! No release reads the form of an earlier era, so name the reader with
//! [`WriteOptions::with_release`](crate::WriteOptions::with_release). Here all eras are read.

use byteorder::{ByteOrder, LE};
use nd_core::{Code, DType, Error, Limit, Release, ReleaseRange, Result};
use nd_io::{Endian, Reader, Source, Tensor, TensorInfo, Writer};

use crate::compression::{Codec, Descriptor};
use crate::element_types::ElementType;
use crate::internal::ARRAY;
use crate::nd4j::buffer::{Mode, narrow, non_negative};
use crate::nd4j::header::{Contents, Header};
use crate::nd4j::parser::{Records, forward_to};
use crate::shape_info::ShapeInfo;
use crate::target::Target;

crate::verbs::reading_verbs!("binary-serde", delimited open);
crate::verbs::writing_verbs!(encode);

const WHAT: &str = "the BinarySerde header";

pub(crate) fn has_magic(head: &[u8]) -> bool {
    let word = |index: usize| head.get(4 * index..4 * index + 4).map(LE::read_i32);
    let (Some(rank @ 0..=32), Some(0..=14)) = (word(0), word(1)) else { return false };
    let words = ShapeInfo::word_count(rank as usize);
    word(2) == Some(rank)
        && [1 + words, 2 * words]
            .into_iter()
            .filter_map(word)
            .any(|last| ShapeInfo::is_order(last.into()))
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
    let (ordinal, count) = (reader.i32::<LE>(WHAT)?, ShapeInfo::word_count(rank));
    reader.require(4 * count as u64, "the shape record")?;
    reader.cx().limits().check(Limit::Rank, rank as u64, "the rank")?;
    // Nothing names the era. Where 32-bit words would end, 64-bit ones have the high half of a number.
    let is_wide = !reader
        .peek(4 * count)?
        .get(4 * count - 4..)
        .is_some_and(|last| last.len() == 4 && ShapeInfo::is_order(LE::read_i32(last).into()));
    let words = (0..count).map(|_| {
        if is_wide { reader.i64::<LE>(WHAT) } else { reader.i32::<LE>(WHAT).map(i64::from) }
    });
    let words = words.collect::<Result<Vec<_>>>()?;
    let has_flags = is_wide && words[count - 3] != 0;
    let shape = ShapeInfo::parse(&words, has_flags, reader.cx().limits())?;

    let contents = if ordinal == if has_flags { 10 } else { 4 } {
        Contents::Compressed(read_descriptor(reader, has_flags)?)
    } else {
        let element = if has_flags {
            ElementType::numbered(ordinal)
        } else {
            ElementType::numbered_before_beta4(ordinal)
        };
        Contents::Plain { dtype: element?.dtype, count: shape.layout.len(), endian: Endian::Little }
    };
    let written_by = match (is_wide, has_flags) {
        (false, _) => ReleaseRange::new(Release::V0_4_0, Release::Beta),
        (true, false) => Mode::LongShape.written_by(),
        (true, true) => Mode::MixedDataTypes.written_by(),
    };
    Ok(Header::new(shape.layout, contents, written_by))
}

fn read_descriptor(reader: &mut Reader<'_>, has_type: bool) -> Result<Descriptor> {
    const CODECS: [Codec; 7] = [
        Codec::Float8,
        Codec::Float16,
        Codec::Gzip,
        Codec::Int8,
        Codec::Int16,
        Codec::Noop,
        Codec::UInt8,
    ];
    let (_is_lossy, number) = (reader.i32::<LE>(WHAT)?, reader.u32::<LE>(WHAT)?);
    let codec = *CODECS.get(number as usize).ok_or_else(|| {
        Error::new(Code::Unsupported, format!("the codec {number} is not one of ND4J's own"))
    })?;
    let mut size = |what| non_negative(reader.i64::<LE>(what)?, what);
    let (original_bytes, compressed_bytes) =
        (size("the original size")?, size("the compressed size")?);
    let (elements, _element_size) =
        (size("the number of elements")?, size("the size of an element")?);
    let dtype =
        if has_type { Some(ElementType::numbered(reader.i32::<LE>(WHAT)?)?.dtype) } else { None };
    Ok(Descriptor { codec, compressed_bytes, original_bytes, elements, dtype })
}

pub(crate) fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    encode_after(out, &[], tensor)
}

/// Writes `prefix` only once it is certain that the array can follow.
pub(crate) fn encode_after(out: &mut Writer<'_>, prefix: &[u8], tensor: Tensor<'_>) -> Result<()> {
    let (release, dtype) = (out.release(), tensor.dtype());
    if tensor.is_empty() {
        return Err(Error::new(
            Code::Unsupported,
            format!("BinarySerde cannot hold an empty array ({:?})", tensor.shape()),
        ));
    }
    let target = Target::new(&tensor, release, None, out.findings())?;
    if matches!(dtype, DType::Bool | DType::BF16 | DType::U16 | DType::U32 | DType::U64) {
        out.findings().caution(
            Code::Compatibility,
            format!("DL4J writes {dtype} in this format, but reads it as garbage"),
        );
    }
    out.caution_if_over_2_gib("this format", tensor.size());
    out.put(prefix)?;
    out.put((target.declared.shape().len() as i32).to_le_bytes())?;
    out.put(target.element.ordinal_in(release).to_le_bytes())?;
    for word in target.shape_words() {
        if Mode::of(release).is_wide() {
            out.put(word.to_le_bytes())
        } else {
            out.put(narrow(word)?.to_le_bytes())
        }?;
    }
    tensor.for_each(&target.values, &mut |values| {
        if values
            .typed::<i64>()
            .is_some_and(|longs| longs.iter().any(|long| long.unsigned_abs() > 1 << 53))
        {
            out.findings().caution(
                Code::Compatibility,
                "DL4J rounds int64 values beyond 2^53 when it reads this format",
            );
        }
        out.put_values(values, Endian::Little)
    })
}
