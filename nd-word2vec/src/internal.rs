//! What the other nd crates need of this one. None of it is public API.

#![allow(clippy::missing_errors_doc)]

use std::sync::Arc;

use nd_core::ndarray::Array2;
use nd_core::{Code, Place, Result};
use nd_io::{Context, Writer};

use crate::codec::memory::{Loaded, Parts};
pub use crate::input::Input;
pub use crate::query::Question;
use crate::suggest::Speller;
pub use crate::validate::audit;
use crate::{Embeddings, Format, LoadOptions, RowReader, RowWriter, SaveOptions};

/// The format of this [name](Format::name).
pub fn format_named(name: &str) -> Option<Format> {
    Format::ALL.into_iter().find(|format| format.name() == name)
}

/// The number of documents that the file's header gives, or 0.
pub fn document_count(rows: &RowReader) -> usize {
    rows.documents()
}

/// After the last row: whether the file holds just these rows, under a true header, in a form that
/// other readers take too.
pub fn is_regular(rows: &RowReader) -> bool {
    rows.is_regular()
}

/// Whether only some rows were asked for.
pub fn is_selection(options: &LoadOptions) -> bool {
    options.is_selection()
}

/// Lets a load leave out the rows that make no difference to this question.
pub fn for_question(options: LoadOptions, question: &Question) -> LoadOptions {
    LoadOptions { question: Some(Arc::new(question.clone())), ..options }
}

/// Each word, and whether it is a label, without the list that [`Embeddings::words`] makes.
pub fn marked_words(embeddings: &Embeddings) -> impl Iterator<Item = (&str, bool)> {
    let words = &embeddings.words;
    words.texts().enumerate().map(|(row, text)| (text, words.is_label(row)))
}

/// How often the word of this row occurred in training.
pub fn count_of(embeddings: &Embeddings, row: usize) -> Option<f64> {
    embeddings.words.training(row)?.count
}

/// The words that someone may have meant by one that is unknown, the nearest first.
pub fn near_spellings<'e>(word: &str, embeddings: &'e Embeddings) -> Vec<&'e str> {
    Speller::new(word).nearest(embeddings.words.texts())
}

/// Loads a file that has been opened already.
pub fn load(input: &Input, options: &LoadOptions) -> Result<Embeddings> {
    Embeddings::of_input(input, options)
}

/// Checks and selects words, their marks as labels and their matrix, as any file's rows are.
pub fn load_parts(
    words: Vec<(String, bool)>,
    vectors: Array2<f32>,
    options: &LoadOptions,
    place: &Place,
    cx: &Context,
) -> Result<Embeddings> {
    let dimensions = vectors.ncols();
    let rows = Box::new(Parts::new(words, vectors, place));
    let embeddings = Embeddings::collect(&mut RowReader::new(rows, options, cx))?;
    Ok(Embeddings { dimensions, warnings: cx.findings().warnings(), ..embeddings })
}

/// The rows of a file that has been opened already.
pub fn read_rows(input: &Input, options: &LoadOptions) -> Result<RowReader> {
    RowReader::of_input(input, options)
}

/// Loaded vectors as rows again.
pub fn rows_of(embeddings: Arc<Embeddings>) -> RowReader {
    RowReader::new(Box::new(Loaded::new(embeddings)), &LoadOptions::new(), &Context::default())
}

/// Writes any format, and tells the writer's context what it loses.
pub fn encode(
    embeddings: &Embeddings,
    out: &mut Writer<'_>,
    format: Format,
    options: &SaveOptions,
) -> Result<()> {
    embeddings.encode(out, format, options)
}

/// Passes the rows of one flat format into another. `shape` is their number and their length.
pub fn encode_rows(
    mut rows: RowReader,
    shape: (usize, usize),
    out: &mut Writer<'_>,
    format: Format,
    options: &SaveOptions,
) -> Result<()> {
    let cx = out.cx().clone();
    if rows.documents() > 0 {
        cx.findings().caution(Code::Lossy, "the number of documents in the header is left out");
    }

    let mut writer = RowWriter::new_with(out, format, shape, options)?;
    while let Some(row) = rows.next_row()? {
        writer.push(row.word(), row.vector())?;
    }
    writer.finish_and_report(cx.findings())
}
