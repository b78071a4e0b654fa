//! Reading one word at a time.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use nd_core::internal::{counted, list};
use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::{Blob, Context};

use crate::codec::binary::Binary;
use crate::codec::text::Text;
use crate::codec::{RawRow, Rows, element, full_model, sequence_text};
use crate::embeddings::InMemory;
use crate::vocabulary::{Fingerprints, Vocabulary};
use crate::{Embeddings, Format, Input, LoadOptions, Only, Word, archive};

/// How many kept words are checked for repeats in one go.
const SETTLED_AT_ONCE: usize = 1024;

/// A word and its vector.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    word: &'a str,
    raw: &'a RawRow,
}

impl<'a> Row<'a> {
    /// The word.
    pub fn word(self) -> &'a str {
        self.word
    }

    /// The vector.
    pub fn vector(self) -> &'a [f32] {
        &self.raw.vector
    }

    /// Whether the word stands for a document.
    pub fn is_label(self) -> bool {
        self.raw.is_label
    }
}

/// What some formats hold beside their rows. A table that is absent is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub configuration: Option<String>,
    pub syn1: Vec<f32>,
    pub syn1_neg: Vec<f32>,
}

/// Reads a file of any format row by row.
///
/// The flat formats and the text zips stream, with a hash of each word kept to find repeated ones.
/// The other formats store their rows out of order, and are held whole.
pub struct RowReader {
    rows: Box<dyn Rows>,
    pub(crate) extras: Extras,
    pub(crate) cx: Context,
    options: LoadOptions,
    raw: RawRow,
    word: String,
    seen: Fingerprints,
    /// Takes the place of `seen` for a caller that wants all the words anyway.
    kept: Option<Vocabulary>,
    /// The number and the place of each kept row whose word may yet prove to be repeated.
    unsettled: Vec<(usize, Place)>,
    dimensions: Option<usize>,
    read: usize,
    taken: usize,
    /// Whether every row so far was given out as the file has it.
    pub(crate) is_faithful: bool,
}

