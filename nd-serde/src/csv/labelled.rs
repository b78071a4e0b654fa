//! The label columns of a table, read row by row beside its features.

#![expect(clippy::missing_errors_doc, reason = "each method fails where the text does")]

use std::collections::{BTreeMap, HashMap};

use nd_core::{Code, Error, Hint, Result, Setting};

use super::cell;
use super::classes::Class;
use super::decimal::DecimalMark;
use super::outline::Outline;
use super::records::Records;
use super::table::Table;

/// A column with more different values is a measurement, and listing them would take much memory.
const MOST_CLASSES: usize = 100_000;

/// The classes that occur in one column.
#[derive(Debug)]
pub struct ColumnClasses {
    /// Sorted as for [`Labels::one_hot`](super::Labels::one_hot).
    pub names: Vec<String>,
    /// The position among the names for each text of a cell.
    positions: HashMap<String, usize>,
}

/// The labels of a table's records, one record at a time.
#[derive(Debug)]
pub struct LabelRows<'a> {
    outline: Outline<'a>,
    records: Records<'a>,
    mark: DecimalMark,
}

/// The name that a class has however its number is spelt, and what its other spellings likely share.
pub fn class_keys(text: &str) -> [String; 2] {
    let class = Class::new(text);
    let likeness = class.likeness();
    [class.name, likeness]
}

impl<'a> Table<'a> {
    /// The columns that the options set apart as labels.
    pub fn label_columns(&self) -> Result<Vec<usize>> {
        self.outline().label_columns()
    }

    /// Reads one column to the end, and lists its classes.
    pub fn classes_in(&self, column: usize) -> Result<ColumnClasses> {
        let outline = self.outline();
        let mut classes = BTreeMap::new();
        let mut records = self.rows()?;
        while records.advance()? {
            let text = outline.cell(records.row(), column);
            if classes.contains_key(text) {
                continue;
            }

            let class = Class::new(text);
            let place = outline.place(records.row().line, column);
            class.check_present(text, outline).map_err(|error| error.at(&place))?;
            if classes.len() == MOST_CLASSES {
                let message = format!("there are more than {MOST_CLASSES} different classes");
                let hint = Hint::new(Setting::Task, "scores the labels as numbers");
                let error = Error::new(Code::Mismatch, message).at(&place);
                return Err(error.with_hint(hint.with_value("regression")));
            }
            classes.insert(text.to_owned(), class);
        }
        Ok(ColumnClasses::of(classes))
    }

    /// Reads the records again for their labels. That does not count as progress.
    pub fn label_rows(&self) -> Result<LabelRows<'a>> {
        let mut outline = self.outline().clone();
        outline.blob = outline.blob.with_context(&outline.blob.cx().detached());
        Ok(LabelRows { records: outline.records()?, outline, mark: self.summary().decimal })
    }
}

impl ColumnClasses {
    fn of(classes_by_text: BTreeMap<String, Class>) -> Self {
        let are_numbers = classes_by_text.values().all(|class| class.value.is_some());
        let mut sorted: Vec<_> = classes_by_text.into_iter().collect();
        sorted.sort_by(|(_, left), (_, right)| left.compare(right, are_numbers));

        let mut names = Vec::new();
        let mut positions = HashMap::new();
        for (text, class) in sorted {
            if names.last() != Some(&class.name) {
                names.push(class.name);
            }
            positions.insert(text, names.len() - 1);
        }
        Self { names, positions }
    }
}

impl LabelRows<'_> {
    /// Moves to the next record, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.records.advance()
    }

    /// The number in a column. A missing label is never filled in, since that would be scored.
    pub fn number(&self, column: usize) -> Result<f64> {
        let text = self.outline.cell(self.records.row(), column);
        let value = cell::parse(text, self.mark);
        let error = match value {
            _ if self.outline.is_missing(text, value) => {
                Error::new(Code::Value, "the label is missing")
            }
            Some(value) => return Ok(value.to_f64()),
            None => {
                let hint = Hint::new(Setting::Task, "reads one column as the names of classes");
                Error::new(Code::Value, format!("the label {text:?} is no number"))
                    .with_hint(hint.with_value("classification"))
            }
        };
        Err(error.at(&self.outline.place(self.records.row().line, column)))
    }

    /// The position of a column's class among its `classes`.
    pub fn class(&self, column: usize, classes: &ColumnClasses) -> Result<usize> {
        let position = classes.positions.get(self.outline.cell(self.records.row(), column));
        position.copied().ok_or_else(|| {
            Error::new(Code::Io, "the file changed while it was read").at(self.outline.blob.place())
        })
    }
}
