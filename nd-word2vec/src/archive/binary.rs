//! The binary zip of `writeSequenceVectors`.

use nd_core::internal::Slice;
use nd_core::ndarray::Array2;
use nd_core::{ArrayView, Code, DType, Error, Order, Place, Result};
use nd_io::zip::{Archive, Entry};
use nd_io::{Endian, Source, Tensor, Writer};
use nd_serde::internal::{Encoding, Sequence};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{CONFIGURATION, Content, SYN0_BIN, Table, VOCABULARY};
use crate::Embeddings;
use crate::codec::{RawRow, Rows, element};
use crate::huffman::Path;

const WHAT: &str = "a zip of sequence vectors";

#[derive(Deserialize)]
struct Vocabulary {
    #[serde(rename = "VocabList")]
    list: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(rename = "VocabItem")]
    json: String,
}

/// The vocabulary in the order of its indices, each of which is a row of the matrix.
pub(crate) struct Indexed {
    words: std::vec::IntoIter<(i64, RawRow)>,
    values: Vec<f32>,
    width: usize,
    place: Place,
}

pub(crate) fn rows(archive: &Archive<'_>) -> Result<Indexed> {
    let entry = archive.require(VOCABULARY, WHAT)?;
    let parse = || {
        let vocabulary: Vocabulary = element::from_json(&entry.bytes()?, "the vocabulary")?;
        vocabulary
            .list
            .iter()
            .map(|item| element::parse(item.json.as_bytes()))
            .collect::<Result<Vec<_>>>()
    };
    let mut words = parse().map_err(|error| error.at(entry.place()))?;
    words.sort_by_key(|(index, _)| *index);
    let (values, width) = read_table(archive.require(SYN0_BIN, WHAT)?, None)?;
    Ok(Indexed { words: words.into_iter(), values, width, place: entry.place().clone() })
}

impl Rows for Indexed {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        let Some((index, word)) = self.words.next() else { return Ok(false) };
        let vector = usize::try_from(index)
            .ok()
            .and_then(|index| self.values.chunks(self.width.max(1)).nth(index))
            .ok_or_else(|| {
                Error::new(
                    Code::Shape,
                    format!(
                        "the word {:?} has the index {index}, which is no row of {SYN0_BIN}",
                        String::from_utf8_lossy(&word.word)
                    ),
                )
            })?;
        *row = RawRow { vector: vector.to_vec(), ..word };
        Ok(true)
    }

    fn place(&self) -> Place {
        self.place.clone()
    }
}

/// The values by rows, and the length of a row.
pub(super) fn read_table(entry: &Entry<'_>, width: Option<usize>) -> Result<(Vec<f32>, usize)> {
    let (mut records, mut values) = (Sequence::new(entry.reader()?), Vec::new());
    let info = records
        .next()?
        .filter(|info| matches!(info.shape(), [_, own] if width.is_none_or(|width| width == *own)));
    let info = info.ok_or_else(|| {
        Error::new(Code::Shape, "expected a matrix with a vector in each row").at(entry.place())
    })?;
    let width = info.shape()[1];
    let tensor =
        Tensor::of_source(info, &mut records).cast(Some(DType::F32)).audited(entry.reader()?.cx());
    tensor.for_each_row_major(&mut |chunk| {
        let chunk = chunk.typed::<f32>().unwrap_or_default();
        nd_core::internal::reserve(&mut values, chunk.len())
            .map(|()| values.extend_from_slice(chunk))
    })?;
    while records.next()?.is_some() {}
    records.finish().map(|()| (values, width))
}

/// The bytes before the values, if those are plain floats by rows.
pub(super) fn header_of(entry: &Entry<'_>) -> Result<Option<Vec<u8>>> {
    let info = Sequence::new(entry.reader()?).next()?;
    let info = info.filter(|info| {
        info.dtype == DType::F32
            && info.layout.is_packed(Order::C)
            && info.count == info.layout.len()
    });
    let Some(len) = info.and_then(|info| entry.size().checked_sub(4 * info.count as u64)) else {
        return Ok(None);
    };
    Ok(Some(entry.reader()?.bytes(len, "the header")?).filter(|header| header.ends_with(b"FLOAT")))
}

pub(super) fn write_table<'e>(
    out: &mut Writer<'_>,
    header: Option<&[u8]>,
    mut rows: impl ExactSizeIterator<Item = &'e [f32]>,
    width: usize,
) -> Result<()> {
    if let Some(header) = header {
        out.put(header)?;
        return rows.try_for_each(|row| out.put_values(Slice::new(row), Endian::Big));
    }
    let matrix = Array2::from_shape_vec((rows.len(), width), rows.flatten().copied().collect())
        .map_err(|error| Error::new(Code::Shape, error.to_string()))?;
    Encoding::default().write(out, Tensor::of_view("the vectors", ArrayView::from(&matrix))?)
}

pub(super) fn entries(
    embeddings: &Embeddings,
    paths: &[Path],
    syn1: Table,
) -> Vec<(&'static str, Content)> {
    let quoted = |class: &str| Value::from(class).to_string();
    let words = embeddings.words().iter().zip(paths).enumerate();
    let list: Value = words.map(|(index, (word, path))| json!({ "@class": quoted(element::CLASS), "VocabItem": element::print(word, index, &path.code) })).collect();
    let total: f64 = embeddings.words().iter().map(|word| word.count().unwrap_or(1.0)).sum();
    let vocabulary = json!({
        "@class": quoted("org.deeplearning4j.models.word2vec.wordstore.inmemory.AbstractCache"),
        "VocabList": list,
        "DocumentsCounter": embeddings.documents.to_string(),
        "MinWordsFrequency": "0",
        "HugeModelExpected": "false",
        "StopWords": "[]",
        "ScavengerThreshold": "2000000",
        "RetentionDelay": "3",
        "TotalWordCount": (total as i64).to_string(),
    });
    let mut entries = vec![
        (CONFIGURATION, Content::Bytes(embeddings.configuration_or_default().as_bytes().to_vec())),
        (VOCABULARY, Content::Bytes(vocabulary.to_string().into())),
        (SYN0_BIN, Content::Record(Table::Syn0, None)),
        // DL4J cannot read the zip without it.
        ("syn1.bin", Content::Record(syn1, None)),
    ];
    entries.extend(
        embeddings.syn1_neg().map(|_| ("syn1neg.bin", Content::Record(Table::Syn1Neg, None))),
    );
    entries
}
