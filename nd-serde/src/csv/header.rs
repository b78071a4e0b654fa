//! Finding the header among a table's first rows, and where its records start.

use nd_core::internal::counted;
use nd_core::{Code, Error, Hint, Place, Result, Setting, Warning};

use super::cell::Content;
use super::first_row::Oddity;
use super::options::{Header, TableOptions};
use super::row::Row;
use super::sample::{DELIMITERS, Sample, SampledRow};

/// What stands above the records.
pub(super) struct Top {
    pub names: Option<Names>,
    /// The last line that belongs to it.
    pub last_line: u64,
    /// The choices that were made where the text left some doubt.
    pub warnings: Vec<Warning>,
}

/// A header.
#[derive(Clone, Debug)]
pub(super) struct Names {
    pub line: u64,
    pub last_line: u64,
    pub cells: Vec<String>,
}

impl Names {
    fn new<'a>(row: &Row, cells: impl Iterator<Item = &'a str>) -> Self {
        Self { line: row.line, last_line: row.last_line, cells: cells.map(str::to_owned).collect() }
    }

    fn of(row: &Row) -> Self {
        Self::new(row, row.cells().take(row.width()))
    }
}

impl From<Names> for Top {
    fn from(names: Names) -> Self {
        Self { last_line: names.last_line, names: Some(names), warnings: Vec::new() }
    }
}

/// The search for the top of one table.
pub(super) struct Search<'s> {
    sample: &'s Sample,
    options: &'s TableOptions,
    place: &'s Place,
    is_numeric: &'s [bool],
    /// The most cells that a full row has, with the empty ones at its end.
    longest_row: usize,
}

impl<'s> Search<'s> {
    pub fn new(
        sample: &'s Sample,
        is_numeric: &'s [bool],
        options: &'s TableOptions,
        place: &'s Place,
    ) -> Self {
        let longest_row = sample.full_rows().map(|row| row.len()).max().unwrap_or(0);
        Self { sample, options, place, is_numeric, longest_row }
    }

    pub fn run(&self) -> Result<Top> {
        match self.options.header {
            Header::Absent => {
                Ok(Top { names: None, last_line: self.sample.skipped_lines, warnings: Vec::new() })
            }
            Header::Present => self.announced_header().map(Top::from),
            Header::Detect => self.detect(),
        }
    }

    /// The header that the caller says there is.
    fn announced_header(&self) -> Result<Names> {
        let Sample { rows, width, .. } = self.sample;
        let position = rows.iter().position(|row| row.width() >= *width).unwrap_or(0);
        let (titles, below) = rows.split_at(position);
        let first = &below[0];

        let oddity = Oddity::of(first, &below[1..], *width);
        if !first.has_number() || matches!(oddity, Some(Oddity::Word(_) | Oddity::Years)) {
            return Ok(Names::of(first));
        }

        // The row may as well be a record, so a header above it comes first.
        if let Some(title) = titles.last().filter(|title| !title.has_number())
            && oddity.is_none()
            && let Some(names) = self.uneven_header(title, below)?
        {
            return Ok(names);
        }
        let commented =
            self.sample.comments.iter().rev().find_map(|row| self.commented_header(row));
        Ok(commented.unwrap_or_else(|| Names::of(first)))
    }

    /// NumPy's `savetxt` puts `# ` before the header, which need not have the table's delimiter.
    fn commented_header(&self, comment: &Row) -> Option<Names> {
        let width = self.sample.width;
        let delimiter = self.sample.delimiter;
        let mut cells: Vec<_> = comment.cells().take(comment.width()).collect();
        cells[0] = cells[0].trim_start_matches('#').trim_start();
        if delimiter == b' ' {
            cells.remove(0);
        }

        if cells.len() == width {
            return Some(Names::new(comment, cells.into_iter()));
        }
        let [text] = cells[..] else { return None };
        DELIMITERS.into_iter().find_map(|delimiter| {
            let cells = text.split(char::from(delimiter)).map(str::trim);
            (cells.clone().count() == width).then(|| Names::new(comment, cells))
        })
    }

    fn detect(&self) -> Result<Top> {
        let rows = &self.sample.rows;
        let leading = rows.iter().take_while(|row| self.is_names(row) || self.is_title(row));
        let leading = &rows[..leading.count()];
        if let Some(position) = self.header_among(leading) {
            return Ok(self.top_with_header(position));
        }

        let title_count = leading.iter().take_while(|row| self.is_caption(row)).count();
        let (titles, records) = rows.split_at(title_count);
        if let Some(title) = titles.last()
            && let Some(names) = self.uneven_header(title, records)?
        {
            return Ok(names.into());
        }
        self.top_without_header(titles, records)
    }

