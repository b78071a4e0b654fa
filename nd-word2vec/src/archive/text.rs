//! The text zips of `writeWord2VecModel` and `writeParagraphVectors`.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::BufRead;
use std::str::FromStr;

use nd_core::internal::{counted, reserve, roomy_vec};
use nd_core::{Code, Error, Place, Result};
use nd_io::zip::{Archive, Entry};
use nd_io::{Writer, java, parallel};

use super::{
    CODES, CONFIGURATION, COUNTS, LABELS, MAX_NUMBER_LEN, POINTS, SYN0_TEXT, SYN1_NEG_TEXT,
    SYN1_TEXT, Tree,
};
use crate::codec::number_lines::{Line, NumberLines};
use crate::codec::text::Text;
use crate::codec::{Header, RawRow, Rows};
use crate::fields::{fields, no_number, parse, push_numbers, push_widened};
use crate::lines::{for_each_line, lines_of};
use crate::original::{Content, Style, Table};
use crate::spelling::{BASE64_PREFIX, SPACE, escape, looks_escaped, unescape};
use crate::{Embeddings, Format, Word};

/// How many values are printed before any is written, and how many of them by one thread.
const BATCH_VALUES: usize = 512 << 10;
const SHARE_VALUES: usize = 16 << 10;

/// The rows of `syn0.txt`, with the marks of `labels.txt`.
pub(crate) struct Labelled<'a> {
    rows: Text<'a>,
    labels: HashSet<Vec<u8>>,
}

pub(crate) fn rows<'a>(archive: &Archive<'a>, format: Format) -> Result<Labelled<'a>> {
    let mut labels = HashSet::new();
    if let Some(entry) = archive.find(LABELS) {
        for_each_line(&mut lines_of(entry.reader()?), |line| {
            labels.insert(unescape(line.trim_ascii())?);
            Ok(())
        })?;
    }

    let syn0 = archive.require(SYN0_TEXT, "a zip of word vectors")?;
    Ok(Labelled { rows: Text::open(syn0.reader()?, format)?, labels })
}

impl Rows for Labelled<'_> {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        let has_row = self.rows.next(row)?;
        row.is_label = self.labels.contains(&row.word);
        Ok(has_row)
    }

    fn place(&self) -> Place {
        self.rows.place()
    }

    fn room(&self, dimensions: usize) -> usize {
        self.rows.room(dimensions)
    }

    fn header(&self) -> Option<Header> {
        self.rows.header()
    }
}

pub(super) fn style_of(entry: &Entry<'_>, table: Table) -> Result<Style> {
    let mut reader = entry.reader()?;
    let mut first_line = Vec::new();
    reader.read_until(b'\n', &mut first_line)?;

    let has_header = table == Table::Syn0 && Header::parse(first_line.trim_ascii()).is_some();
    let row_start = if has_header { reader.up_to(4)? } else { first_line.clone() };
    Ok(Style {
        has_base64: row_start.starts_with(BASE64_PREFIX.as_bytes()),
        line_end: if first_line.ends_with(b"\r\n") { b"\r\n" } else { b"\n" },
        header: has_header.then_some(first_line),
    })
}

/// A table of weights, which has about as many rows as there are words.
pub(super) fn read_table(entry: &Entry<'_>, words: usize, width: usize) -> Result<Vec<f32>> {
    let mut lines = NumberLines::new(Vec::new(), lines_of(entry.reader()?));
    let mut values = roomy_vec((words * width).min(entry.size() as usize / 2))?;
    while lines.advance()? {
        push_row(&lines.current(), width, &mut values).map_err(|error| error.at(&lines.here()))?;
    }
    Ok(values)
}

fn push_row(line: &Line<'_>, width: usize, values: &mut Vec<f32>) -> Result<()> {
    let start = values.len();
    reserve(values, width.min(line.text.len()))?;
    match line.numbers {
        Some(after_first) => {
            push_numbers(fields(line.text).take(1), values)?;
            values.extend_from_slice(after_first);
        }
        None => push_numbers(fields(line.text), values)?,
    }

    let pushed = values.len() - start;
    if pushed != width {
        let message =
            format!("this row has {}, but the vectors have {width}", counted(pushed, "value"));
        return Err(Error::new(Code::Shape, message));
    }
    Ok(())
}

