//! How a table was read.

use std::fmt;
use std::ops::Range;

use nd_core::Place;
use nd_core::internal::{counted, list};

use super::decimal::DecimalMark;

/// The summary's line names no more runs of lines than this.
const LISTED_RUNS: usize = 8;

/// How a table was read, and what its columns hold. It prints as one line.
///
/// [`TableOptions::with_observer`](super::TableOptions::with_observer) delivers it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableSummary {
    pub(super) place: Place,
    pub(super) delimiter: u8,
    pub(super) decimal: DecimalMark,
    pub(super) header_line: Option<u64>,
    pub(super) rows: usize,
    pub(super) skipped: SkippedLines,
    pub(super) columns: Vec<ColumnSummary>,
}

impl TableSummary {
    /// What separates the cells. A space stands for any run of spaces and tabs.
    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    /// The decimal mark.
    pub fn decimal(&self) -> DecimalMark {
        self.decimal
    }

    /// The line that names the columns, counted from 1, if one does.
    pub fn header_line(&self) -> Option<u64> {
        self.header_line
    }

    /// The number of records.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of lines that belong neither to a record nor to the header.
    pub fn skipped_lines(&self) -> u64 {
        self.skipped.count
    }

    /// All columns, chosen or not.
    pub fn columns(&self) -> &[ColumnSummary] {
        &self.columns
    }
}

impl fmt::Display for TableSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.place != Place::default() {
            write!(f, "{}: ", self.place)?;
        }

        let rows = counted(self.rows, "row");
        let columns = counted(self.columns.len(), "column");
        write!(f, "read {rows} of {columns}, delimiter ")?;
        match self.delimiter {
            b',' => f.write_str("comma")?,
            b';' => f.write_str("semicolon")?,
            b'\t' => f.write_str("tab")?,
            b' ' => f.write_str("space")?,
            delimiter => write!(f, "{:?}", char::from(delimiter))?,
        }
        write!(f, ", decimal {}, ", self.decimal.name())?;
        match self.header_line {
            Some(line) => write!(f, "header on line {line}")?,
            None => f.write_str("no header")?,
        }
        write!(f, ", {}", self.skipped)
    }
}

/// What one column of a table holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnSummary {
    pub(super) name: Option<String>,
    pub(super) column_type: ColumnType,
    pub(super) missing: usize,
}

impl ColumnSummary {
    /// Its name in the header, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The type of its cells, apart from the missing ones.
    pub fn column_type(&self) -> ColumnType {
        self.column_type
    }

    /// The number of cells that are empty or mark a missing value.
    pub fn missing(&self) -> usize {
        self.missing
    }
}

/// The narrowest type that holds all the cells of a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColumnType {
    /// Every value is missing.
    #[default]
    Empty,
    /// `true` and `false`.
    Bool,
    /// Numbers that are written without a fraction.
    Integer,
    /// Any numbers.
    Float,
    /// At least one cell is no number.
    Text,
}

impl ColumnType {
    /// The name that the command prints, such as `integer`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Bool => "bool",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::Text => "text",
        }
    }

    /// The type that holds the cells of both. The variants are declared from narrow to wide.
    pub(super) fn widened_by(self, cell: Self) -> Self {
        if cell as u8 > self as u8 { cell } else { self }
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The lines that were passed over: those between the ones that were used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SkippedLines {
    count: u64,
    first_runs: Vec<Range<u64>>,
    last_used: u64,
}

impl SkippedLines {
    /// Records that the lines from `first` to `last` were used.
    pub fn pass_to(&mut self, first: u64, last: u64) {
        let run = self.last_used + 1..first;
        self.last_used = last;
        if run.is_empty() {
            return;
        }

        self.count += run.end - run.start;
        if self.first_runs.len() <= LISTED_RUNS {
            self.first_runs.push(run);
        }
    }

    pub fn finish(&mut self, line_count: u64) {
        self.pass_to(line_count + 1, line_count);
    }
}

impl fmt::Display for SkippedLines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed over", counted(self.count, "line"))?;
        if self.count == 0 {
            return Ok(());
        }

        let runs = self.first_runs.iter().enumerate().map(|(position, run)| {
            let last = run.end - 1;
            match position {
                LISTED_RUNS => "...".to_owned(),
                _ if run.start == last => last.to_string(),
                _ => format!("{}-{last}", run.start),
            }
        });
        write!(f, " ({})", list(runs))
    }
}
