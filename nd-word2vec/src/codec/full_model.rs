//! The text of `writeFullModel`: the configuration, two tables that can be computed, and the words.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use nd_core::Result;
use nd_io::Reader;
use serde::Deserialize;

use super::RawRow;
use super::element::{floats, from_json};
use super::memory::{Held, IndexedRow};
use crate::extras::Extras;
use crate::lines::{for_each_line, lines_of};
use crate::word::Training;

/// The lines between the configuration and the words.
const COMPUTED_TABLES: usize = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    word: String,
    count: f64,
    huffman_node: Node,
    #[serde(deserialize_with = "floats")]
    syn0: Vec<f32>,
    #[serde(default, deserialize_with = "floats")]
    syn1: Vec<f32>,
    #[serde(default, deserialize_with = "floats")]
    syn1_neg: Vec<f32>,
}

#[derive(Deserialize)]
struct Node {
    code: Option<String>,
    point: Option<Vec<i64>>,
    idx: i64,
    length: usize,
}

impl Node {
    fn into_training(self, count: f64) -> Training {
        let mut code = self.code.and_then(|code| BASE64.decode(code).ok()).unwrap_or_default();
        code.truncate(self.length);
        let mut points = self.point.unwrap_or_default();
        points.truncate(self.length.saturating_add(1));
        Training { count: Some(count), documents: 0, code, points }
    }
}

pub(crate) fn read(reader: Reader<'_>) -> Result<(Held, Extras)> {
    let place = reader.origin().clone();
    let mut lines = lines_of(reader);
    lines.advance()?;
    let configuration = String::from_utf8_lossy(lines.current()).into_owned();
    for _ in 0..COMPUTED_TABLES {
        lines.advance()?;
    }

    let mut entries = Vec::<Entry>::new();
    for_each_line(&mut lines, |line| {
        entries.push(from_json(line, "a word")?);
        Ok(())
    })?;
    entries.sort_by_key(|entry| entry.huffman_node.idx);

    let mut extras = Extras { configuration: Some(configuration), ..Extras::default() };
    let mut rows = Vec::new();
    for entry in entries {
        let index = entry.huffman_node.idx;
        let training = Some(Box::new(entry.huffman_node.into_training(entry.count)));
        let row =
            RawRow { word: entry.word.into(), vector: entry.syn0, training, ..RawRow::default() };
        rows.push(IndexedRow { index, row });
        extras.syn1.extend(entry.syn1);
        extras.syn1_neg.extend(entry.syn1_neg);
    }
    Ok((Held::sorted(rows, &place), extras))
}
