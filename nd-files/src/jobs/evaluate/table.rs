//! The labels of a table, taken some rows at a time while the model runs on its features.

use nd_core::internal::{counted, list_first};
use nd_core::ndarray::Array2;
use nd_core::{Array, Code, Error, Result, Warning};
use nd_io::Findings;
use nd_serde::internal::{ColumnClasses, LabelRows, Table};

use super::pairing::{DataClasses, Origin};
use crate::scores::SHOWN_NAMES;
use crate::{Document, Task};

pub(super) struct TableLabels<'d> {
    document: &'d Document,
    table: &'d Table<'static>,
    rows: LabelRows<'static>,
    outputs: Vec<Columns>,
}

/// Where the labels of one output are.
enum Columns {
    Classes(usize, ColumnClasses),
    /// A regression's targets, or a column for each class.
    Numbers(Vec<usize>),
}

impl<'d> TableLabels<'d> {
    /// `None` unless the document is a table with label columns.
    pub fn of(document: &'d Document, tasks: &[Task]) -> Result<Option<Self>> {
        let Some(table) = document.delimited().map(|delimited| delimited.table()) else {
            return Ok(None);
        };
        let columns = table.label_columns()?;
        if columns.is_empty() {
            return Ok(None);
        }
        if tasks.len() > 1 && columns.len() != tasks.len() {
            let message = format!(
                "a table has one label column for each of the model's {} outputs, not {} in all",
                tasks.len(),
                columns.len()
            );
            return Err(Error::new(Code::Argument, message));
        }

        let mut outputs = Vec::new();
        for (columns, task) in columns.chunks(columns.len() / tasks.len().max(1)).zip(tasks) {
            document.rewind_progress();
            outputs.push(match (task, columns) {
                (Task::Classification, &[only]) => Columns::Classes(only, table.classes_in(only)?),
                _ => Columns::Numbers(columns.to_vec()),
            });
        }
        Ok(Some(Self { document, table, rows: table.label_rows()?, outputs }))
    }

    /// For each output, the classes in its column, or else the names of its columns.
    pub fn names(&self) -> Vec<DataClasses<'d>> {
        let names_of = |columns: &Columns| {
            let (names, origin) = match columns {
                Columns::Classes(_, classes) => (classes.names.clone(), Origin::Cells),
                Columns::Numbers(columns) => {
                    let names = columns.iter().filter_map(|&column| self.table.names().get(column));
                    (names.cloned().collect(), Origin::Header)
                }
            };
            DataClasses { names, origin, place: &self.document.place }
        };
        self.outputs.iter().map(names_of).collect()
    }

    /// The labels for these predictions. A class is its position among [`names`](Self::names).
    pub fn take(&mut self, predictions: &[Array]) -> Result<Vec<Array>> {
        let examples = predictions.first().and_then(|first| first.shape().first());
        let examples = examples.copied().unwrap_or(0);

        let mut labels = vec![Vec::new(); self.outputs.len()];
        for _ in 0..examples {
            if !self.rows.advance()? {
                return Err(self.unequal_rows());
            }
            for (values, columns) in labels.iter_mut().zip(&self.outputs) {
                columns.push_row(&self.rows, values)?;
            }
        }

        let array = |(values, columns): (Vec<f64>, &Columns)| {
            Ok(Array2::from_shape_vec((examples, columns.width()), values)?.into())
        };
        labels.into_iter().zip(&self.outputs).map(array).collect()
    }

    /// Fails if some labels got no prediction.
    pub fn finish(mut self) -> Result<()> {
        if self.rows.advance()? { Err(self.unequal_rows()) } else { Ok(()) }
    }

    fn unequal_rows(&self) -> Error {
        let rows = counted(self.table.summary().rows(), "row");
        Error::new(Code::Mismatch, format!("the model does not give one result for each of {rows}"))
    }
}

impl Columns {
    fn width(&self) -> usize {
        match self {
            Self::Classes(..) => 1,
            Self::Numbers(columns) => columns.len(),
        }
    }

    fn push_row(&self, rows: &LabelRows<'_>, values: &mut Vec<f64>) -> Result<()> {
        match self {
            Self::Classes(column, classes) => values.push(rows.class(*column, classes)? as f64),
            Self::Numbers(columns) => {
                for &column in columns {
                    values.push(rows.number(column)?);
                }
            }
        }
        Ok(())
    }
}

/// A model takes its features by position, so tables that name them differently may be misread.
pub(super) fn warn_of_other_columns(data: &[Document], findings: &Findings) {
    let mut with_header = data.iter().filter(|document| !document.column_names().is_empty());
    let Some(first_names) = with_header.next().map(Document::column_names) else { return };
    for table in with_header.filter(|table| table.column_names() != first_names) {
        let message = format!(
            "the features are {}, but those of the first table are {}; they are taken by position",
            list_first(SHOWN_NAMES, table.column_names()),
            list_first(SHOWN_NAMES, &first_names)
        );
        findings.warn(Warning::new(Code::Ambiguous, table.place.clone(), message));
    }
}
