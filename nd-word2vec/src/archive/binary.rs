//! The binary zip of `writeSequenceVectors`.

use nd_core::internal::{Slice, reserve};
use nd_core::ndarray::Array2;
use nd_core::{ArrayView, Code, DType, Error, Order, Place, Result};
use nd_io::zip::{Archive, Entry};
use nd_io::{Endian, Source, Tensor, TensorInfo, Writer};
use nd_serde::internal::{Encoding, Sequence};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{CONFIGURATION, SYN0_BIN, SYN1_BIN, SYN1_NEG_BIN, Tree, VOCABULARY};
use crate::Embeddings;
use crate::codec::memory::IndexedRow;
use crate::codec::{RawRow, Rows, element};
use crate::original::{Content, Table};

const WHAT: &str = "a zip of sequence vectors";
const CACHE_CLASS: &str = "org.deeplearning4j.models.word2vec.wordstore.inmemory.AbstractCache";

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

pub(super) struct Matrix {
    /// Row by row.
    pub values: Vec<f32>,
    width: usize,
}

/// The vocabulary in the order of its indices, each of which is a row of the matrix.
pub(crate) struct Indexed {
    words: std::vec::IntoIter<IndexedRow>,
    matrix: Matrix,
    place: Place,
}

pub(crate) fn rows(archive: &Archive<'_>) -> Result<Indexed> {
    let entry = archive.require(VOCABULARY, WHAT)?;
    let mut words = read_words(entry).map_err(|error| error.at(entry.place()))?;
    words.sort_by_key(|word| word.index);

    let matrix = read_matrix(archive.require(SYN0_BIN, WHAT)?, None)?;
    Ok(Indexed { words: words.into_iter(), matrix, place: entry.place().clone() })
}

fn read_words(entry: &Entry<'_>) -> Result<Vec<IndexedRow>> {
    let vocabulary: Vocabulary = element::from_json(&entry.bytes()?, "the vocabulary")?;
    vocabulary.list.iter().map(|item| element::parse(item.json.as_bytes())).collect()
}

impl Matrix {
    fn row(&self, index: i64) -> Option<&[f32]> {
        self.values.chunks(self.width.max(1)).nth(usize::try_from(index).ok()?)
    }
}

impl Rows for Indexed {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        let Some(IndexedRow { index, row: word }) = self.words.next() else { return Ok(false) };
        let Some(vector) = self.matrix.row(index) else {
            let text = String::from_utf8_lossy(&word.word);
            let message =
                format!("the word {text:?} has the index {index}, which is no row of {SYN0_BIN}");
            return Err(Error::new(Code::Shape, message));
        };
        *row = RawRow { vector: vector.to_vec(), ..word };
        Ok(true)
    }

    fn place(&self) -> Place {
        self.place.clone()
    }
}

pub(super) fn read_matrix(entry: &Entry<'_>, expected_width: Option<usize>) -> Result<Matrix> {
    let reader = entry.reader()?;
    let cx = reader.cx().clone();
    let mut records = Sequence::new(reader);
    let is_matrix = |info: &TensorInfo| match *info.shape() {
        [_, width] => expected_width.is_none_or(|expected| width == expected),
        _ => false,
    };
    let Some(info) = records.next()?.filter(is_matrix) else {
        let message = "expected a matrix with a vector in each row";
        return Err(Error::new(Code::Shape, message).at(entry.place()));
    };

    let width = info.shape()[1];
    let mut values = Vec::new();
    let tensor =
        Tensor::of_source(info, &mut records).cast(Some(DType::F32)).audited(cx.findings());
    tensor.for_each_row_major(&mut |chunk| {
        let chunk = chunk.typed::<f32>().unwrap_or_default();
        reserve(&mut values, chunk.len())?;
        values.extend_from_slice(chunk);
        Ok(())
    })?;

    while records.next()?.is_some() {}
    records.finish()?;
    Ok(Matrix { values, width })
}

/// The bytes before the values, if those are plain floats by rows.
pub(super) fn header_of(entry: &Entry<'_>) -> Result<Option<Vec<u8>>> {
    let is_plain = |info: &TensorInfo| {
        info.dtype == DType::F32
            && info.layout.is_packed(Order::C)
            && info.count == info.layout.len()
    };
    let Some(info) = Sequence::new(entry.reader()?).next()?.filter(is_plain) else {
        return Ok(None);
    };
    let Some(len) = entry.size().checked_sub(4 * info.count as u64) else { return Ok(None) };

    let header = entry.reader()?.bytes(len, "the header")?;
    Ok(header.ends_with(b"FLOAT").then_some(header))
}

pub(super) fn write_table<'e>(
    out: &mut Writer<'_>,
    header: Option<&[u8]>,
    rows: impl ExactSizeIterator<Item = &'e [f32]>,
    width: usize,
) -> Result<()> {
    if let Some(header) = header {
        out.put(header)?;
        for row in rows {
            out.put_values(Slice::new(row), Endian::Big)?;
        }
        return Ok(());
    }

    let matrix = Array2::from_shape_vec((rows.len(), width), rows.flatten().copied().collect())
        .map_err(|error| Error::new(Code::Shape, error.to_string()))?;
    Encoding::default().write(out, Tensor::of_view("the vectors", ArrayView::from(&matrix))?)
}

pub(super) fn entries(embeddings: &Embeddings, tree: &Tree) -> Vec<(&'static str, Content)> {
    let configuration = embeddings.configuration_or_default().as_bytes().to_vec();
    let mut entries = vec![
        (CONFIGURATION, Content::Bytes(configuration)),
        (VOCABULARY, Content::Bytes(print_vocabulary(embeddings, tree).into())),
        (SYN0_BIN, Content::Record(Table::Syn0, None)),
        // DL4J cannot read the zip without it.
        (SYN1_BIN, Content::Record(tree.syn1, None)),
    ];
    if embeddings.syn1_neg().is_some() {
        entries.push((SYN1_NEG_BIN, Content::Record(Table::Syn1Neg, None)));
    }
    entries
}

fn print_vocabulary(embeddings: &Embeddings, tree: &Tree) -> String {
    let quoted = |class: &str| Value::from(class).to_string();
    let mut items = Vec::new();
    for (index, word) in embeddings.words().iter().enumerate() {
        let item = element::print(word, index, &tree.paths[index].code);
        items.push(json!({ "@class": quoted(element::CLASS), "VocabItem": item }));
    }

    let total: f64 = embeddings.words().iter().map(|word| word.count().unwrap_or(1.0)).sum();
    let vocabulary = json!({
        "@class": quoted(CACHE_CLASS),
        "VocabList": items,
        "DocumentsCounter": embeddings.documents.to_string(),
        "MinWordsFrequency": "0",
        "HugeModelExpected": "false",
        "StopWords": "[]",
        "ScavengerThreshold": "2000000",
        "RetentionDelay": "3",
        "TotalWordCount": (total as i64).to_string(),
    });
    vocabulary.to_string()
}
