//! The JSON of a `VocabWord`, and the file of `writeVocabCache` that lists them.

use std::sync::LazyLock;

use nd_core::{Code, Error, Result};
use nd_io::Reader;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::memory::{Held, IndexedRow};
use super::{Header, RawRow};
use crate::Word;
use crate::fields::number;
use crate::lines::{for_each_line, lines_of};
use crate::word::Training;

pub(crate) const CLASS: &str = "org.deeplearning4j.models.word2vec.VocabWord";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Element {
    word: String,
    index: i64,
    #[serde(rename = "elementFrequency")]
    count: Option<f64>,
    #[serde(default)]
    sequences_count: i64,
    codes: Option<Vec<u8>>,
    /// Up to 1.0.0-beta3 this is the word again.
    #[serde(default)]
    label: Value,
    #[serde(default)]
    is_label: bool,
}

pub(crate) fn from_json<T: DeserializeOwned>(json: &[u8], what: &str) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| {
        Error::new(Code::Structure, format!("the JSON of {what} is not as expected: {error}"))
    })
}

/// Jackson puts NaN and the infinities in quotes.
pub(crate) fn floats<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
    let to_float = |value: &Value| {
        let float = match value {
            Value::String(text) => number(text.as_bytes()),
            _ => value.as_f64().map(|wide| wide as f32),
        };
        float.ok_or_else(|| serde::de::Error::custom(format!("{value} is no number")))
    };
    let values = Option::<Vec<Value>>::deserialize(deserializer)?.unwrap_or_default();
    values.iter().map(to_float).collect()
}

/// The element as a row without a vector.
pub(crate) fn parse(json: &[u8]) -> Result<IndexedRow> {
    let element: Element = from_json(json, "a word")?;
    let training = Training {
        count: element.count,
        documents: element.sequences_count,
        code: element.codes.unwrap_or_default(),
        points: Vec::new(),
    };
    let row = RawRow {
        word: element.word.into(),
        is_label: element.is_label || element.label == true,
        training: Some(Box::new(training)),
        ..RawRow::default()
    };
    Ok(IndexedRow { index: element.index, row })
}

pub(crate) fn print(word: &Word, index: usize, code: &[u8]) -> String {
    json!({
        "@class": CLASS,
        "codeLength": code.len(),
        "codes": code,
        "elementFrequency": word.count().unwrap_or(1.0),
        "index": index,
        "isLabel": word.is_label(),
        "label": word.is_label(),
        "sequencesCount": word.documents(),
        "storageId": storage_id(word.text()),
        "word": word.text(),
    })
    .to_string()
}

pub(crate) fn read_vocabulary(reader: Reader<'_>) -> Result<Held> {
    let place = reader.origin().clone();
    let mut rows = Vec::new();
    for_each_line(&mut lines_of(reader), |line| {
        let is_header = rows.is_empty() && Header::parse(line).is_some();
        if !is_header {
            rows.push(parse(line)?);
        }
        Ok(())
    })?;
    Ok(Held::sorted(rows, &place))
}

/// The hash on which DL4J keys its vocabulary.
fn storage_id(word: &str) -> i64 {
    static TABLE: LazyLock<[u64; 256]> = LazyLock::new(|| {
        let mut state = 0x544B_2FBA_CAAF_1684_u64;
        std::array::from_fn(|_| {
            for _ in 0..31 {
                state ^= state >> 7;
                state ^= state << 11;
                state ^= state >> 10;
            }
            state
        })
    });
    let step =
        |hash: u64, byte| hash.wrapping_mul(7_664_345_821_815_920_749) ^ TABLE[usize::from(byte)];
    word.encode_utf16().flat_map(u16::to_le_bytes).fold(0xBB40_E64D_A205_B064, step) as i64
}

#[cfg(test)]
mod tests {
    #[test]
    fn storage_ids_are_those_of_dl4j() {
        assert_eq!(
            ["word", "tester"].map(super::storage_id),
            [-8_466_593_648_018_306_193, 5_591_544_091_734_653_395]
        );
    }
}
