//! The parser and the encoder of safetensors.

#![expect(clippy::missing_errors_doc, reason = "each function fails where the file does")]

use std::collections::BTreeMap;
use std::fmt;

use byteorder::{ByteOrder, LE};
use nd_core::internal::{Layout, SliceMut};
use nd_core::{Code, DType, Error, Limit, Order, Result};
use nd_io::{Blob, Endian, RawValues, Reader, Source, TensorInfo, Tensors, Writer};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::codec::Open;
use crate::named::{WORDS, check_distinct};

/// Starts the parser of a safetensors file.
pub const OPEN: Open = |blob| Ok(Box::new(open(blob)?));

const METADATA: &str = "__metadata__";
/// The reference implementation refuses a longer header.
const MAX_HEADER: u64 = 100_000_000;

/// The texts that a file has beside its tensors.
pub type Metadata = BTreeMap<String, String>;

#[derive(Deserialize, Serialize)]
struct Description {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

/// The header's keys in their order, repeats included, which a map would hide.
#[derive(Default)]
struct Header {
    tensors: Vec<(String, Description)>,
    metadata: Option<Metadata>,
}

fn type_name(dtype: DType) -> String {
    format!("{dtype:?}").to_uppercase()
}

/// Whether a file starts with a plausible length and a brace.
pub fn has_magic(head: &[u8]) -> bool {
    head.get(8) == Some(&b'{') && (2..=MAX_HEADER).contains(&LE::read_u64(head))
}

struct Parser<'a> {
    reader: Reader<'a>,
    tensors: std::vec::IntoIter<TensorInfo>,
    values: RawValues,
}

fn open<'a>(blob: &Blob<'a>) -> Result<Parser<'a>> {
    let mut reader = blob.reader();
    let tensors = reader.field(|reader| {
        let header = read_header(reader)?;
        check(header.tensors, reader)
    })?;
    Ok(Parser { reader, tensors: tensors.into_iter(), values: RawValues::NONE })
}

/// A file's metadata, apart from the [`words`].
pub fn metadata(blob: &Blob<'_>) -> Result<Metadata> {
    let mut metadata = whole_metadata(blob)?;
    if words_in(&metadata).is_some() {
        metadata.remove(WORDS);
    }
    Ok(metadata)
}

/// The words beside word vectors, if the metadata has a list of them.
pub fn words(blob: &Blob<'_>) -> Result<Option<Vec<String>>> {
    Ok(words_in(&whole_metadata(blob)?))
}

fn whole_metadata(blob: &Blob<'_>) -> Result<Metadata> {
    Ok(blob.reader().field(read_header)?.metadata.unwrap_or_default())
}

fn words_in(metadata: &Metadata) -> Option<Vec<String>> {
    serde_json::from_str(metadata.get(WORDS)?).ok()
}

fn read_header(reader: &mut Reader<'_>) -> Result<Header> {
    let len = reader.u64::<LE>("the size of the safetensors header")?;
    reader.require(len, "the safetensors header")?;
    reader.cx().limits().check(Limit::Text, len, "the size of the safetensors header")?;
    let text = reader.bytes(len, "the safetensors header")?;
    serde_json::from_slice(&text)
        .map_err(|error| crate::json_text::explain(&error, reader.origin()))
}

/// Puts the tensors in the order of their data, which must have no gaps.
fn check(
    mut described: Vec<(String, Description)>,
    reader: &Reader<'_>,
) -> Result<Vec<TensorInfo>> {
    described.sort_by_key(|(_, description)| description.data_offsets);
    let mut tensors = Vec::new();
    let mut end = 0_u64;
    for (name, Description { dtype, shape, data_offsets }) in described {
        let Some(&dtype) = DType::ALL.iter().find(|&&known| type_name(known) == dtype) else {
            let message = format!("{name}: the element type {dtype} is not supported");
            return Err(Error::new(Code::Unsupported, message));
        };
        reader.cx().limits().check(Limit::Rank, shape.len() as u64, "the rank")?;
        let layout = Layout::packed(&shape, Order::C)?;
        let expected = [end, end.saturating_add((layout.len() * dtype.size()) as u64)];
        if data_offsets != expected {
            let message = format!(
                "{name}: {dtype} {shape:?} should lie at {expected:?} in the data, not at {data_offsets:?}"
            );
            return Err(Error::new(Code::Shape, message));
        }
        end = expected[1];
        tensors.push(TensorInfo::new(name, dtype, layout, true));
    }
    reader.require(end, "the tensors")?;
    check_distinct(&tensors, Code::Structure)?;
    Ok(tensors)
}

impl Source for Parser<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        self.values.skip_rest(&mut self.reader)?;
        let Some(info) = self.tensors.next() else { return Ok(None) };
        self.values = RawValues::begin(&self.reader, info.dtype, info.count, Endian::Little)?;
        Ok(Some(info))
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        self.values.fill(&mut self.reader, out)
    }

    fn finish(&mut self) -> Result<()> {
        self.reader.finish_exactly("a safetensors file ends with its last tensor")
    }
}

/// Writes tensors with metadata, which gets the words of word vectors as JSON.
pub fn encode(
    out: &mut Writer<'_>,
    tensors: &mut dyn Tensors,
    mut metadata: Metadata,
    words: Option<&[String]>,
) -> Result<()> {
    check_distinct(tensors.list(), Code::Argument)?;
    if let Some(words) = words {
        metadata.insert(WORDS.to_owned(), Value::from(words).to_string());
    }

    let header = header_text(tensors.list(), metadata)?;
    out.put((header.len() as u64).to_le_bytes())?;
    out.put(header)?;

    for index in 0..tensors.list().len() {
        let tensor = tensors.open(index)?;
        tensor.for_each_row_major(&mut |values| out.put_values(values, Endian::Little))?;
    }
    Ok(())
}

fn header_text(tensors: &[TensorInfo], metadata: Metadata) -> Result<Vec<u8>> {
    let mut header = Map::new();
    if !metadata.is_empty() {
        header.insert(METADATA.into(), metadata.into_iter().collect());
    }

    let mut start = 0;
    for info in tensors {
        if info.name == METADATA {
            let message = format!("safetensors reserves the name {METADATA}");
            return Err(Error::new(Code::Unsupported, message));
        }
        let end = start + (info.layout.len() * info.dtype.size()) as u64;
        let description = Description {
            dtype: type_name(info.dtype),
            shape: info.shape().to_vec(),
            data_offsets: [start, end],
        };
        header.insert(info.name.clone(), serde_json::json!(description));
        start = end;
    }

    let mut text = Value::from(header).to_string().into_bytes();
    let len = text.len().next_multiple_of(8);
    if len as u64 > MAX_HEADER {
        let message = format!(
            "a safetensors header may have {MAX_HEADER} bytes, not {len}; npz can hold this"
        );
        return Err(Error::new(Code::Unsupported, message));
    }
    text.resize(len, b' ');
    Ok(text)
}

impl<'de> Deserialize<'de> for Header {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Header {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a safetensors header")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if name == METADATA {
                self.metadata = map.next_value()?;
            } else {
                self.tensors.push((name, map.next_value()?));
            }
        }
        Ok(self)
    }
}
