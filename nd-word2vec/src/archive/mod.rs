//! DL4J's zips of vectors, as lists of entries.

pub(crate) mod binary;
pub(crate) mod text;

use nd_core::{Code, Result};
use nd_io::Context;
use nd_io::zip::{Archive, Entry, Packing, Timestamp, ZipWriter};

use self::text::Style;
use crate::huffman::{self, Path};
use crate::{Embeddings, Format, Word};

pub(crate) const SYN0_TEXT: &str = "syn0.txt";
pub(crate) const SYN0_BIN: &str = "syn0.bin";
pub(crate) const LABELS: &str = "labels.txt";
pub(crate) const VOCABULARY: &str = "vocabulary.json";
const CONFIGURATION: &str = "config.json";
/// The most bytes that a number and its space take as text.
const MAX_NUMBER_LEN: usize = 26;

/// The entries of the zip that some vectors came from.
#[derive(Clone, Debug)]
pub(crate) struct Original {
    pub format: Format,
    entries: Vec<(String, Content)>,
}

/// The large tables are not kept twice, but written anew.
#[derive(Clone, Debug)]
enum Content {
    Bytes(Vec<u8>),
    Text(Table, Style),
    /// Its header, if it had one.
    Record(Table, Option<Vec<u8>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Table {
    Syn0,
    Syn1,
    Syn1Neg,
    /// A `syn1` that has not been trained.
    Zeros,
}

impl Table {
    fn rows<'e>(
        self,
        embeddings: &'e Embeddings,
        zeros: &'e [f32],
    ) -> impl ExactSizeIterator<Item = &'e [f32]> {
        let (values, width) = (self.values(embeddings), embeddings.dimensions);
        let count =
            if self == Self::Zeros { embeddings.len() } else { values.len() / width.max(1) };
        (0..count).map(move |row| values.get(row * width..(row + 1) * width).unwrap_or(zeros))
    }

    fn values(self, embeddings: &Embeddings) -> &[f32] {
        match self {
            Self::Syn0 => &embeddings.values,
            Self::Syn1 => &embeddings.extras.syn1,
            Self::Syn1Neg => &embeddings.extras.syn1_neg,
            Self::Zeros => &[],
        }
    }
}

/// Adds what a zip has beside its rows. The output weights are read only for a whole vocabulary.
pub(crate) fn complete(
    embeddings: &mut Embeddings,
    archive: &Archive<'_>,
    format: Format,
    is_whole: bool,
) -> Result<()> {
    let mut entries = Vec::new();
    for entry in archive.entries() {
        let table = match entry.name() {
            SYN0_TEXT | SYN0_BIN => Some(Table::Syn0),
            "syn1.txt" | "syn1.bin" => Some(Table::Syn1),
            "syn1Neg.txt" | "syn1neg.bin" => Some(Table::Syn1Neg),
            _ => None,
        };
        let content = match table {
            Some(_) if !is_whole => continue,
            Some(table) => read_table(embeddings, entry, table)?,
            None => Content::Bytes(read_other(embeddings, entry)?),
        };
        entries.push((entry.name().to_owned(), content));
    }
    embeddings.original = is_whole.then_some(Original { format, entries });
    Ok(())
}

fn read_table(embeddings: &mut Embeddings, entry: &Entry<'_>, table: Table) -> Result<Content> {
    let (words, width, mut unused) = (embeddings.len(), embeddings.dimensions, Vec::new());
    let values = match table {
        Table::Syn1 => &mut embeddings.extras.syn1,
        Table::Syn1Neg => &mut embeddings.extras.syn1_neg,
        _ => &mut unused,
    };
    let is_text =
        std::path::Path::new(entry.name()).extension().is_some_and(|extension| extension == "txt");
    if table != Table::Syn0 {
        *values = if is_text {
            text::read_table(entry, words, width)?
        } else {
            binary::read_table(entry, Some(width))?.0
        };
    }
    Ok(if is_text {
        Content::Text(table, Style::of(entry, table)?)
    } else {
        binary::header_of(entry)?.map_or_else(
            || entry.bytes().map(Content::Bytes),
            |header| Ok(Content::Record(table, Some(header))),
        )?
    })
}

fn read_other(embeddings: &mut Embeddings, entry: &Entry<'_>) -> Result<Vec<u8>> {
    let bytes = entry.bytes()?;
    if entry.name() == CONFIGURATION {
        embeddings.extras.configuration = Some(String::from_utf8_lossy(&bytes).into_owned());
    }
    text::read_training(embeddings, entry).map(|()| bytes)
}

pub(crate) fn write(
    zip: &mut ZipWriter<'_>,
    embeddings: &Embeddings,
    format: Format,
) -> Result<()> {
    let fresh;
    let entries = if let Some(original) =
        embeddings.original.as_ref().filter(|original| original.format == format)
    {
        &original.entries
    } else {
        let (paths, syn1) = tree(embeddings, zip.cx());
        let named = if format == Format::Dl4jSequenceVectors {
            binary::entries(embeddings, &paths, syn1)
        } else {
            text::entries(embeddings, format, &paths, syn1)
        };
        fresh = named.into_iter().map(|(name, content)| (name.to_owned(), content)).collect();
        &fresh
    };
    let zeros = vec![0.0; if embeddings.is_empty() { 0 } else { embeddings.dimensions }];
    let word_bytes: usize = embeddings.words.iter().map(|word| 2 * word.text().len() + 16).sum();
    for (name, content) in entries {
        let at_most = match content {
            Content::Bytes(bytes) => bytes.len(),
            Content::Text(table, _) | Content::Record(table, _) => {
                1024 + 3 * word_bytes
                    + MAX_NUMBER_LEN * table.rows(embeddings, &zeros).len() * zeros.len()
            }
        };
        zip.add(
            name,
            Timestamp::default(),
            Packing::Deflated,
            at_most as u64,
            |out| match content {
                Content::Bytes(bytes) => out.put(bytes),
                Content::Text(table, style) => {
                    style.write(out, embeddings, *table, table.rows(embeddings, &zeros))
                }
                Content::Record(table, header) => binary::write_table(
                    out,
                    header.as_deref(),
                    table.rows(embeddings, &zeros),
                    embeddings.dimensions,
                ),
            },
        )?;
    }
    Ok(())
}

/// Each word's path in the Huffman tree, and the `syn1` that goes with that tree.
fn tree(embeddings: &Embeddings, cx: &Context) -> (Vec<Path>, Table) {
    let (words, has_syn1) = (embeddings.words(), embeddings.syn1().is_some());
    let stored = |word: &Word| {
        let training = word.training.as_ref().filter(|training| !training.points.is_empty())?;
        Some(Path { code: training.code.clone(), points: training.points.clone() })
    };
    if let Some(paths) = words.iter().map(stored).collect::<Option<_>>().filter(|_| has_syn1) {
        return (paths, Table::Syn1);
    }
    let paths = huffman::paths(
        &words.iter().map(|word| word.count().unwrap_or(1.0) as u64).collect::<Vec<_>>(),
    );
    let is_same_tree = paths.iter().zip(words).all(|(path, word)| path.code == word.code());
    if has_syn1 && !is_same_tree && embeddings.extras.syn1.iter().any(|&value| value != 0.0) {
        cx.caution(Code::Lossy, "syn1 starts again from zeros, as the counts do not give the Huffman tree that it was trained on");
    }
    (paths, if has_syn1 && is_same_tree { Table::Syn1 } else { Table::Zeros })
}
