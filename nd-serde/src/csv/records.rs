//! The rule for what is a record.
//!
//! Below the header, a row of the table's width is a record, whatever it starts with. Comments that
//! do not fit and rows of bare delimiters are passed over. Any other row is an error.

use std::collections::VecDeque;
use std::ops::Range;

use nd_core::internal::counted;
use nd_core::{Code, Error, Hint, Place, Result, Setting};
use nd_io::Blob;

use super::cell;
use super::dialect::Dialect;
use super::glance::Glance;
use super::options::TableOptions;
use super::row::Row;
use super::rows::Rows;

/// A table's records, one at a time.
#[derive(Debug)]
pub struct Records<'a> {
    rows: Rows<'a>,
    dialect: Dialect,
    options: TableOptions,
    place: Place,
    has_started: bool,
    /// The lines of bare delimiters since the last record. They become records if another follows.
    empty_lines: VecDeque<Range<u64>>,
    /// The current record, while it is one of those and `rows` is ahead.
    empty_record: Option<Row>,
}

enum Role {
    Record,
    BareDelimiters,
    PassedOver,
}

impl<'a> Records<'a> {
    pub(super) fn new(
        blob: &Blob<'a>,
        dialect: &Dialect,
        options: &TableOptions,
        glance: Glance,
    ) -> Result<Self> {
        Ok(Self {
            rows: Rows::new(blob, options, dialect.delimiter, dialect.top_lines, glance)?,
            dialect: dialect.clone(),
            options: options.clone(),
            place: blob.place().clone(),
            has_started: options.lines_before > 0,
            empty_lines: VecDeque::new(),
            empty_record: None,
        })
    }

    /// The current record.
    pub fn row(&self) -> &Row {
        self.empty_record.as_ref().unwrap_or(self.rows.row())
    }

    /// At the end, the number of the text's lines.
    pub(super) fn lines_read(&self) -> u64 {
        self.rows.lines_read()
    }

    /// Moves to the next record, and says whether there is one.
    #[allow(clippy::missing_errors_doc)]
    pub fn advance(&mut self) -> Result<bool> {
        if self.empty_record.is_none() && !self.find_record()? {
            return Ok(false);
        }
        self.empty_record = self.take_empty_line().map(Row::empty);
        Ok(true)
    }

    fn find_record(&mut self) -> Result<bool> {
        while self.rows.advance()? {
            match self.role(self.rows.row())? {
                Role::Record => {
                    self.has_started = true;
                    return Ok(true);
                }
                Role::BareDelimiters if self.has_started && self.options.missing.is_some() => {
                    self.keep_empty_line(self.rows.row().line);
                }
                Role::BareDelimiters | Role::PassedOver => {}
            }
        }
        Ok(false)
    }

    fn role(&self, row: &Row) -> Result<Role> {
        let Dialect { delimiter, margin, width, ref is_numeric, .. } = self.dialect;
        if row.looks_like_comment {
            let is_record =
                margin == 0 && row.is_commented_record(delimiter, is_numeric, &self.options);
            return Ok(if is_record { Role::Record } else { Role::PassedOver });
        }

        let fits = row.fits(margin + width) && row.cells().take(margin).all(str::is_empty);
        let is_bare = row.cells().all(str::is_empty);
        match (fits, is_bare) {
            (true, false) => Ok(Role::Record),
            (true, true) => Ok(Role::BareDelimiters),
            (false, true) => Ok(Role::PassedOver),
            (false, false) if is_unspaced_comment(row) => Ok(Role::PassedOver),
            (false, false) => Err(self.misfit(row)),
        }
    }

    fn keep_empty_line(&mut self, line: u64) {
        match self.empty_lines.back_mut() {
            Some(lines) if lines.end == line => lines.end += 1,
            _ => self.empty_lines.push_back(line..line + 1),
        }
    }

    fn take_empty_line(&mut self) -> Option<u64> {
        let lines = self.empty_lines.front_mut()?;
        let line = lines.next();
        if lines.is_empty() {
            self.empty_lines.pop_front();
        }
        line
    }

    fn misfit(&self, row: &Row) -> Error {
        let Dialect { margin, width, .. } = self.dialect;
        let cell_count = row.len().min(margin + width).max(row.width());
        let message = format!(
            "this row has {}, but the table has {}",
            counted(cell_count, "cell"),
            counted(width, "column")
        );

        let error = Error::new(Code::Shape, message).at(&self.place.at_line(row.line));
        if self.has_started {
            error.with_hint(Hint::new(Setting::SkipFooter, "passes over it, if it is a footer"))
        } else {
            error.with_hint(Hint::new(Setting::SkipRows, "passes over it, if it is a title"))
        }
    }
}

/// `#note`, but not a record that was cut short, such as `#N/A` or `#7,1.5`.
fn is_unspaced_comment(row: &Row) -> bool {
    let first = row.cell(0);
    first.starts_with('#')
        && !row.starts_with_quote
        && !cell::is_missing(first)
        && !first[1..].starts_with(|symbol: char| symbol.is_ascii_digit())
        && !row.cells().any(cell::is_number)
}
