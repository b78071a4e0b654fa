//! Reading one word at a time.

use std::fmt;
use std::io::Read;
use std::path::Path;

use nd_core::internal::{counted, list};
use nd_core::{Code, Error, Hint, Place, Result, Setting, Warning};
use nd_io::{Blob, Context};

use crate::codec::binary::Binary;
use crate::codec::text::Text;
use crate::codec::{Header, RawRow, Rows, element, full_model, sequence_text};
use crate::extras::Extras;
use crate::fingerprints::Fingerprints;
use crate::input::Input;
use crate::vocabulary::Vocabulary;
use crate::{Format, LoadOptions, Only, archive};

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

    /// Where a binary file has the vector.
    #[cfg(feature = "mmap")]
    pub(crate) fn offset(self) -> u64 {
        self.raw.offset
    }
}

/// Reads a file of any format row by row.
///
/// The flat formats and the text zips stream, with a hash of each word kept to find repeated ones.
/// The other formats store their rows out of order, and are held whole.
pub struct RowReader {
    rows: Box<dyn Rows>,
    pub(crate) extras: Extras,
    cx: Context,
    options: LoadOptions,
    raw: RawRow,
    word: String,
    seen: Fingerprints,
    /// Takes the place of `seen` for a caller that wants all the words anyway.
    kept: Option<Vocabulary>,
    /// The number and the place of each kept row whose word may yet prove to be repeated.
    unsettled: Vec<(usize, Place)>,
    dimensions: Option<usize>,
    rows_read: usize,
    rows_taken: usize,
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

    pub(crate) fn of_input(input: &Input, options: &LoadOptions) -> Result<Self> {
        let reader_of = |rows: Box<dyn Rows>| Self::new(rows, options, input.blob.cx());
        Ok(match input.format {
            Format::Word2VecBinary => reader_of(Box::new(Binary::open(input.reader()?)?)),
            Format::Word2VecText
            | Format::Glove
            | Format::Dl4jTable
            | Format::Dl4jParagraphText
            | Format::Dl4jLookupTable => {
                reader_of(Box::new(Text::open(input.reader()?, input.format)?))
            }
            Format::Dl4jWord2Vec | Format::Dl4jParagraphVectors => {
                reader_of(Box::new(archive::text::rows(&input.archive()?, input.format)?))
            }
            Format::Dl4jSequenceVectors => {
                reader_of(Box::new(archive::binary::rows(&input.archive()?)?))
            }
            Format::Dl4jVocabulary => {
                reader_of(Box::new(element::read_vocabulary(input.reader()?)?))
            }
            Format::Dl4jSequenceText => {
                let (rows, extras) = sequence_text::read(input.reader()?)?;
                Self { extras, ..reader_of(Box::new(rows)) }
            }
            Format::Dl4jFullModel => {
                let (rows, extras) = full_model::read(input.reader()?)?;
                Self { extras, ..reader_of(Box::new(rows)) }
            }
        })
    }

    pub(crate) fn new(rows: Box<dyn Rows>, options: &LoadOptions, cx: &Context) -> Self {
        Self {
            rows,
            extras: Extras::default(),
            cx: cx.clone(),
            options: options.clone(),
            raw: RawRow::default(),
            word: String::new(),
            seen: Fingerprints::default(),
            kept: None,
            unsettled: Vec::new(),
            dimensions: None,
            rows_read: 0,
            rows_taken: 0,
            is_faithful: true,
        }
    }

    /// The next row that the options select, or `None` at the end.
    ///
    /// # Errors
    ///
    /// If the row is damaged, or its word is empty, repeated or not UTF-8.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        while self.options.limit != Some(self.rows_taken) {
            let has_row =
                self.rows.next(&mut self.raw).map_err(|error| error.at(&self.rows.place()))?;
            if !has_row {
                self.settle()?;
                self.warn_of_false_header();
                self.warn_of_absent_words();
                return Ok(None);
            }

