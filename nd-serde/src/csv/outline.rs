//! A table whose layout is known, and whose cells have not been checked yet.

use nd_core::{Code, Error, Hint, Place, Result, Scalar, Setting, Warning};
use nd_io::Blob;

use super::cell;
use super::columns::ColumnIndex;
use super::decimal::DecimalMark;
use super::dialect::Dialect;
use super::glance::Glance;
use super::options::TableOptions;
use super::records::Records;
use super::row::Row;

#[derive(Clone, Debug)]
pub(super) struct Outline<'a> {
    pub blob: Blob<'a>,
    pub options: TableOptions,
    pub dialect: Dialect,
}

impl<'a> Outline<'a> {
    /// Reads only the first rows.
    pub fn detect(blob: &Blob<'a>, options: &TableOptions) -> Result<Self> {
        let dialect = Dialect::detect(blob, options).map_err(|error| error.at(blob.place()))?;
        Ok(Self { blob: blob.clone(), options: options.clone(), dialect })
    }

    pub fn records(&self) -> Result<Records<'a>> {
        self.records_with(Glance::Nothing)
    }

    pub fn records_with(&self, glance: Glance) -> Result<Records<'a>> {
        Records::new(&self.blob, &self.dialect, &self.options, glance)
    }

    /// The columns that these names, indices and ranges stand for.
    pub fn resolve(&self, wanted: &[String]) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        if wanted.is_empty() {
            return Ok(columns);
        }

        let index = ColumnIndex::new(self.dialect.names(), self.dialect.width);
        for wanted in wanted {
            columns.extend(index.resolve(wanted).map_err(|error| error.at(self.blob.place()))?);
        }
        Ok(columns)
    }

    pub fn label_columns(&self) -> Result<Vec<usize>> {
        self.resolve(&self.options.label_columns)
    }

    /// The columns that the options name, or else all but their labels and these; less the excluded ones.
    pub fn chosen_columns(&self, labels: &[usize]) -> Result<Vec<usize>> {
        let mut columns = self.resolve(&self.options.columns)?;
        if self.options.columns.is_empty() {
            let is_label = self.mask(&[labels, &self.label_columns()?].concat());
            columns.extend((0..self.dialect.width).filter(|&column| !is_label[column]));
        }

        let is_excluded = self.mask(&self.resolve(&self.options.excluded_columns)?);
        columns.retain(|&column| !is_excluded[column]);
        Ok(columns)
    }

    /// Warns if one of the features is among the labels.
    pub fn warn_of_leak(&self, features: &[usize], labels: &[usize]) {
        let is_label = self.mask(labels);
        let Some(&column) = features.iter().find(|&&column| is_label[column]) else { return };
        let message = format!(
            "the label is a feature too ({}), so a model can read its answer off its input",
            self.describe(column)
        );
        let hint = Hint::new(Setting::Columns, "should name only the features");
        let warning = Warning::new(Code::Ambiguous, self.blob.place().clone(), message);
        self.blob.cx().findings().warn(warning.with_hint(hint));
    }

    /// For each column of the table, whether it is among these.
    pub fn mask(&self, columns: &[usize]) -> Vec<bool> {
        let mut mask = vec![false; self.dialect.width];
        for &column in columns {
            mask[column] = true;
        }
        mask
    }

    pub fn name(&self, column: usize) -> Option<&str> {
        self.dialect.names().get(column).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// A column as a message names it.
    pub fn describe(&self, column: usize) -> String {
        self.name(column).map_or_else(|| format!("index {column}"), |name| format!("{name:?}"))
    }

    pub fn cell<'r>(&self, row: &'r Row, column: usize) -> &'r str {
        row.cell(self.dialect.margin + column)
    }

    /// A column as a spreadsheet counts it: from 1, with the margin.
    pub fn column_number(&self, column: usize) -> u64 {
        (self.dialect.margin + column + 1) as u64
    }

    pub fn place(&self, line: u64, column: usize) -> Place {
        self.blob.place().at_line(line).at_column(self.column_number(column))
    }

    /// Whether a cell, which has this value if it is a number, stands for a missing value.
    pub fn is_missing(&self, text: &str, value: Option<Scalar>) -> bool {
        (value.is_none() && cell::is_missing(text))
            || cell::is_marked(text, value, &self.options.missing_markers)
    }

    pub fn number(&self, row: &Row, column: usize, mark: DecimalMark) -> Result<Scalar> {
        let text = self.cell(row, column);
        let value = cell::parse(text, mark);
        if !self.is_missing(text, value) {
            return value.ok_or_else(|| self.not_a_number(row, column));
        }
        self.options.missing.map(Scalar::Float).ok_or_else(|| self.no_value(row, column))
    }

    /// For a missing value that the options do not fill.
    pub fn no_value(&self, row: &Row, column: usize) -> Error {
        let message = match self.cell(row, column) {
            "" => "the cell is empty".to_owned(),
            text => format!("{text:?} marks a missing value"),
        };
        let hint = Hint::new(Setting::Missing, "gives it a value");
        self.in_column(Error::new(Code::Value, message).with_hint(hint), row, column)
    }

    pub fn not_a_number(&self, row: &Row, column: usize) -> Error {
        let text = self.cell(row, column);
        let error = |problem: &str| Error::new(Code::Value, format!("{text:?} {problem}"));
        let is_top_row = self.dialect.header.is_none() && row.line == self.dialect.top_lines + 1;
        let is_numeric = self.dialect.is_numeric[self.dialect.margin + column];

        let error = if cell::is_number(text) {
            error("has another decimal mark than the one that is given")
                .with_hint(Hint::new(Setting::Decimal, "sets it"))
        } else if row.looks_like_comment && column == 0 {
            error("is no number; the line fits the table, so it is a record and not a comment")
        } else if is_top_row {
            error("is no number")
                .with_hint(Hint::new(Setting::Header, "says that this row names the columns"))
                .with_hint(Hint::new(Setting::Delimiter, "splits it at another character"))
        } else if is_numeric {
            error("is no number")
                .with_hint(Hint::new(Setting::MissingMarkers, "makes it a missing value"))
        } else {
            error("is no number")
        };
        self.in_column(error, row, column)
    }

    fn in_column(&self, error: Error, row: &Row, column: usize) -> Error {
        let effect = format!("can leave out this column ({})", self.describe(column));
        let setting = if self.options.excluded_columns.is_empty() {
            Setting::Columns
        } else {
            Setting::ExcludeColumns
        };
        error.with_hint(Hint::new(setting, effect)).at(&self.place(row.line, column))
    }
}