impl RowReader {
    /// Opens a file, which may be gzipped or alone in a zip.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or holds no vectors.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &LoadOptions::new())
    }

    /// Like [`RowReader::open`], with options.
    ///
    /// # Errors
    ///
    /// As for [`RowReader::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let blob = Blob::open(path.as_ref(), &Context::reading(&options.read))?;
        Self::of_input(&Input::open(&blob, options.format)?, options)
    }

    /// Reads a stream to its end, into a temporary file if it is long.
    ///
    /// # Errors
    ///
    /// As for [`RowReader::open`].
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &LoadOptions::new())
    }

    /// Like [`RowReader::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`RowReader::read`].
    pub fn read_with(mut stream: impl Read, options: &LoadOptions) -> Result<Self> {
        let blob = Blob::spool(&mut stream, &Context::reading(&options.read))?;
        Self::of_input(&Input::open(&blob, options.format)?, options)
    }

    #[doc(hidden)]
    pub fn of_input(input: &Input, options: &LoadOptions) -> Result<Self> {
        let mut extras = Extras::default();
        let rows: Box<dyn Rows> = match input.format {
            Format::Word2VecBinary => Box::new(Binary::open(input.reader()?)?),
            Format::Dl4jWord2Vec | Format::Dl4jParagraphVectors => {
                Box::new(archive::text::rows(&input.archive()?, input.format)?)
            }
            Format::Dl4jSequenceVectors => Box::new(archive::binary::rows(&input.archive()?)?),
            Format::Dl4jVocabulary => Box::new(element::read_vocabulary(input.reader()?)?),
            Format::Dl4jSequenceText => {
                let rows;
                (rows, extras.configuration) = sequence_text::read(input.reader()?)?;
                Box::new(rows)
            }
            Format::Dl4jFullModel => {
                let rows;
                (rows, extras) = full_model::read(input.reader()?)?;
                Box::new(rows)
            }
            text => Box::new(Text::open(input.reader()?, text)?),
        };
        Ok(Self { extras, ..Self::new(rows, options, input.blob.cx()) })
    }

    #[doc(hidden)]
    pub fn of_embeddings(embeddings: Arc<Embeddings>) -> Self {
        Self::new(
            Box::new(InMemory { embeddings, next: 0 }),
            &LoadOptions::new(),
            &Context::default(),
        )
    }

    pub(crate) fn new(rows: Box<dyn Rows>, options: &LoadOptions, cx: &Context) -> Self {
        let (extras, raw, word, seen) = Default::default();
        let (cx, options) = (cx.clone(), options.clone());
        Self {
            rows,
            extras,
            cx,
            options,
            raw,
            word,
            seen,
            kept: None,
            unsettled: Vec::new(),
            dimensions: None,
            read: 0,
            taken: 0,
            is_faithful: true,
        }
    }

    /// The next row that the options select, or `None` at the end.
    ///
    /// # Errors
    ///
    /// If the row is damaged, or its word is empty, repeated or not UTF-8.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        while self.options.limit != Some(self.taken) {
            if !self.rows.next(&mut self.raw).map_err(|error| error.at(&self.rows.place()))? {
                self.settle()?;
                self.warn_at_end();
                return Ok(None);
            }
            self.read += 1;
            if self.check()? {
                self.taken += 1;
                return Ok(Some(Row { word: &self.word, raw: &self.raw }));
            }
            self.is_faithful = false;
        }
        self.is_faithful = false;
        Ok(None)
    }

    /// The length of the vectors: that of the rows so far, or else what the header says.
    pub fn dimensions(&self) -> Option<usize> {
        self.dimensions.or(self.rows.header().map(|header| header.dimensions))
    }

    /// What was odd about the rows so far.
    pub fn warnings(&self) -> Vec<Warning> {
        self.cx.warnings()
    }

    /// Lends each row, the first with the number of rows that it is safe to make room for, and keeps the words.
    pub(crate) fn drain(
        &mut self,
        mut visit: impl FnMut(&RawRow, usize) -> Result<()>,
    ) -> Result<Vocabulary> {
        self.kept = Some(Vocabulary::default());
        let mut pass = || {
            while self.next_row()?.is_some() {
                visit(&self.raw, if self.taken == 1 { self.expected_rows() } else { 0 })?;
            }
            Ok(())
        };
        // A repeated word lies before any other fault.
        let outcome: Result<()> = pass();
        self.settle().and(outcome).map(|()| self.kept.take().unwrap_or_default())
    }

    /// What the header announces, as far as the options and the file's size allow.
    fn expected_rows(&self) -> usize {
        let listed = self.options.words.as_ref().map(|words| words.len());
        let announced = self.rows.header().map_or(0, |header| header.words);
        let bounds = [Some(self.rows.room(self.raw.vector.len())), self.options.limit, listed];
        bounds.into_iter().flatten().fold(announced, usize::min)
    }

    pub(crate) fn documents(&self) -> usize {
        self.rows.header().and_then(|header| header.documents).unwrap_or(0)
    }

    /// Whether the row is to be given out.
    fn check(&mut self) -> Result<bool> {
        let (found, expected) =
            (self.raw.vector.len(), *self.dimensions.get_or_insert(self.raw.vector.len()));
        if found != expected {
            let message = format!(
                "row {} has {}, but the first has {expected}",
                self.read,
                counted(found, "value")
            );
            return Err(Error::new(Code::Shape, message).at(&self.rows.place()));
        }
        self.word.clear();
        self.word.push_str(&String::from_utf8_lossy(&self.raw.word));
        let is_listed = self.options.words.as_ref().is_none_or(|words| words.contains(&self.word));
        if !is_listed || !Only::admits(self.options.only, self.raw.is_label) {
            return Ok(false);
        }
        if self.word.as_bytes() != self.raw.word {
            self.object(Fault::NotText)?;
        }
        if self.word.is_empty() {
            return self.object(Fault::Empty).map(|()| false);
        }
        if !self.remember()? {
            return self.object(Fault::Repeated).map(|()| false);
        }
        Ok(true)
    }

    /// Says whether the word is new.
    fn remember(&mut self) -> Result<bool> {
        let room = if self.taken == 0 { self.expected_rows() } else { 0 };
        let Some(kept) = &mut self.kept else {
            return self.seen.reserve(room).and_then(|()| self.seen.insert(&self.word));
        };
        if room > 0 {
            kept.reserve(room)?;
        }
        let word = Word::new(&self.word, self.raw.is_label).trained(self.raw.training.clone());
        if self.options.is_lenient {
            return kept.insert(word);
        }
        kept.push(word)?;
        self.unsettled.push((self.read, self.rows.place()));
        if self.unsettled.len() == SETTLED_AT_ONCE {
            self.settle()?;
        }
        Ok(true)
    }

    fn settle(&mut self) -> Result<()> {
        let Some(kept) = self.kept.as_mut().filter(|_| !self.unsettled.is_empty()) else {
            return Ok(());
        };
        let start = kept.len() - self.unsettled.len();
        let repeated = kept.settle()?.map(|position| {
            let (row, place) = &self.unsettled[position];
            Error::new(Code::Value, Fault::Repeated.describe(kept[start + position].text(), *row))
                .at(place)
        });
        self.unsettled.clear();
        repeated.map_or(Ok(()), Err)
    }

    fn has_seen(&self, word: &str) -> bool {
        self.kept
            .as_ref()
            .map_or_else(|| self.seen.contains(word), |kept| kept.find(word).is_some())
    }

    fn object(&mut self, fault: Fault) -> Result<()> {
        let message = fault.describe(&self.word, self.read);
        if !self.options.is_lenient {
            return Err(Error::new(Code::Value, message).at(&self.rows.place()));
        }
        self.is_faithful = false;
        self.cx.warn(Warning::new(Code::Lossy, self.rows.place(), message));
        Ok(())
    }

    fn warn_at_end(&self) {
        let place = self.rows.place().whole();
        let shape = (
            self.read,
            self.dimensions
                .filter(|&own| own > 0)
                .or(self.rows.header().map(|header| header.dimensions))
                .unwrap_or(0),
        );
        if let Some(header) =
            self.rows.header().filter(|header| (header.words, header.dimensions) != shape)
        {
            let message = format!(
                "the header says {} x {}, but the rows are {} x {}",
                header.words, header.dimensions, shape.0, shape.1
            );
            let code = if self.rows.is_cut(self.read) { Code::Truncated } else { Code::Header };
            self.cx.warn(Warning::new(code, place.clone(), message));
        }
        let mut absent: Vec<_> = self
            .options
            .words
            .iter()
            .flat_map(|words| words.iter())
            .filter(|word| !self.has_seen(word))
            .collect();
        absent.sort();
        if !absent.is_empty() {
            let (count, some) = (counted(absent.len(), "listed word"), list(absent.iter().take(5)));
            self.cx.warn(Warning::new(
                Code::Lossy,
                place,
                format!("the file lacks {count}, such as {some}"),
            ));
        }
    }
}

#[derive(Clone, Copy)]
enum Fault {
    NotText,
    Empty,
    Repeated,
}

impl Fault {
    fn describe(self, word: &str, row: usize) -> String {
        let (fault, remedy) = match self {
            Self::NotText => {
                ("is not UTF-8, or was cut inside a character", "mends it with U+FFFD")
            }
            Self::Empty => ("is empty", "leaves out the row"),
            Self::Repeated => ("came before", "keeps only its first row"),
        };
        let shown: String = word.chars().take(60).collect();
        format!("the word {shown:?} of row {row} {fault}; --lenient {remedy}")
    }
}

impl fmt::Debug for RowReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowReader").field("place", &self.rows.place()).finish_non_exhaustive()
    }
}
