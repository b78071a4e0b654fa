//! A table that is read while it is still being written, as in a pipe.

use std::mem;

use nd_core::{Array, Result};
use nd_io::{Blob, Context, Source, Tensor};

use super::dialect::Dialect;
use super::options::{Observer, TableOptions};
use super::outline::Outline;
use super::sample::SAMPLE_ROWS;
use super::summary::{ColumnType, SkippedLines, TableSummary};
use super::table::Table;

/// Gives the records of the text so far, and keeps the rest until more has come.
///
/// The first records settle the layout, and the first fractions the decimal mark. A later row that
/// contradicts them is an error.
#[derive(Debug)]
pub struct ArrivingTable {
    options: TableOptions,
    observer: Option<Observer>,
    cx: Context,
    /// The text after the last record that was given.
    pending: Vec<u8>,
    /// `None` until the first record.
    so_far: Option<SoFar>,
    skipped: SkippedLines,
}

#[derive(Debug)]
struct SoFar {
    dialect: Dialect,
    summary: TableSummary,
}

impl ArrivingTable {
    /// A table of which nothing has come yet.
    pub fn new(options: &TableOptions, cx: &Context) -> Self {
        let mut options = options.clone();
        let observer = options.observer.take();
        let skipped = SkippedLines::default();
        Self { options, observer, cx: cx.clone(), pending: Vec::new(), so_far: None, skipped }
    }

    /// Takes more of the text.
    pub fn push(&mut self, text: &[u8]) {
        self.pending.extend_from_slice(text);
    }

    /// The records on whole lines that have not been given yet, if there are any.
    ///
    /// # Errors
    ///
    /// As for reading a whole table, once enough of it has come to be sure.
    pub fn take_records(&mut self) -> Result<Option<Array>> {
        let text = whole_rows(&self.pending);
        let may_be_only_the_top = self.so_far.is_none() && line_count(text) <= SAMPLE_ROWS as u64;
        match self.read(text.len()) {
            Err(_) if may_be_only_the_top => Ok(None),
            outcome => outcome,
        }
    }

    /// The last records, once the text has ended.
    ///
    /// # Errors
    ///
    /// As for reading a whole table.
    pub fn finish(mut self) -> Result<Option<Array>> {
        let records = self.read(self.pending.len())?;
        if let (Some(Observer(observer)), Some(so_far)) = (self.observer, self.so_far) {
            let is_line_open = self.pending.last().is_some_and(|&byte| byte != b'\n');
            let lines_left = line_count(&self.pending) + u64::from(is_line_open);
            self.skipped.finish(self.options.lines_before + lines_left);
            observer(&TableSummary { skipped: self.skipped, ..so_far.summary });
        }
        Ok(records)
    }

    /// Reads the first `len` bytes that are pending.
    fn read(&mut self, len: usize) -> Result<Option<Array>> {
        let blob = Blob::memory(self.pending[..len].to_vec(), &self.cx);
        let outline = match &self.so_far {
            None => Outline::detect(&blob, &self.options)?,
            Some(so_far) => {
                Outline { blob, options: self.options.clone(), dialect: so_far.dialect.clone() }
            }
        };

        let mut skipped = self.skipped.clone();
        let Some(last_line) = self.trace_records(&outline, &mut skipped)? else { return Ok(None) };
        let table = Table::survey(outline.clone(), outline.chosen_columns(&[])?)?;
        let mut values = table.source()?;
        let Some(info) = values.next()? else { return Ok(None) };
        let records = Tensor::of_source(info, &mut values).into_array()?;

        table.advise();
        self.skipped = skipped;
        self.remember(&table, outline.dialect);
        self.drop_lines_through(last_line);
        Ok(Some(records))
    }

