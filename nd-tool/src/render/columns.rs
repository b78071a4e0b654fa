//! A table's columns and their types.

use nd_files::nd_serde::csv::{DecimalMark, TableSummary};
use serde_json::{Value, json};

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

pub(super) fn to_json(summary: &TableSummary) -> Value {
    let columns = summary.columns().iter().map(|column| {
        json!({
            "name": column.name(),
            "type": column.column_type().name(),
            "missing": column.missing(),
        })
    });
    let decimal = match summary.decimal() {
        DecimalMark::Point => "point",
        DecimalMark::Comma => "comma",
    };

    json!({
        "delimiter": char::from(summary.delimiter()),
        "decimal": decimal,
        "header_line": summary.header_line(),
        "rows": summary.rows(),
        "skipped_lines": summary.skipped_lines(),
        "columns": columns.collect::<Value>(),
    })
}
