//! Answering the rows of a table while more are still on their way, as in a pipe.

use std::io::{self, Read};

use nd_core::{Array, Result};
use nd_io::{Blob, Context};
use nd_onnx::PredictOptions;
use nd_onnx::internal::has_independent_examples;
use nd_serde::internal::ArrivingTable;

use super::results::Results;
use super::{Job, fit};
use crate::detect::identify;
use crate::inputs::takes_table_as_sequence;
use crate::{Document, Format, OpenOptions};

/// The most that is asked of the stream at once. A pipe gives what it has, without waiting for more.
const READ_LEN: usize = 256 << 10;
/// A stream that shows no record within this many bytes is read to its end first.
const LONGEST_TOP: usize = 4 << 20;

/// Like [`predict`](super::predict) on a stream, but hands over the results in parts.
///
/// A table's rows are answered as they come, where each gives one row of one output. Anything else
/// is read to its end, and answered in one part.
#[allow(clippy::missing_errors_doc)]
pub fn predict_arriving(
    model: &Document,
    mut stream: impl Read,
    open: &OpenOptions,
    options: &PredictOptions,
    mut answer: impl FnMut(Document) -> Result<()>,
) -> Result<()> {
    let mut job = Job::new(model, options)?;
    let cx = Context::reading(&open.read);
    let mut table = ArrivingTable::new(&open.table, &cx);

    let mut top = Vec::new();
    let records = if takes_table_as_sequence(model, open) {
        None
    } else {
        first_records(&mut stream, &mut table, &mut top, open)?
    };
    let first_outputs = match records {
        Some(records) => job.outputs_if_rows(&records)?,
        None => None,
    };
    let Some(first_outputs) = first_outputs else {
        let whole = [Document::read_input(model, top.as_slice().chain(stream), open)?];
        let results = job.run(&whole, &[])?;
        results.cx.findings().warn_all(whole[0].warnings());
        return answer(results);
    };

    let mut hand_over = |outputs: &[Array]| {
        let mut results = Results::default();
        results.push(outputs)?;
        job.findings.warn_all(cx.findings().warnings());
        answer(results.into_document(&job.findings)?)
    };
    hand_over(&first_outputs)?;

    let mut buffer = vec![0; READ_LEN];
    while let Some(text) = read_some(&mut stream, &mut buffer)? {
        table.push(text);
        if let Some(records) = table.take_records()? {
            hand_over(&job.predictor.predict([&records])?)?;
        }
    }
    if let Some(records) = table.finish()? {
        hand_over(&job.predictor.predict([&records])?)?;
    }
    Ok(())
}

/// Reads until the stream has shown a table's first records, or that it has none to show early.
/// All that is read is added to `top`.
fn first_records(
    stream: &mut impl Read,
    table: &mut ArrivingTable,
    top: &mut Vec<u8>,
    open: &OpenOptions,
) -> Result<Option<Array>> {
    let mut buffer = vec![0; READ_LEN];
    while let Some(text) = read_some(stream, &mut buffer)? {
        top.extend_from_slice(text);
        if text.contains(&0) || top.len() > LONGEST_TOP {
            break;
        }

        table.push(text);
        match table.take_records() {
            Ok(None) => {}
            Ok(Some(records)) if is_table(top, open) => return Ok(Some(records)),
            // Reading the whole tells what it is, or what is wrong with it.
            Ok(Some(_)) | Err(_) => break,
        }
    }
    Ok(None)
}

/// Other text formats have lines of numbers too.
fn is_table(top: &[u8], open: &OpenOptions) -> bool {
    let whole_lines = top.iter().rposition(|&byte| byte == b'\n').map_or(top, |end| &top[..=end]);
    let blob = Blob::memory(whole_lines.to_vec(), &Context::default());
    identify(&blob, open).is_ok_and(|file| file.format == Format::Csv)
}

/// `None` at the stream's end.
fn read_some<'b>(stream: &mut impl Read, buffer: &'b mut [u8]) -> Result<Option<&'b [u8]>> {
    loop {
        match stream.read(buffer) {
            Ok(0) => return Ok(None),
            Ok(len) => return Ok(Some(&buffer[..len])),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
    }
}

impl Job<'_> {
    /// The outputs for these records, if the model answers each record alone, and with one row.
    fn outputs_if_rows(&self, records: &Array) -> Result<Option<Vec<Array>>> {
        let shapes = [records.shape().to_vec()];
        let advised = |error| fit::advise(error, &shapes, &self.wanted, true);
        let outputs = self.predictor.predict([records]).map_err(advised)?;

        let is_independent = has_independent_examples(&self.predictor, &shapes);
        let is_rows = matches!(&outputs[..], [only] if only.rank() <= 2);
        Ok((is_independent && is_rows).then_some(outputs))
    }
}
