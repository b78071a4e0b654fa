//! The keyword arguments of everything that reads.

use std::collections::HashMap;

use nd_files::nd_serde::csv::{DecimalMark, Header, TableOptions};
use nd_files::nd_serde::internal::TableOptionsExt;
use nd_files::nd_serde::picture::PictureOptions;
use nd_files::nd_word2vec::{LoadOptions, Only};
use nd_files::{Limits, OpenOptions, ReadOptions, SequenceOptions};

use super::keywords::{Keywords, invalid, parse};
use crate::call::Call;
use crate::error::Result;

pub struct Reading {
    pub read: ReadOptions,
    open: OpenOptions,
    table: TableOptions,
}

impl Reading {
    pub fn take(keywords: &Keywords<'_>) -> Result<Self> {
        let read = ReadOptions::new()
            .with_written_by(keywords.choice("written_by")?)
            .with_limits(limits(keywords)?);

        let mut open = OpenOptions::new()
            .with_format(keywords.choice("from_")?)
            .with_tensors(keywords.names("tensor")?)
            .with_vectors(vectors(keywords)?);
        if keywords.switch("updater")? {
            open = open.with_updater();
        }
        if keywords.switch("salvage")? {
            open = open.with_salvage();
        }
        Ok(Self { read, open, table: table(keywords)? })
    }

    /// For a call that has no other keyword arguments.
    pub fn take_all(keywords: Keywords<'_>) -> Result<Self> {
        let reading = Self::take(&keywords)?;
        keywords.finish()?;
        Ok(reading)
    }

    /// Adds what only the inputs of a model have: pictures, sequences and a table's labels.
    pub fn for_model(self, pictures: PictureOptions, keywords: &Keywords<'_>) -> Result<Self> {
        let sequences = keywords.switch("sequences")?.then(SequenceOptions::new);
        Ok(Self {
            open: self.open.with_pictures(pictures).with_sequences(sequences),
            table: self.table.with_label_columns(keywords.names("label_column")?),
            ..self
        })
    }

    /// Lets a table have columns of text, of which only the description is wanted.
    pub fn for_describing(self) -> Self {
        Self { table: self.table.for_describing(), ..self }
    }

    pub fn options(&self, call: &Call) -> OpenOptions {
        let read = self.read.clone().with_progress(call.progress());
        self.open.clone().with_read_options(read).with_table(self.table.clone())
    }
}

fn limits(keywords: &Keywords<'_>) -> Result<Limits> {
    let mut limits = Limits::default();
    for (name, value) in keywords.take::<HashMap<String, u64>>("max")?.unwrap_or_default() {
        limits = limits.with(parse("max", &name)?, value);
    }
    Ok(limits)
}

fn vectors(keywords: &Keywords<'_>) -> Result<LoadOptions> {
    let mut options =
        LoadOptions::new().with_limit(keywords.take("limit")?).with_only(only(keywords)?);
    if let Some(words) = keywords.take::<Vec<String>>("words")? {
        options = options.with_words(words);
    }
    if keywords.switch("lenient")? {
        options = options.with_leniency();
    }
    Ok(options)
}

pub fn only(keywords: &Keywords<'_>) -> Result<Option<Only>> {
    match keywords.take::<String>("only")?.map(|text| text.to_lowercase()).as_deref() {
        None => Ok(None),
        Some("words") => Ok(Some(Only::Words)),
        Some("labels") => Ok(Some(Only::Labels)),
        Some(_) => Err(invalid("only", "\"words\" or \"labels\"")),
    }
}

fn table(keywords: &Keywords<'_>) -> Result<TableOptions> {
    let header = match (keywords.take("header")?, keywords.switch("no_header")?) {
        (Some(true), true) => return Err(invalid("header", "it or no_header, but not both")),
        (Some(true), false) => Header::Present,
        (Some(false), _) | (None, true) => Header::Absent,
        (None, false) => Header::Detect,
    };

    let options = TableOptions::new()
        .with_columns(keywords.names("columns")?)
        .with_excluded_columns(keywords.names("exclude_columns")?)
        .with_delimiter(delimiter(keywords)?)
        .with_decimal(decimal(keywords)?)
        .with_header(header)
        .with_skip_rows(keywords.take("skip_rows")?.unwrap_or(0))
        .with_skip_footer(keywords.take("skip_footer")?.unwrap_or(0))
        .with_missing(keywords.take("missing")?)
        .with_missing_markers(keywords.names("missing_markers")?);
    match keywords.take::<String>("encoding")? {
        Some(label) => Ok(options.with_encoding(&label)?),
        None => Ok(options),
    }
}

fn delimiter(keywords: &Keywords<'_>) -> Result<Option<u8>> {
    match keywords.take::<String>("delimiter")?.as_ref().map(String::as_bytes) {
        None => Ok(None),
        Some(&[byte]) => Ok(Some(byte)),
        Some(b"tab") => Ok(Some(b'\t')),
        Some(b"space") => Ok(Some(b' ')),
        Some(_) => Err(invalid("delimiter", "one ASCII character")),
    }
}

fn decimal(keywords: &Keywords<'_>) -> Result<Option<DecimalMark>> {
    match keywords.take::<String>("decimal")?.map(|text| text.to_lowercase()).as_deref() {
        None => Ok(None),
        Some("." | "point") => Ok(Some(DecimalMark::Point)),
        Some("," | "comma") => Ok(Some(DecimalMark::Comma)),
        Some(_) => Err(invalid("decimal", "\".\" or \",\"")),
    }
}