            self.rows_read += 1;
            self.check_width()?;
            if self.admit()? {
                self.rows_taken += 1;
                return Ok(Some(Row { word: &self.word, raw: &self.raw }));
            }
            self.is_faithful = false;
        }

        self.is_faithful = false;
        self.warn_of_false_dimensions();
        Ok(None)
    }

    /// The length of the vectors: that of the rows so far, or else what the header says.
    pub fn dimensions(&self) -> Option<usize> {
        self.dimensions.or(self.rows.header().map(|header| header.dimensions))
    }

    /// What was odd about the rows so far.
    pub fn warnings(&self) -> Vec<Warning> {
        self.cx.findings().warnings()
    }

    /// Lends each row, the first with the number of rows that it is safe to make room for, and keeps the words.
    pub(crate) fn drain(
        &mut self,
        mut visit: impl FnMut(Row<'_>, usize) -> Result<()>,
    ) -> Result<Vocabulary> {
        self.kept = Some(Vocabulary::default());
        let mut visit_all = || -> Result<()> {
            while self.next_row()?.is_some() {
                let expected_rows = if self.rows_taken == 1 { self.expected_rows() } else { 0 };
                visit(Row { word: &self.word, raw: &self.raw }, expected_rows)?;
            }
            Ok(())
        };
        let outcome = visit_all();

        // A repeated word lies before any other fault.
        self.settle()?;
        outcome?;
        Ok(self.kept.take().unwrap_or_default())
    }

    pub(crate) fn is_regular(&self) -> bool {
        let is_true =
            |header: Header| (header.words, header.dimensions) == self.shape_under(header);
        self.is_faithful && self.rows.header().is_none_or(is_true) && !self.rows.has_spaced_words()
    }

    /// The number of rows so far, and their length, for which only a header may speak.
    fn shape_under(&self, header: Header) -> (usize, usize) {
        (self.rows_read, self.dimensions.filter(|&width| width > 0).unwrap_or(header.dimensions))
    }

    pub(crate) fn documents(&self) -> usize {
        self.rows.header().and_then(|header| header.documents).unwrap_or(0)
    }

    /// What the header announces, as far as the options and the file's size allow.
    fn expected_rows(&self) -> usize {
        let announced = self.rows.header().map_or(0, |header| header.words);
        let fitting = self.rows.room(self.raw.vector.len());
        let listed = self.options.words.as_ref().map_or(usize::MAX, |words| words.len());
        announced.min(fitting).min(listed).min(self.options.limit.unwrap_or(usize::MAX))
    }

    fn check_width(&mut self) -> Result<()> {
        let width = self.raw.vector.len();
        let first_width = *self.dimensions.get_or_insert(width);
        if width != first_width {
            let values = counted(width, "value");
            let message =
                format!("row {} has {values}, but the first has {first_width}", self.rows_read);
            return Err(Error::new(Code::Shape, message).at(&self.rows.place()));
        }
        Ok(())
    }

    /// Decodes the row's word, and says whether the row is to be given out.
    fn admit(&mut self) -> Result<bool> {
        self.word.clear();
        let text = str::from_utf8(&self.raw.word);
        match text {
            Ok(text) => self.word.push_str(text),
            Err(_) => self.word.push_str(&String::from_utf8_lossy(&self.raw.word)),
        }
        let is_text = text.is_ok();
        let is_listed = self.options.words.as_ref().is_none_or(|words| words.contains(&self.word));
        if !is_listed || !Only::admits(self.options.only, self.raw.is_label) {
            return Ok(false);
        }

        if !is_text {
            self.fail_or_warn(Fault::NotText)?;
        }
        if self.word.is_empty() {
            self.fail_or_warn(Fault::Empty)?;
            return Ok(false);
        }
        if !self.remember()? {
            self.fail_or_warn(Fault::Repeated)?;
            return Ok(false);
        }
        Ok(true)
    }

    /// Says whether the word is new, as far as is known yet.
    fn remember(&mut self) -> Result<bool> {
        let room = if self.rows_taken == 0 { self.expected_rows() } else { 0 };
        let Some(kept) = &mut self.kept else {
            self.seen.reserve(room)?;
            return self.seen.insert(&self.word);
        };
        if room > 0 {
            kept.reserve(room)?;
        }

        let row = kept.len();
        if !self.options.is_lenient {
            kept.push(&self.word)?;
        } else if !kept.insert(&self.word)? {
            return Ok(false);
        }
        if self.raw.is_label {
            kept.mark_as_label(row)?;
        }
        if let Some(training) = &self.raw.training {
            kept.training_mut(row)?.clone_from(training);
        }

        self.unsettled.push((self.rows_read, self.rows.place()));
        if self.unsettled.len() == SETTLED_AT_ONCE {
            self.settle()?;
        }
        Ok(true)
    }

    /// Fails if one of the words that were kept unchecked is repeated.
    fn settle(&mut self) -> Result<()> {
        let Some(kept) = self.kept.as_mut().filter(|_| !self.unsettled.is_empty()) else {
            return Ok(());
        };
        let start = kept.len() - self.unsettled.len();
        let error = kept.settle()?.map(|index| {
            let (row, place) = &self.unsettled[index - start];
            Fault::Repeated.error(kept.text(index), *row).at(place)
        });

        self.unsettled.clear();
        match error {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    fn has_seen(&self, word: &str) -> bool {
        match &self.kept {
            Some(kept) => kept.find(word).is_some(),
            None => self.seen.contains(word),
        }
    }

    fn fail_or_warn(&mut self, fault: Fault) -> Result<()> {
        if !self.options.is_lenient {
            return Err(fault.error(&self.word, self.rows_read).at(&self.rows.place()));
        }
        self.is_faithful = false;
        let message =
            format!("{}; leniency {}", fault.describe(&self.word, self.rows_read), fault.remedy());
        self.cx.findings().warn(Warning::new(Code::Lossy, self.rows.place(), message));
        Ok(())
    }

    fn warn_of_false_header(&self) {
        let Some(header) = self.rows.header() else { return };
        let (words, dimensions) = self.shape_under(header);
        if (header.words, header.dimensions) == (words, dimensions) {
            return;
        }

        let claimed = format!("{} x {}", header.words, header.dimensions);
        let message = format!("the header says {claimed}, but the rows are {words} x {dimensions}");
        let code = if self.rows.is_cut(words) { Code::Truncated } else { Code::Header };
        self.cx.findings().warn(Warning::new(code, self.rows.place().whole(), message));
    }

    /// For a reading that stops before the rows can be counted.
    fn warn_of_false_dimensions(&self) {
        if let Some(header) = self.rows.header()
            && let Some(width) =
                self.dimensions.filter(|&width| width > 0 && width != header.dimensions)
        {
            let claimed = counted(header.dimensions, "value");
            let message = format!("the header says {claimed}, but the first rows have {width}");
            self.cx.findings().warn(Warning::new(Code::Header, self.rows.place().whole(), message));
        }
    }

    fn warn_of_absent_words(&self) {
        let Some(listed) = &self.options.words else { return };
        if listed.is_empty() {
            let message = "the list of words is empty, so no row is taken";
            self.cx.findings().warn(Warning::new(Code::Lossy, self.rows.place().whole(), message));
        }

        let mut absent: Vec<_> = listed.iter().filter(|word| !self.has_seen(word)).collect();
        if absent.is_empty() {
            return;
        }

        absent.sort();
        let count = counted(absent.len(), "listed word");
        let examples = list(absent.iter().take(5).map(|word| format!("{word:?}")));
        let message = format!("the file lacks {count}, such as {examples}");
        self.cx.findings().warn(Warning::new(Code::Lossy, self.rows.place().whole(), message));
    }
}

/// What can be wrong with a word.
#[derive(Clone, Copy)]
enum Fault {
    NotText,
    Empty,
    Repeated,
}

impl Fault {
    fn error(self, word: &str, row: usize) -> Error {
        Error::new(Code::Value, self.describe(word, row))
            .with_hint(Hint::new(Setting::Lenient, self.remedy()))
    }

    fn describe(self, word: &str, row: usize) -> String {
        let shown: String = word.chars().take(60).collect();
        let fault = match self {
            Self::NotText => "is not UTF-8, or was cut inside a character",
            Self::Empty => "is empty",
            Self::Repeated => "came before",
        };
        format!("the word {shown:?} of row {row} {fault}")
    }

    fn remedy(self) -> &'static str {
        match self {
            Self::NotText => "mends it with U+FFFD",
            Self::Empty => "leaves out the row",
            Self::Repeated => "keeps only its first row",
        }
    }
}

impl fmt::Debug for RowReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowReader").field("place", &self.rows.place()).finish_non_exhaustive()
    }
}
