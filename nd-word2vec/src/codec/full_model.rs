//! The text of `writeFullModel`: the configuration, two tables that can be computed, and the words.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use nd_core::Result;
use nd_io::{Lines, Reader};
use serde::Deserialize;

use super::element::from_json;
use super::sequence_text::floats;
use super::text::for_each_line;
use super::{Held, RawRow};
use crate::reader::Extras;
use crate::word::Training;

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

pub(crate) fn read(reader: Reader<'_>) -> Result<(Held, Extras)> {
    let (place, mut entries) = (reader.origin().clone(), Vec::<Entry>::new());
    let mut lines = Lines::new(reader.text(None));
    lines.advance()?;
    let configuration = Some(String::from_utf8_lossy(lines.current()).into_owned());
    lines.advance().and_then(|_| lines.advance())?;
    for_each_line(&mut lines, |line| from_json(line, "a word").map(|entry| entries.push(entry)))?;
    entries.sort_by_key(|entry| entry.huffman_node.idx);

    let (mut extras, mut rows) = (Extras { configuration, ..Extras::default() }, Vec::new());
    for Entry { word, count, huffman_node: node, syn0, syn1, syn1_neg } in entries {
        let mut code = node.code.and_then(|code| BASE64.decode(code).ok()).unwrap_or_default();
        let mut points = node.point.unwrap_or_default();
        code.truncate(node.length);
        points.truncate(node.length.saturating_add(1));
        let training = Some(Box::new(Training { count: Some(count), documents: 0, code, points }));
        rows.push((
            node.idx,
            RawRow { word: word.into(), vector: syn0, training, ..RawRow::default() },
        ));
        extras.syn1.extend(syn1);
        extras.syn1_neg.extend(syn1_neg);
    }
    Ok((Held::sorted(rows, &place), extras))
}
