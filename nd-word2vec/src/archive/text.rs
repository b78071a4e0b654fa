//! The text zips of `writeWord2VecModel` and `writeParagraphVectors`.

use std::collections::HashSet;
use std::fmt::Display;
use std::str::FromStr;

use nd_core::internal::{counted, reserve, roomy_vec};
use nd_core::{Code, Error, Place, Result};
use nd_io::zip::{Archive, Entry};
use nd_io::{Lines, Writer, java, parallel};

use super::{CONFIGURATION, Content, LABELS, MAX_NUMBER_LEN, SYN0_TEXT, Table};
use crate::codec::number_lines::{Line, NumberLines};
use crate::codec::text::{
    Header, Text, fields, for_each_line, no_number, parse, push_numbers, push_widened,
};
use crate::codec::{RawRow, Rows};
use crate::huffman::Path;
use crate::word::{BASE64_PREFIX, SPACE, escape, unescape};
use crate::{Embeddings, Format};

const CODES: &str = "codes.txt";
const POINTS: &str = "huffman.txt";
const COUNTS: &str = "frequencies.txt";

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
        for_each_line(&mut lines(entry)?, |line| {
            unescape(line.trim_ascii()).map(|label| _ = labels.insert(label))
        })?;
    }
    Ok(Labelled {
        rows: Text::open(archive.require(SYN0_TEXT, "a zip of word vectors")?.reader()?, format)?,
        labels,
    })
}

impl Rows for Labelled<'_> {
    fn next(&mut self, row: &mut RawRow) -> Result<bool> {
        self.rows.next(row).inspect(|_| row.is_label = self.labels.contains(&row.word))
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

/// How a table was spelt, which changed with the release and the platform.
#[derive(Clone, Debug)]
pub(super) struct Style {
    header: Option<Vec<u8>>,
    has_base64: bool,
    line_end: &'static [u8],
}

impl Style {
    pub fn of(entry: &Entry<'_>, table: Table) -> Result<Self> {
        let mut reader = entry.reader()?;
        let mut first = Vec::new();
        std::io::BufRead::read_until(&mut reader, b'\n', &mut first)?;
        let has_header = table == Table::Syn0 && Header::parse(first.trim_ascii()).is_some();
        let row_start = if has_header { reader.up_to(4)? } else { first.clone() };
        Ok(Self {
            has_base64: row_start.starts_with(BASE64_PREFIX.as_bytes()),
            line_end: if first.ends_with(b"\r\n") { b"\r\n" } else { b"\n" },
            header: has_header.then_some(first),
        })
    }

    pub fn write<'e>(
        &self,
        out: &mut Writer<'_>,
        embeddings: &Embeddings,
        table: Table,
        rows: impl Iterator<Item = &'e [f32]>,
    ) -> Result<()> {
        self.header.iter().try_for_each(|header| out.put(header))?;
        let width = embeddings.dimensions.max(1);
        let print = |rows: &[(usize, &[f32])]| {
            let (mut text, mut line) = (Vec::new(), Vec::new());
            for &(index, row) in rows {
                line.clear();
                if table == Table::Syn0 {
                    line.extend(self.spell(embeddings.words[index].text()).bytes());
                }
                push_widened(&mut line, row);
                text.extend_from_slice(&line);
                text.extend_from_slice(self.line_end);
            }
            Ok(text)
        };
        let mut rows = rows.enumerate().peekable();
        while rows.peek().is_some() {
            let batch: Vec<_> = rows.by_ref().take(BATCH_VALUES.div_ceil(width)).collect();
            let shares = batch.chunks(SHARE_VALUES.div_ceil(width)).collect();
            let text_len = (batch.len() * width * MAX_NUMBER_LEN) as u64;
            parallel::map(shares, text_len, print)?.iter().try_for_each(|text| out.put(text))?;
        }
        Ok(())
    }

    fn spell(&self, word: &str) -> String {
        let is_plain = !self.has_base64
            && !word.contains(['\t', '\r', '\n'])
            && !word.starts_with(BASE64_PREFIX)
            && !word.contains(SPACE);
        if is_plain { word.replace(' ', SPACE) } else { escape(word) }
    }
}

fn lines<'a>(entry: &Entry<'a>) -> Result<Lines<'a>> {
    Ok(Lines::new(entry.reader()?.text(None)))
}

