//! A table whose cells have all been checked, and that can be read again row by row.

#![expect(clippy::missing_errors_doc, reason = "each method fails where the text does")]

use nd_core::{Code, DType, Error, Hint, Result, Scalar, Setting, Warning};
use nd_io::{Blob, Writer};

use super::cell;
use super::columns::abridged;
use super::options::{Observer, TableOptions};
use super::outline::Outline;
use super::records::Records;
use super::row::Row;
use super::summary::{ColumnType, TableSummary};
use super::survey::Survey;
use super::values::Values;
use crate::number;

/// A table whose cells have all been checked.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    outline: Outline<'a>,
    /// The columns that are read as numbers.
    columns: Vec<usize>,
    summary: TableSummary,
    dtype: DType,
    /// Where the table was read as it stands, but may not be what its user thinks.
    advice: Vec<Warning>,
}

impl<'a> Table<'a> {
    /// Works out how a text is laid out, and checks every cell of the chosen columns.
    pub fn open(blob: &Blob<'a>, options: &TableOptions) -> Result<Self> {
        let table = Self::open_without_advice(blob, options)?;
        table.advise();
        table.outline.warn_of_leak(&table.columns, &table.outline.label_columns()?);
        Ok(table)
    }

    pub(super) fn open_without_advice(blob: &Blob<'a>, options: &TableOptions) -> Result<Self> {
        let outline = Outline::detect(blob, options)?;
        let columns = outline.chosen_columns(&[])?;
        if columns.is_empty() {
            return Err(Error::new(Code::Argument, "no column is left to read").at(blob.place()));
        }

        let may_leave_out = options.is_describing && options.columns.is_empty();
        match Self::survey(outline.clone(), columns.clone()) {
            Err(error) if may_leave_out && error.code() == Code::Value => {
                Self::of_readable_columns(outline, columns, &error)
            }
            outcome => outcome,
        }
    }

    /// Checks every record, and that these columns hold numbers.
    pub(super) fn survey(outline: Outline<'a>, columns: Vec<usize>) -> Result<Self> {
        let Survey { summary, census, warning } = Survey::of(&outline, &columns)?;
        if let Some(Observer(observer)) = &outline.options.observer {
            observer(&summary);
        }

        let dtype = census.float_unless_inexact();
        census.audit(dtype, &outline.blob);

        let mut advice = outline.dialect.warnings.clone();
        advice.extend(index_warning(&outline, &columns));
        advice.extend(warning);
        Ok(Self { outline, columns, summary, dtype, advice })
    }

    /// The table without the columns that hold text or gaps, of which `first_fault` is one.
    fn of_readable_columns(
        outline: Outline<'a>,
        columns: Vec<usize>,
        first_fault: &Error,
    ) -> Result<Self> {
        let summary = Survey::of(&outline, &[])?.summary;
        let (readable, left_out): (Vec<_>, Vec<_>) = columns.into_iter().partition(|&column| {
            let column = &summary.columns[column];
            let is_filled = column.missing == 0 || outline.options.missing.is_some();
            column.column_type != ColumnType::Text && is_filled
        });

        let left_out: Vec<_> = left_out.iter().map(|&column| outline.describe(column)).collect();
        let message = format!(
            "{}; the array is described without the columns of text or missing values: {}",
            first_fault.message(),
            abridged(&left_out)
        );
        let mut table = Self::survey(outline, readable)?;
        table.advice.push(Warning::new(Code::Lossy, first_fault.place().clone(), message));
        Ok(table)
    }

    pub(super) fn advise(&self) {
        for warning in &self.advice {
            self.outline.blob.cx().findings().warn(warning.clone());
        }
    }

    pub(super) fn outline(&self) -> &Outline<'a> {
        &self.outline
    }

    /// How the table was read.
    pub fn summary(&self) -> &TableSummary {
        &self.summary
    }

    /// Reads the records again, from the first.
    pub fn rows(&self) -> Result<Records<'a>> {
        self.outline.records()
    }

    /// The number of all columns.
    pub fn width(&self) -> usize {
        self.outline.dialect.width
    }

    /// Empty without a header.
    pub fn names(&self) -> &[String] {
        self.outline.dialect.names()
    }

    /// The chosen columns.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The text of one cell of a record.
    pub fn cell<'r>(&self, row: &'r Row, column: usize) -> &'r str {
        self.outline.cell(row, column)
    }

    /// The chosen columns as one array.
    pub fn source(&self) -> Result<Values<'a>> {
        Values::new(&self.outline, &self.columns, &self.summary, self.dtype)
    }

    /// A number as this table spells it.
    pub fn spell(&self, value: Scalar) -> String {
        let mut text = Vec::new();
        number::push(&mut text, value, DType::F64);
        String::from_utf8_lossy(&text).replace('.', &self.summary.decimal.symbol().to_string())
    }

    /// Writes a row with this table's delimiter.
    pub fn write_row(
        &self,
        out: &mut Writer<'_>,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<()> {
        let delimiter = char::from(self.summary.delimiter);
        let cells: Vec<_> =
            cells.into_iter().map(|cell| escape(cell.as_ref(), delimiter)).collect();
        out.put(cells.join(&delimiter.to_string()) + "\n")
    }
}

/// Text that a spreadsheet would run gets an apostrophe, and text that would be split gets quotes.
fn escape(cell: &str, delimiter: char) -> String {
    let text = if cell::is_formula(cell) { format!("'{cell}") } else { cell.to_owned() };
    if text.contains([delimiter, '"', '\n', '\r']) || text.starts_with('#') {
        return format!("\"{}\"", text.replace('"', "\"\""));
    }
    text
}

/// pandas and R write each row's index in a first column that has no name.
fn index_warning(outline: &Outline<'_>, columns: &[usize]) -> Option<Warning> {
    let header = outline.dialect.header.as_ref()?;
    // pandas gives it this name when it reads such a file.
    let is_nameless = ["", "Unnamed: 0"].contains(&header.cells[0].as_str());
    if !is_nameless || !outline.options.columns.is_empty() || columns.first() != Some(&0) {
        return None;
    }

    // A name comes before an index, and pandas may have named another column 0.
    let first_column = if header.cells.iter().any(|name| name == "0") { "0-0" } else { "0" };
    let message =
        "the first column has no name, like the index that pandas and R write, and is read as data";
    let hint = Hint::new(Setting::ExcludeColumns, "leaves it out").with_value(first_column);
    Some(Warning::new(Code::Ambiguous, outline.place(header.line, 0), message).with_hint(hint))
}
