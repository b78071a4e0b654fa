//! The pass that checks every record, and learns what each column holds.

use nd_core::{Code, Error, Hint, Result, Scalar, Setting, Warning};

use super::cell;
use super::decimal::{ByMark, DecimalMark};
use super::evidence::{self, Evidence};
use super::glance::{Glance, Spellings};
use super::outline::Outline;
use super::records::Records;
use super::row::Row;
use super::summary::{ColumnSummary, ColumnType, SkippedLines, TableSummary};
use crate::number::Census;

/// What a last row starts with if it sums up the others.
const TOTALS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "mean", "average"];

/// What a table's records hold.
pub(super) struct Survey {
    pub summary: TableSummary,
    /// Of the numbers in the chosen columns.
    pub census: Census,
    /// If the last record looks like a footer.
    pub warning: Option<Warning>,
}

/// What the cells of one column have been so far.
#[derive(Clone, Default)]
struct Tally {
    is_chosen: bool,
    /// `1.234` is an integer with one mark, and not with the other.
    column_type: ByMark<ColumnType>,
    numbers: usize,
    texts: usize,
    missing: usize,
    evidence: Evidence,
    /// Those of its numbers so far. Another that is spelt alike has nothing to add to them.
    spellings: Spellings,
}

struct Surveyor<'o, 'a> {
    outline: &'o Outline<'a>,
    tallies: Vec<Tally>,
    census: ByMark<Census>,
}

impl Survey {
    /// Fails unless the `chosen` columns hold numbers with one decimal mark.
    pub fn of(outline: &Outline<'_>, chosen: &[usize]) -> Result<Self> {
        let header = outline.dialect.header.as_ref();
        let mut skipped = SkippedLines::default();
        if let Some(header) = header {
            skipped.pass_to(header.line, header.last_line);
        }

        let mut surveyor = Surveyor::new(outline, chosen);
        let mut records = outline.records_with(Glance::Spelling)?;
        let mut rows = 0;
        let mut total_line = None;
        while records.advance()? {
            let row = records.row();
            if let Err(error) = surveyor.add_row(row) {
                return Err(with_footer_hint(error, rows, &mut records));
            }
            skipped.pass_to(row.line, row.last_line);
            total_line = is_total(outline.cell(row, 0)).then_some(row.line);
            rows += 1;
        }
        skipped.finish(records.lines_read());

        let decimal = surveyor.decimal_mark()?;
        let summary = TableSummary {
            place: outline.blob.place().clone(),
            delimiter: outline.dialect.delimiter,
            decimal,
            header_line: header.map(|header| header.line),
            rows,
            skipped,
            columns: surveyor.columns(decimal),
        };
        let warning = total_line.map(|line| {
            let message = "the last row is read as a record, but may sum up the others";
            Warning::new(Code::Ambiguous, outline.blob.place().at_line(line), message)
                .with_hint(footer_hint())
        });
        Ok(Self { summary, census: surveyor.census.take(decimal), warning })
    }
}

impl<'o, 'a> Surveyor<'o, 'a> {
    fn new(outline: &'o Outline<'a>, chosen: &[usize]) -> Self {
        let tallies = outline.mask(chosen).into_iter();
        let tallies = tallies.map(|is_chosen| Tally { is_chosen, ..Tally::default() });
        Self { outline, tallies: tallies.collect(), census: ByMark::default() }
    }

    fn add_row(&mut self, row: &Row) -> Result<()> {
        for column in 0..self.tallies.len() {
            let tally = &mut self.tallies[column];
            if tally.spellings.meets(row.spelling(self.outline.dialect.margin + column)) {
                tally.numbers += 1;
            } else {
                self.add_cell(row, column)?;
            }
        }
        Ok(())
    }

    fn add_cell(&mut self, row: &Row, column: usize) -> Result<()> {
        let outline = self.outline;
        let tally = &mut self.tallies[column];
        let text = outline.cell(row, column);
        let readings = readings(text, outline.options.decimal);
        let value = readings.point.or(readings.comma);

        if outline.is_missing(text, value) {
            tally.missing += 1;
            if tally.is_chosen && outline.options.missing.is_none() {
                return Err(outline.no_value(row, column));
            }
            return Ok(());
        }

        tally.column_type.point = tally.column_type.point.widened_by(type_of(value));
        tally.column_type.comma =
            tally.column_type.comma.widened_by(type_of(readings.comma.or(value)));
        if value.is_none() {
            tally.texts += 1;
            if tally.is_chosen {
                return Err(outline.not_a_number(row, column));
            }
            return Ok(());
        }

        tally.numbers += 1;
        tally.spellings.add(row.spelling(outline.dialect.margin + column));
        tally.evidence.add(text, readings, row.line, column);
        if tally.is_chosen {
            if let Some(value) = readings.point {
                self.census.point.add(value);
            }
            if let Some(value) = readings.comma {
                self.census.comma.add(value);
            }
        }
        Ok(())
    }

    fn decimal_mark(&self) -> Result<DecimalMark> {
        if let Some(mark) = self.outline.options.decimal {
            return Ok(mark);
        }

        let evidence_of = |is_wanted: fn(&&Tally) -> bool| -> Vec<_> {
            self.tallies.iter().filter(is_wanted).map(|tally| &tally.evidence).collect()
        };
        let chosen = evidence_of(|tally| tally.is_chosen);
        // A column of text has no say, even if some of it looks like numbers.
        let numeric = evidence_of(|tally| tally.numbers >= tally.texts);
        evidence::decide(self.outline, &chosen, &numeric)
    }

    fn columns(&self, mark: DecimalMark) -> Vec<ColumnSummary> {
        let summaries = self.tallies.iter().enumerate().map(|(column, tally)| ColumnSummary {
            name: self.outline.name(column).map(str::to_owned),
            column_type: tally.column_type.take(mark),
            missing: tally.missing,
        });
        summaries.collect()
    }
}

/// A cell's value with each decimal mark that is still possible.
fn readings(text: &str, given: Option<DecimalMark>) -> ByMark<Option<Scalar>> {
    if given.is_none() && text.bytes().any(|byte| byte == b'.' || byte == b',') {
        return ByMark {
            point: cell::parse(text, DecimalMark::Point),
            comma: cell::parse(text, DecimalMark::Comma),
        };
    }
    let value = cell::parse(text, given.unwrap_or(DecimalMark::Point));
    ByMark { point: value, comma: value }
}

fn type_of(value: Option<Scalar>) -> ColumnType {
    match value {
        None => ColumnType::Text,
        Some(Scalar::Bool(_)) => ColumnType::Bool,
        Some(Scalar::Int(_) | Scalar::UInt(_)) => ColumnType::Integer,
        Some(_) => ColumnType::Float,
    }
}

fn is_total(cell: &str) -> bool {
    let word = cell.trim_end_matches(':');
    TOTALS.iter().any(|total| total.eq_ignore_ascii_case(word))
}

/// Adds the hint if the faulty record is the last of several.
fn with_footer_hint(error: Error, rows_above: usize, records: &mut Records<'_>) -> Error {
    let is_last = rows_above > 0 && matches!(records.advance(), Ok(false));
    if is_last { error.with_hint(footer_hint()) } else { error }
}

fn footer_hint() -> Hint {
    Hint::new(Setting::SkipFooter, "passes over this row, if it is a footer")
}
