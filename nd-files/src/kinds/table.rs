//! Delimited text, as one array.

use nd_core::{Array, DType, Result};
use nd_io::{Blob, Source, Writer};
use nd_serde::csv::{DecimalMark, TableSummary};
use nd_serde::internal::{self, Table};
use serde_json::{Value, json};

use super::File;
use crate::conversion::Conversion;
use crate::document::{Attached, Attachment, Content, Cursor, Details};
use crate::{Document, Kind, OpenOptions};

#[derive(Debug)]
pub(crate) struct Delimited(Table<'static>);

pub(crate) fn shows(blob: &Blob<'_>, options: &OpenOptions) -> bool {
    internal::looks_like_table(blob, &options.table)
}

pub(crate) fn open(file: &File<'_>) -> Result<Box<dyn Content>> {
    Ok(Box::new(Delimited(Table::open(&file.blob, &file.options.table)?)))
}

pub(crate) fn write(
    conversion: &Conversion<'_>,
    cursor: &mut Cursor<'_>,
    out: &mut Writer<'_>,
) -> Result<()> {
    let delimiter = if conversion.extension.as_deref() == Some("tsv") { b'\t' } else { b',' };
    let digits = if conversion.options.has_short_digits { DType::F32 } else { DType::F64 };
    internal::encode_table(out, conversion.only_tensor(cursor)?, delimiter, digits)
}

impl Document {
    /// How the table was read and what its columns hold, if this is delimited text.
    pub fn table(&self) -> Option<&TableSummary> {
        self.delimited().map(|Delimited(table)| table.summary())
    }

    /// The names of a table's selected columns, if it has a header.
    pub fn column_names(&self) -> Vec<&str> {
        self.delimited().map(Delimited::column_names).unwrap_or_default()
    }

    pub(crate) fn delimited(&self) -> Option<&Delimited> {
        self.content_as()
    }
}

impl Delimited {
    #[cfg(feature = "predict")]
    pub fn table(&self) -> &Table<'static> {
        &self.0
    }

    fn column_names(&self) -> Vec<&str> {
        let Self(table) = self;
        let names = table.columns().iter().filter_map(|&column| table.names().get(column));
        names.map(String::as_str).collect()
    }

    /// Writes the table again, with these values in its selected columns.
    pub fn write_with(&self, values: &Array, out: &mut Writer<'_>) -> Result<()> {
        let Self(table) = self;
        if !table.names().is_empty() {
            table.write_row(out, table.names())?;
        }

        let mut rows = table.rows()?;
        let mut values = values.view().scalars();
        while rows.advance()? {
            let mut cells: Vec<_> = (0..table.width())
                .map(|column| table.cell(rows.row(), column).to_owned())
                .collect();
            for (&column, value) in table.columns().iter().zip(&mut values) {
                cells[column] = table.spell(value);
            }
            table.write_row(out, cells)?;
        }
        Ok(())
    }
}

impl Content for Delimited {
    fn kind(&self) -> Kind {
        Kind::Array
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(Box::new(self.0.source()?))
    }

    fn describe(&self, _document: &Document, details: &mut Details) -> Result<()> {
        details.set("table", describe_summary(self.0.summary()));
        let names = self.column_names();
        if !names.is_empty() {
            details.set("columns", names);
        }
        Ok(())
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        let names = self.column_names();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        Ok(vec![Attachment::ColumnNames.with_value(&names)])
    }

    /// A table is written plainly, however it was spelled.
    fn is_verbatim(&self) -> bool {
        false
    }
}

fn describe_summary(summary: &TableSummary) -> Value {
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
