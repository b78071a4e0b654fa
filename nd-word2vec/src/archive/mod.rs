//! DL4J's zips of vectors, as lists of entries.

pub(crate) mod binary;
pub(crate) mod text;

use nd_core::{Code, Result};
use nd_io::zip::{Archive, Entry, Packing, Timestamp, ZipWriter};
use nd_io::{Findings, Writer};

use crate::huffman::{self, Path};
use crate::original::{Content, Original, Table};
use crate::{Embeddings, Format, Word};

pub(crate) const SYN0_TEXT: &str = "syn0.txt";
pub(crate) const SYN0_BIN: &str = "syn0.bin";
const SYN1_TEXT: &str = "syn1.txt";
const SYN1_BIN: &str = "syn1.bin";
const SYN1_NEG_TEXT: &str = "syn1Neg.txt";
const SYN1_NEG_BIN: &str = "syn1neg.bin";
pub(crate) const LABELS: &str = "labels.txt";
pub(crate) const VOCABULARY: &str = "vocabulary.json";
pub(crate) const POINTS: &str = "huffman.txt";
const CODES: &str = "codes.txt";
const COUNTS: &str = "frequencies.txt";
const CONFIGURATION: &str = "config.json";

/// The most bytes that a number and its space take as text.
const MAX_NUMBER_LEN: usize = 26;

/// The Huffman tree that a new zip gets.
struct Tree {
    /// One for each word.
    paths: Vec<Path>,
    /// The output weights that go with it.
    syn1: Table,
}

fn table_in(entry: &Entry<'_>) -> Option<Table> {
    match entry.name() {
        SYN0_TEXT | SYN0_BIN => Some(Table::Syn0),
        SYN1_TEXT | SYN1_BIN => Some(Table::Syn1),
        SYN1_NEG_TEXT | SYN1_NEG_BIN => Some(Table::Syn1Neg),
        _ => None,
    }
}

/// Adds all that a zip has beside its rows, to the whole of its vocabulary.
pub(crate) fn read_everything(
    embeddings: &mut Embeddings,
    zip: &Archive<'_>,
    format: Format,
) -> Result<()> {
    let mut entries = Vec::new();
    for entry in zip.entries() {
        let content = match table_in(entry) {
            Some(table) => read_table(embeddings, entry, table)?,
            None => Content::Bytes(read_small_entry(embeddings, entry)?),
        };
        entries.push((entry.name().to_owned(), content));
    }
    embeddings.original = Some(Original { format, entries });
    Ok(())
}

/// Adds what is of use to a part of the vocabulary.
pub(crate) fn read_without_tables(embeddings: &mut Embeddings, zip: &Archive<'_>) -> Result<()> {
    for entry in zip.entries().iter().filter(|entry| table_in(entry).is_none()) {
        read_small_entry(embeddings, entry)?;
    }
    Ok(())
}

fn read_table(embeddings: &mut Embeddings, entry: &Entry<'_>, table: Table) -> Result<Content> {
    let is_text = [SYN0_TEXT, SYN1_TEXT, SYN1_NEG_TEXT].contains(&entry.name());
    let (words, width) = (embeddings.len(), embeddings.dimensions);
    let read_values = || {
        if is_text {
            text::read_table(entry, words, width)
        } else {
            binary::read_matrix(entry, Some(width)).map(|matrix| matrix.values)
        }
    };
    match table {
        Table::Syn1 => embeddings.extras.syn1 = read_values()?,
        Table::Syn1Neg => embeddings.extras.syn1_neg = read_values()?,
        // Its values came with the rows.
        Table::Syn0 | Table::Zeros => {}
    }

    if is_text {
        return Ok(Content::Text(table, text::style_of(entry, table)?));
    }
    Ok(match binary::header_of(entry)? {
        Some(header) => Content::Record(table, Some(header)),
        None => Content::Bytes(entry.bytes()?),
    })
}

fn read_small_entry(embeddings: &mut Embeddings, entry: &Entry<'_>) -> Result<Vec<u8>> {
    let bytes = entry.bytes()?;
    match entry.name() {
        CONFIGURATION => {
            embeddings.extras.configuration = Some(String::from_utf8_lossy(&bytes).into_owned());
        }
        CODES | POINTS | COUNTS => text::read_training(embeddings, entry)?,
        // These came with the rows.
        LABELS | VOCABULARY => {}
        name if entry.is_content() => embeddings.extras.unknown_entries.push(name.to_owned()),
        _ => {}
    }
    Ok(bytes)
}