    /// Of several rows of names, those before a blank line or spelt as a sentence are titles.
    fn header_among(&self, leading: &[SampledRow]) -> Option<usize> {
        let last = leading.iter().rposition(|row| self.is_names(row))?;
        if self.sample.width == 1 {
            return Some(last);
        }

        let block_start = (1..=last).rfind(|&row| !leading[row - 1].is_just_above(&leading[row]));
        (block_start.unwrap_or(0)..=last).find(|&position| {
            let row = &leading[position];
            self.is_names(row) && (leading[last].is_spaced() || !row.is_spaced())
        })
    }

    fn top_with_header(&self, position: usize) -> Top {
        let rows = &self.sample.rows;
        let header = &rows[position];
        let mut top = Top::from(Names::of(header));

        if let Some(above) = rows[..position].last()
            && self.is_names(above)
            && self.sample.width == 1
            && above.is_just_above(header)
        {
            let message = format!(
                "{:?} is taken for the header and not for a record, and the line above for a title",
                header.cell(0)
            );
            top.warnings.push(Warning::new(Code::Ambiguous, self.at(header), message));
        }

        let next_record = self.commented_records().find(|row| row.line > header.line);
        let is_above_records = |row: &Row| next_record.is_none_or(|record| row.line < record.line);
        let below = rows[position + 1..].iter();
        for row in below.take_while(|row| is_above_records(row) && self.continues_header(row)) {
            let message = "this row has no number, and is passed over as a part of the header";
            let hint = Hint::new(Setting::Header, "takes only one row for the header");
            top.warnings.push(Warning::new(Code::Lossy, self.at(row), message).with_hint(hint));
            top.last_line = row.last_line;
        }
        top
    }

    fn top_without_header(&self, titles: &[SampledRow], records: &[SampledRow]) -> Result<Top> {
        let last_line = titles.last().map_or(self.sample.skipped_lines, |title| title.last_line);
        let mut top = Top { names: None, last_line, warnings: Vec::new() };
        let Some((first, below)) = records.split_first() else { return Ok(top) };

        match Oddity::of(first, below, self.sample.width) {
            Some(Oddity::Slight) => top.warnings.push(self.odd_row(first, Oddity::Slight).into()),
            Some(oddity) => return Err(self.odd_row(first, oddity)),
            None => {}
        }

        if !self.is_numeric[0] {
            if let Some(record) = self.commented_records().next() {
                top.last_line = top.last_line.min(record.line - 1);
            }
            return Ok(top);
        }

        // Above a first column of numbers, `# 2021,2022` is more likely NumPy's header than a record.
        top.last_line = first.line - 1;
        for comment in self.commented_records().filter(|row| row.line < first.line) {
            let message = "this line is passed over as a comment, though it fits the table";
            let warning = Warning::new(Code::Ambiguous, self.at(comment), message);
            top.warnings.push(warning.with_hint(names_hint()).with_hint(record_hint()));
        }
        Ok(top)
    }

    /// The lines at the top that look like comments, and could as well be records.
    fn commented_records(&self) -> impl Iterator<Item = &Row> {
        let Sample { comments, delimiter, .. } = self.sample;
        comments
            .iter()
            .filter(|row| row.is_commented_record(*delimiter, self.is_numeric, self.options))
    }

    fn odd_row(&self, row: &Row, oddity: Oddity) -> Error {
        let error = match oddity {
            Oddity::Word(column) => {
                let message = format!("{:?} is no number, unlike those below it", row.cell(column));
                Error::new(Code::Value, message).at(&self.at(row).at_column(column as u64 + 1))
            }
            Oddity::Years => Error::new(Code::Ambiguous, "this row may be a header of years"),
            Oddity::Counted => {
                Error::new(Code::Ambiguous, "this row may be a header that numbers the columns")
            }
            Oddity::Slight => {
                Error::new(Code::Ambiguous, "this row is read as a record, but may be a header")
            }
        };
        error.with_hint(names_hint()).with_hint(record_hint()).at(&self.at(row))
    }