/// A table of weights, which has about as many rows as there are words.
pub(super) fn read_table(entry: &Entry<'_>, words: usize, width: usize) -> Result<Vec<f32>> {
    let mut lines = NumberLines::new(&[], lines(entry)?)?;
    let mut values = roomy_vec((words * width).min(entry.size() as usize / 2))?;
    while lines.advance()? {
        push_row(&lines.current(), width, &mut values).map_err(|error| error.at(&lines.here()))?;
    }
    Ok(values)
}

fn push_row(line: &Line<'_>, width: usize, values: &mut Vec<f32>) -> Result<()> {
    let before = values.len();
    reserve(values, width.min(line.text.len()))?;
    let unparsed = if line.numbers.is_some() { 1 } else { usize::MAX };
    push_numbers(fields(line.text).take(unparsed), values)?;
    values.extend_from_slice(line.numbers.unwrap_or_default());
    match values.len() - before {
        found if found == width => Ok(()),
        found => Err(Error::new(
            Code::Shape,
            format!("this row has {}, but the vectors have {width}", counted(found, "value")),
        )),
    }
}

/// Gives the words their codes, points or counts, if the entry holds those.
pub(super) fn read_training(embeddings: &mut Embeddings, entry: &Entry<'_>) -> Result<()> {
    fn all<'f, T: FromStr>(fields: impl Iterator<Item = &'f [u8]>) -> Result<Vec<T>> {
        fields.map(|field| parse(field).ok_or_else(|| no_number(field))).collect()
    }
    if ![CODES, POINTS, COUNTS].contains(&entry.name()) {
        return Ok(());
    }
    for_each_line(&mut lines(entry)?, |line| {
        let mut fields = fields(line);
        let word = unescape(fields.next().unwrap_or_default())?;
        let Some(row) = embeddings.index_of(&String::from_utf8_lossy(&word)) else { return Ok(()) };
        let training = embeddings.words[row].training_mut();
        match entry.name() {
            CODES => training.code = all(fields)?,
            POINTS => training.points = all(fields)?,
            _ => {
                let counts = all::<f64>(fields)?;
                (training.count, training.documents) =
                    (counts.first().copied(), counts.get(1).map_or(0, |&count| count as i64));
            }
        }
        Ok(())
    })
}

pub(super) fn entries(
    embeddings: &Embeddings,
    format: Format,
    paths: &[Path],
    syn1: Table,
) -> Vec<(&'static str, Content)> {
    fn spaced(numbers: &[impl Display]) -> Vec<u8> {
        numbers.iter().flat_map(|number| format!(" {number}").into_bytes()).collect()
    }
    let words = embeddings.words();
    let by_word = |rest: &dyn Fn(usize) -> Vec<u8>| {
        let line = |index: usize| {
            [escape(words[index].text()).into_bytes(), rest(index), vec![b'\n']].concat()
        };
        Content::Bytes((0..words.len()).flat_map(line).collect())
    };
    let counts = by_word(&|index| {
        let mut text = vec![b' '];
        java::push_number(&mut text, words[index].count().unwrap_or(1.0));
        [text, spaced(&[words[index].documents()])].concat()
    });
    let (codes, points) = (
        by_word(&|index| spaced(&paths[index].code)),
        by_word(&|index| spaced(&paths[index].points)),
    );
    let table =
        |table, header| Content::Text(table, Style { header, has_base64: true, line_end: b"\n" });
    let header = format!("{} {} {}\n", words.len(), embeddings.dimensions, embeddings.documents);
    let configuration = Content::Bytes(embeddings.configuration_or_default().as_bytes().to_vec());

    let mut entries =
        vec![(SYN0_TEXT, table(Table::Syn0, Some(header.into()))), ("syn1.txt", table(syn1, None))];
    if format == Format::Dl4jParagraphVectors {
        let labels: Vec<_> =
            words.iter().filter(|word| word.is_label()).map(|label| escape(label.text())).collect();
        let labels = Content::Bytes(labels.join("\n").into());
        entries.extend([
            (CODES, codes),
            (POINTS, points),
            (CONFIGURATION, configuration),
            (LABELS, labels),
            (COUNTS, counts),
        ]);
    } else {
        entries.extend([
            ("syn1Neg.txt", table(Table::Syn1Neg, None)),
            (CODES, codes),
            (POINTS, points),
            (COUNTS, counts),
            (CONFIGURATION, configuration),
        ]);
    }
    entries
}