pub(crate) fn write(
    zip: &mut ZipWriter<'_>,
    embeddings: &Embeddings,
    format: Format,
) -> Result<()> {
    if let Some(original) =
        embeddings.original.as_ref().filter(|original| original.format == format)
    {
        for (name, content) in &original.entries {
            add_entry(zip, embeddings, name, content)?;
        }
        return Ok(());
    }

    let tree = stored_tree(embeddings).unwrap_or_else(|| new_tree(embeddings, zip.cx().findings()));
    let entries = match format {
        Format::Dl4jSequenceVectors => binary::entries(embeddings, &tree),
        _ => text::entries(embeddings, format, &tree),
    };
    for (name, content) in &entries {
        add_entry(zip, embeddings, name, content)?;
    }
    Ok(())
}

fn add_entry(
    zip: &mut ZipWriter<'_>,
    embeddings: &Embeddings,
    name: &str,
    content: &Content,
) -> Result<()> {
    // Without a word, no bytes vouch for the length of a vector.
    let zeros = vec![0.0; if embeddings.is_empty() { 0 } else { embeddings.dimensions }];
    let rows = |table| rows_of(table, embeddings, &zeros);

    let most_bytes = match content {
        Content::Bytes(bytes) => bytes.len(),
        Content::Text(table, _) | Content::Record(table, _) => {
            let word_bytes: usize = embeddings.words.texts().map(|word| 2 * word.len() + 16).sum();
            1024 + 3 * word_bytes + MAX_NUMBER_LEN * rows(*table).len() * zeros.len()
        }
    };
    let encode = |out: &mut Writer<'_>| match content {
        Content::Bytes(bytes) => out.put(bytes),
        Content::Text(table, style) => {
            text::write_table(out, embeddings, *table, style, rows(*table))
        }
        Content::Record(table, header) => {
            binary::write_table(out, header.as_deref(), rows(*table), embeddings.dimensions)
        }
    };
    zip.add(name, Timestamp::default(), Packing::Deflated, most_bytes as u64, encode)
}

fn rows_of<'e>(
    table: Table,
    embeddings: &'e Embeddings,
    zeros: &'e [f32],
) -> impl ExactSizeIterator<Item = &'e [f32]> {
    let values: &[f32] = match table {
        Table::Syn0 => &embeddings.values,
        Table::Syn1 => &embeddings.extras.syn1,
        Table::Syn1Neg => &embeddings.extras.syn1_neg,
        Table::Zeros => &[],
    };
    let width = embeddings.dimensions;
    let count = if table == Table::Zeros { embeddings.len() } else { values.len() / width.max(1) };
    (0..count).map(move |row| values.get(row * width..(row + 1) * width).unwrap_or(zeros))
}

/// The tree that `syn1` was trained on, if every word has its path.
fn stored_tree(embeddings: &Embeddings) -> Option<Tree> {
    embeddings.syn1()?;
    let path_of = |word: &Word| {
        let training = word.training.as_ref().filter(|training| !training.points.is_empty())?;
        Some(Path { code: training.code.clone(), points: training.points.clone() })
    };
    let paths = embeddings.words().iter().map(path_of).collect::<Option<_>>()?;
    Some(Tree { paths, syn1: Table::Syn1 })
}

fn new_tree(embeddings: &Embeddings, findings: &Findings) -> Tree {
    let words = embeddings.words();
    let counts: Vec<_> = words.iter().map(|word| word.count().unwrap_or(1.0) as u64).collect();
    let paths = huffman::paths(&counts);

    if paths.iter().zip(words).all(|(path, word)| path.code == word.code()) {
        let syn1 = if embeddings.syn1().is_some() { Table::Syn1 } else { Table::Zeros };
        return Tree { paths, syn1 };
    }
    if embeddings.extras.syn1.iter().any(|&value| value != 0.0) {
        let message = "syn1 starts again from zeros, as the counts do not give the Huffman tree that it was trained on";
        findings.caution(Code::Lossy, message);
    } else if words.iter().any(|word| !word.code().is_empty()) {
        findings.changed("the Huffman codes were built anew from the counts");
    }
    Tree { paths, syn1: Table::Zeros }
}