    /// Notes the lines that are passed over, and gives the last line of the last record.
    fn trace_records(
        &self,
        outline: &Outline<'_>,
        skipped: &mut SkippedLines,
    ) -> Result<Option<u64>> {
        if let (None, Some(header)) = (&self.so_far, &outline.dialect.header) {
            skipped.pass_to(header.line, header.last_line);
        }
        let mut last_line = None;
        let mut records = outline.records()?;
        while records.advance()? {
            let row = records.row();
            skipped.pass_to(row.line, row.last_line);
            last_line = Some(row.last_line);
        }
        Ok(last_line)
    }

    fn remember(&mut self, table: &Table<'_>, dialect: Dialect) {
        let mut summary = table.summary().clone();
        if summary.columns.iter().any(|column| column.column_type == ColumnType::Float) {
            self.options.decimal = Some(summary.decimal);
        }
        summary.rows += self.so_far.as_ref().map_or(0, |so_far| so_far.summary.rows);
        self.so_far = Some(SoFar { dialect: Dialect { top_lines: 0, ..dialect }, summary });
    }

    fn drop_lines_through(&mut self, last_line: u64) {
        let count = last_line - mem::replace(&mut self.options.lines_before, last_line);
        let lines = self.pending.split_inclusive(|&byte| byte == b'\n');
        let len: usize = lines.take(count as usize).map(<[u8]>::len).sum();
        self.pending.drain(..len);
    }
}

/// The text up to the last line end that is not within quotes.
fn whole_rows(text: &[u8]) -> &[u8] {
    let mut len = 0;
    let mut is_quoted = false;
    for (position, &byte) in text.iter().enumerate() {
        is_quoted ^= byte == b'"';
        if byte == b'\n' && !is_quoted {
            len = position + 1;
        }
    }
    &text[..len]
}

fn line_count(text: &[u8]) -> u64 {
    text.split(|&byte| byte == b'\n').count() as u64 - 1
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use nd_core::DType;

    use super::*;

    /// The values in the order of their arrival, and the summary.
    fn read_in_pieces(text: &str, len: usize, options: TableOptions) -> Result<(Vec<f64>, String)> {
        let summary = Arc::new(Mutex::new(String::new()));
        let told = summary.clone();
        let options = options.with_observer(move |table| *told.lock().unwrap() = table.to_string());

        let mut table = ArrivingTable::new(&options, &Context::default());
        let mut parts = Vec::new();
        for piece in text.as_bytes().chunks(len) {
            table.push(piece);
            parts.extend(table.take_records()?);
        }
        parts.extend(table.finish()?);

        let floats =
            |part: Array| part.view().cast(DType::F64).unwrap().into_typed::<f64>().unwrap();
        let values = parts.into_iter().flat_map(floats).collect();
        Ok((values, summary.lock().unwrap().clone()))
    }

    #[test]
    fn the_records_do_not_depend_on_how_the_text_arrives() {
        let text = "Report\n\na;b\n1,5;2\n# a note\n;\n\"3\";4,25\n\n5;6\nthe end";
        let options = TableOptions::new().with_missing(0.0).with_skip_footer(1);
        let whole = read_in_pieces(text, text.len(), options.clone()).unwrap();
        assert_eq!(whole.0, [1.5, 2.0, 0.0, 0.0, 3.0, 4.25, 5.0, 6.0]);
        assert!(whole.1.ends_with("5 lines passed over (1-2, 5, 8, 10)"), "{}", whole.1);
        for len in 1..text.len() {
            assert_eq!(read_in_pieces(text, len, options.clone()).unwrap(), whole, "{len}");
        }
    }

    #[test]
    fn a_record_is_given_as_soon_as_its_line_ends() {
        let mut table = ArrivingTable::new(&TableOptions::new(), &Context::default());
        table.push(b"1,2,3\n4,5");
        assert_eq!(table.take_records().unwrap().unwrap().shape(), [1, 3]);
        assert!(table.take_records().unwrap().is_none());
    }

    #[test]
    fn a_late_fault_names_its_line_in_the_whole_text() {
        let error = read_in_pieces("a,b\n1,2\n3,4\n5\n", 4, TableOptions::new()).unwrap_err();
        assert_eq!(error.place().line(), Some(4));
    }
}
