//! How a table is laid out, as its first rows show: its delimiter, its header and its width.

use nd_core::{Code, Error, Result, Warning};
use nd_io::Blob;

use super::header::{Names, Search};
use super::options::{Header, TableOptions};
use super::sample::Sample;

/// All that is needed to read the records. It does not depend on the columns that are chosen.
#[derive(Clone, Debug)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// The lines above the records.
    pub top_lines: u64,
    /// Empty columns to the left of the table.
    pub margin: usize,
    /// The columns of the table itself.
    pub width: usize,
    /// With a name for each of those columns.
    pub header: Option<Names>,
    /// For the margin and each column, whether the first records have a number in it.
    pub is_numeric: Vec<bool>,
    /// The choices that were made where the text left some doubt.
    pub warnings: Vec<Warning>,
}

impl Dialect {
    pub fn detect(blob: &Blob<'_>, options: &TableOptions) -> Result<Self> {
        let mut sample = Sample::best(blob, options)?;
        if sample.rows.is_empty() || (sample.width == 0 && options.header == Header::Detect) {
            let message = "expected a table, but found no row with a number";
            return Err(Error::new(Code::UnknownFormat, message));
        }
        sample.widen();

        let mut is_numeric = sample.numeric_columns();
        let top = Search::new(&sample, &is_numeric, options, blob.place()).run()?;
        let records: Vec<_> = sample.rows.iter().filter(|row| row.line > top.last_line).collect();
        let mut header = top.names;
        let names = header.as_ref().map_or(&[][..], |header| &header.cells);

        let full_width = sample.width.max(names.len());
        is_numeric.resize(full_width, true);

        let is_blank = |&column: &usize| {
            names.get(column).is_none_or(String::is_empty)
                && records.iter().all(|row| row.cell(column).is_empty())
        };
        let margin = (0..full_width - 1).take_while(is_blank).count();
        if let Some(header) = &mut header {
            header.cells.resize(full_width, String::new());
            header.cells.drain(..margin);
        }

        Ok(Self {
            delimiter: sample.delimiter,
            top_lines: top.last_line,
            margin,
            width: full_width - margin,
            header,
            is_numeric,
            warnings: top.warnings,
        })
    }

    /// Empty without a header.
    pub fn names(&self) -> &[String] {
        self.header.as_ref().map_or(&[], |header| &header.cells)
    }
}