    /// The last row above the records, if it is a header with another width than theirs.
    fn uneven_header(&self, row: &SampledRow, records: &[SampledRow]) -> Result<Option<Names>> {
        let width = self.sample.width;
        let Some(first) = records.first().filter(|_| !row.has_number()) else { return Ok(None) };

        if row.width() + 1 == width && self.have_row_names(row, records) {
            return Ok(Some(Names::new(row, [""].into_iter().chain(row.cells()).take(width))));
        }
        if row.filled() == 1 {
            return self.check_not_one_column(row, records).map(|()| None);
        }

        let is_sentence = self.sample.delimiter == b' ' || (row.is_spaced() && !first.is_spaced());
        let is_title = is_sentence || !row.is_just_above(first);
        if is_title && self.options.header == Header::Detect {
            return Ok(None);
        }
        if row.fits(width) {
            return Ok(Some(Names::of(row)));
        }

        let message = format!(
            "this row has {}, but the rows below it have {}",
            counted(row.width(), "name"),
            counted(width, "cell")
        );
        let hint = Hint::new(Setting::SkipRows, "passes over it, if it is a title");
        let error = Error::new(Code::Shape, message).with_hint(hint.with_value(row.last_line));
        Err(error.at(&self.at(row)))
    }

    /// R's `write.table` starts each record with its name, for which the header has no cell.
    fn have_row_names(&self, header: &Row, records: &[SampledRow]) -> bool {
        if header.starts_with_quote {
            return records.iter().all(|row| row.starts_with_quote);
        }

        // Between commas, the extra cell is more likely a group of thousands.
        let counts_from = |first: u64| {
            records.iter().zip(first..).all(|(row, number)| row.cell(0).parse() == Ok(number))
        };
        let is_numbered = counts_from(0) || counts_from(1);
        self.sample.delimiter != b',' && header.width() > 1 && (is_numbered || !self.is_numeric[0])
    }

    /// One name above rows like `1,5` may head one column of decimal commas, or be a title over two.
    fn check_not_one_column(&self, title: &Row, records: &[SampledRow]) -> Result<()> {
        let is_decimal = |row: &SampledRow| {
            row.width() <= 2
                && !row.cell(0).contains('.')
                && row.cell(1).bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_settled = self.options.delimiter.is_some() || self.options.decimal.is_some();
        let is_pair = self.sample.delimiter == b',' && self.sample.width == 2;
        if is_settled || !is_pair || title.len() > 1 || !records.iter().all(is_decimal) {
            return Ok(());
        }

        Err(Error::new(Code::Ambiguous, "this may be two columns, or one with decimal commas")
            .with_hint(Hint::new(Setting::Delimiter, "reads two").with_value(','))
            .with_hint(Hint::new(Setting::Decimal, "reads one").with_value("comma"))
            .at(&self.at(&records[0])))
    }

    /// Whether a row is as wide as the table, with words where the records have numbers.
    fn is_names(&self, row: &SampledRow) -> bool {
        (self.sample.width..=self.longest_row).contains(&row.width())
            && self.in_numeric_columns(row).all(|content| content != Content::Number)
            && self.in_numeric_columns(row).any(|content| content == Content::Word)
    }

    /// Whether a row can be a title, given that a header follows it.
    fn is_title(&self, row: &SampledRow) -> bool {
        let first_filled = row.cells().position(|cell| !cell.is_empty()).unwrap_or(0);
        row.content(first_filled) == Content::Word && row.filled() != self.sample.width
    }

    /// Whether a title cannot be a record with gaps, and so needs no header after it.
    fn is_caption(&self, row: &SampledRow) -> bool {
        if row.has_number() {
            let text_columns = self.is_numeric.iter().filter(|&&is_numeric| !is_numeric).count();
            return self.sample.delimiter == b' ' && row.count(Content::Word) > text_columns;
        }
        !row.fits(self.sample.width)
            || self.in_numeric_columns(row).any(|content| content == Content::Word)
    }

    /// Whether a row just below the header cannot be a record: a caption, or a row of units.
    fn continues_header(&self, row: &SampledRow) -> bool {
        if row.has_number() {
            return false;
        }
        if row.len() < self.sample.width {
            return self.is_title(row);
        }

        // A record may start with anything, so a word in the first column shows nothing.
        let mut has_unit = false;
        for (column, &is_numeric) in self.is_numeric.iter().enumerate() {
            match row.content(column) {
                Content::Missing => {}
                _ if !is_numeric => return false,
                content => has_unit |= content == Content::Word && column > 0,
            }
        }
        has_unit
    }

    fn in_numeric_columns(&self, row: &SampledRow) -> impl Iterator<Item = Content> {
        let columns = (0..self.sample.width).filter(|&column| self.is_numeric[column]);
        columns.map(|column| row.content(column))
    }

    fn at(&self, row: &Row) -> Place {
        self.place.at_line(row.line)
    }
}

fn names_hint() -> Hint {
    Hint::new(Setting::Header, "says that it names the columns")
}

fn record_hint() -> Hint {
    Hint::new(Setting::NoHeader, "says that it is a record")
}
