//! A table's columns and their types.

use nd_files::nd_serde::csv::TableSummary;

use super::{grouped, table};

pub(super) fn to_text(summary: &TableSummary) -> String {
    let rows = summary.columns().iter().enumerate().map(|(index, column)| {
        vec![
            index.to_string(),
            column.name().unwrap_or_default().to_owned(),
            column.column_type().to_string(),
            grouped(column.missing()),
        ]
    });
    table(&[">column", "name", "type", ">missing"], rows)
}