/// Gives the words their codes, points or counts, whichever the entry holds.
pub(super) fn read_training(embeddings: &mut Embeddings, entry: &Entry<'_>) -> Result<()> {
    for_each_line(&mut lines_of(entry.reader()?), |line| {
        let mut fields = fields(line);
        let word = unescape(fields.next().unwrap_or_default())?;
        let Some(row) = embeddings.index_of(&String::from_utf8_lossy(&word)) else { return Ok(()) };

        let training = embeddings.words.training_mut(row)?;
        match entry.name() {
            CODES => training.code = parse_all(fields)?,
            POINTS => training.points = parse_all(fields)?,
            _ => {
                let counts = parse_all::<f64>(fields)?;
                training.count = counts.first().copied();
                training.documents = counts.get(1).map_or(0, |&count| count as i64);
            }
        }
        Ok(())
    })
}

fn parse_all<'f, T: FromStr>(fields: impl Iterator<Item = &'f [u8]>) -> Result<Vec<T>> {
    fields.map(|field| parse(field).ok_or_else(|| no_number(field))).collect()
}

pub(super) fn write_table<'e>(
    out: &mut Writer<'_>,
    embeddings: &Embeddings,
    table: Table,
    style: &Style,
    rows: impl Iterator<Item = &'e [f32]>,
) -> Result<()> {
    if let Some(header) = &style.header {
        out.put(header)?;
    }

    let print = |rows: &[(usize, &[f32])]| {
        let mut text = Vec::new();
        let mut line = Vec::new();
        for &(index, row) in rows {
            line.clear();
            if table == Table::Syn0 {
                line.extend(spell(embeddings.words.text(index), style).bytes());
            }
            push_widened(&mut line, row);
            text.extend_from_slice(&line);
            text.extend_from_slice(style.line_end);
        }
        Ok(text)
    };

    let width = embeddings.dimensions.max(1);
    let mut rows = rows.enumerate().peekable();
    while rows.peek().is_some() {
        let batch: Vec<_> = rows.by_ref().take(BATCH_VALUES.div_ceil(width)).collect();
        let shares = batch.chunks(SHARE_VALUES.div_ceil(width)).collect();
        let text_len = (batch.len() * width * MAX_NUMBER_LEN) as u64;
        for text in parallel::map(shares, text_len, print)? {
            out.put(text)?;
        }
    }
    Ok(())
}

fn spell(word: &str, style: &Style) -> String {
    if style.has_base64 || word.contains(['\t', '\r', '\n']) || looks_escaped(word) {
        escape(word)
    } else {
        word.replace(' ', SPACE)
    }
}

pub(super) fn entries(
    embeddings: &Embeddings,
    format: Format,
    tree: &Tree,
) -> Vec<(&'static str, Content)> {
    let words = embeddings.words();
    let table =
        |table, header| Content::Text(table, Style { header, has_base64: true, line_end: b"\n" });
    let header = format!("{} {} {}\n", words.len(), embeddings.dimensions, embeddings.documents);

    let syn0 = (SYN0_TEXT, table(Table::Syn0, Some(header.into())));
    let syn1 = (SYN1_TEXT, table(tree.syn1, None));
    let codes = (CODES, line_for_each(words, |line, row| push_all(line, &tree.paths[row].code)));
    let points =
        (POINTS, line_for_each(words, |line, row| push_all(line, &tree.paths[row].points)));
    let counts = (COUNTS, line_for_each(words, |line, row| push_counts(line, &words[row])));
    let json = embeddings.configuration_or_default().as_bytes().to_vec();
    let configuration = (CONFIGURATION, Content::Bytes(json));

    // The orders are DL4J's.
    if format == Format::Dl4jParagraphVectors {
        vec![syn0, syn1, codes, points, configuration, (LABELS, labels(words)), counts]
    } else {
        let syn1_neg = (SYN1_NEG_TEXT, table(Table::Syn1Neg, None));
        vec![syn0, syn1, syn1_neg, codes, points, counts, configuration]
    }
}

/// Each word in Base64, and then what `push_rest` adds for its row.
fn line_for_each(words: &[Word], push_rest: impl Fn(&mut Vec<u8>, usize)) -> Content {
    let mut text = Vec::new();
    for (row, word) in words.iter().enumerate() {
        text.extend(escape(word.text()).bytes());
        push_rest(&mut text, row);
        text.push(b'\n');
    }
    Content::Bytes(text)
}

fn push_all(line: &mut Vec<u8>, numbers: &[impl Display]) {
    for number in numbers {
        line.extend(format!(" {number}").bytes());
    }
}

fn push_counts(line: &mut Vec<u8>, word: &Word) {
    line.push(b' ');
    java::push_number(line, word.count().unwrap_or(1.0));
    push_all(line, &[word.documents()]);
}

fn labels(words: &[Word]) -> Content {
    let labels: Vec<_> =
        words.iter().filter(|word| word.is_label()).map(|label| escape(label.text())).collect();
    Content::Bytes(labels.join("\n").into())
}
